"""The parse stage: replies to verdicts."""
