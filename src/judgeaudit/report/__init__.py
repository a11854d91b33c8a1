"""The report stage: everything in a results folder."""
