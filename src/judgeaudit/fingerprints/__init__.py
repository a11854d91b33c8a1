"""What each step of a study depends on."""
