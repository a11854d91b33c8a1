# Turns study files into leaderboards. `judgeaudit run` launches this. By hand:
#     snakemake --cores 2 [--config studies=peer-rank]
# The tables that each rule reads and writes are in src/judgeaudit/fingerprints/steps.py, and what
# it does is the function of its name in src/judgeaudit/workflow/jobs.py.
from snakemake.utils import min_version

from judgeaudit.workflow import overrides
from judgeaudit.workflow.rules import Studies, asked_for, log_of, outputs

min_version("9.14")
overrides.accept_any_date()
overrides.accept_any_name()
overrides.accept_any_user()
overrides.keep_one_timer()
overrides.stop_without_hanging()

studies = Studies(workflow)


wildcard_constraints:
    study=studies.names,
    judge="[^/]+",
    shard=r"\d+",


onstart:
    overrides.keep_no_backups(workflow.persistence)
    studies.start_run()


onsuccess:
    studies.end_run()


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
