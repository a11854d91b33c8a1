"""The generate stage: answers written by models."""
