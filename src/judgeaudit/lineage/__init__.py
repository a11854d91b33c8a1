"""Where a number came from, and why it changed: explain and diff."""
