"""The combine stage: verdicts made from other verdicts."""
