"""The stages up to verdicts, and the comparison. Each is a function from tables to tables."""
