"""The metrics stage: verdicts to leaderboard cells."""
