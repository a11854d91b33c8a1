"""From each judge's parsed replies to one table of verdicts."""
