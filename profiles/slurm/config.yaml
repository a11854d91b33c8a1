# judgeaudit run STUDY --profile slurm
# Copy this folder to set your partition and account, and give --profile its path.
executor: slurm
jobs: 50
# A shard that is killed keeps its stored replies, and the next run goes on from them.
keep-going: true
latency-wait: 60
# default-resources:
#   slurm_partition: compute
#   slurm_account: my-lab
# set-resources:
#   ask_judges: {slurm_partition: gpu, runtime: 2880}
