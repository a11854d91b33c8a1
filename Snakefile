# Turns study files into leaderboards. `judgeaudit run` launches this. By hand:
#     snakemake --cores 2 [--config studies=peer-rank]
from snakemake.utils import min_version

from judgeaudit.workflow.rules import Studies, log_of, shard_of, stamp, tables
from judgeaudit.workflow.stages import RESULT_FILES, RESULT_FOLDERS

min_version("9.0")

studies = Studies(config)
shell.prefix(studies.shell_prefix())


wildcard_constraints:
    study="[^/]+",
    shard=r"\d+",


onstart:
    studies.start_run()


rule all:
    input:
        studies.targets(),


include: "rules/fetch.smk"
include: "rules/dataset.smk"
include: "rules/generate.smk"
include: "rules/perturb.smk"
include: "rules/judge.smk"
include: "rules/parse.smk"
include: "rules/combine.smk"
include: "rules/metrics.smk"
include: "rules/compare.smk"
include: "rules/report.smk"
