# Snakemake picks this up by itself.
rerun-incomplete: true
# Each rule's fingerprint covers the contents of its inputs and code.
rerun-triggers: [mtime, params]
# The jobs are few, so a solver would cost more time than it saves.
scheduler: greedy
