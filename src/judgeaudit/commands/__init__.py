"""What each command does, apart from its arguments and its text."""
