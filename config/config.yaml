# What `make run`, `judgeaudit run` and plain `snakemake` run when no study is named.
studies:
  - peer-rank
