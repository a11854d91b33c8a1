"""The compare stage: published values against recomputed ones."""
