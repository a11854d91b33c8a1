"""Users' files, and our own tables."""
