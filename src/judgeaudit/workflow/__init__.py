"""What Snakemake needs to know of the stages, and how one stage is run."""
