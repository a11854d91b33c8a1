"""The fetch stage: pinned downloads."""
