"""The one reader of a results folder."""
