"""Study files: their keys, and how they are found and checked."""
