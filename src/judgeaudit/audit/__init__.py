"""Looking into a study: what a run would do, and where a number came from."""
