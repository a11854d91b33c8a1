# Snakemake picks this up by itself.
rerun-incomplete: true
# Stamps cover the contents of files and code. The other triggers would rerun a folder that moved.
rerun-triggers: [mtime, params]
# On one machine the rules run in Snakemake's own process. Starting one takes longer than most jobs.
force-use-threads: true
# The jobs are few, so a solver would cost more time than it saves.
scheduler: greedy
