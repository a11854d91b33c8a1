"""Reading users' tables, and writing text safely."""
