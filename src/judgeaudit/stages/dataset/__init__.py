"""The dataset stage: raw files to items, answers, labels and recorded verdicts."""
