"""Starting a study from a file."""
