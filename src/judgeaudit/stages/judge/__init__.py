"""The judge stage: a raw reply for each judge and trial."""
