# What `make run`, `judgeaudit run` and plain `snakemake` run when no study is named.
studies:
  - sage-mini
  - sage-mini-hard
  - qa-mini
  - reliability-mini
