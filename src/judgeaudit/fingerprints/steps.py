"""The steps of a study, and the tables that each reads and writes. This is Snakemake's graph."""

from typing import NamedTuple

from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import CALLED, LexicalJudge, RecordedJudge


class Rule(NamedTuple):
    stage: str
    reads: str
    writes: str
    each: tuple[type, ...] = ()
    """The kinds of judge that get a step each."""


_DATASET = "items given answer_ids reader_rows"
_KEPT = "items answers labels trials verdicts"
_MEASURED = "metrics differences examples biases reliability doubtful_leads"
RULES = {
    "fetch_files": Rule("fetch", "", "downloads"),
    "build_dataset": Rule("dataset", "downloads", _DATASET),
    "read_labels": Rule("dataset", _DATASET, "labels"),
    "read_recorded": Rule("dataset", _DATASET, "recorded quotes", (RecordedJudge,)),
    "generate_answers": Rule("generate", "items given", "answers"),
    "list_trials": Rule("perturb", "items answers", "planned"),
    "collect_replies": Rule("judge", "items answers planned", "replies", (LexicalJudge, *CALLED)),
    "parse_replies": Rule(
        "parse", "recorded replies planned", "parsed", (RecordedJudge, LexicalJudge, *CALLED)
    ),
    "combine_verdicts": Rule(
        "combine", "items answers labels planned parsed quotes", "trials verdicts"
    ),
    "compute_metrics": Rule("metrics", _KEPT, _MEASURED),
    "compare_published": Rule("compare", "metrics", "comparison"),
    "write_leaderboard": Rule(
        "report", f"{_KEPT} {_MEASURED} comparison recorded replies", "leaderboard"
    ),
    "write_report": Rule("report", "leaderboard", "report"),
    "publish_results": Rule("publish", "report", "results"),
}
STAGES = list(dict.fromkeys(rule.stage for rule in RULES.values()))


class Step(NamedTuple):
    rule: str
    judge: str = ""

    @property
    def stage(self) -> str:
        return RULES[self.rule].stage


def steps_of(config: StudyConfig) -> list[Step]:
    """In an order in which they can run."""
    return [
        Step(name, judge)
        for name, rule in RULES.items()
        for judge in (sorted(config.judges) if rule.each else [""])
        if not rule.each or isinstance(config.judges[judge], rule.each)
    ]


def tables_read(step: Step, config: StudyConfig) -> list[tuple[str, Step]]:
    """Each table that a step reads, with the step that writes it. No judge's reads another's."""
    reads = RULES[step.rule].reads.split()
    if step.stage == "parse" and not any(probe.kind == "labels" for probe in config.probes):
        reads.remove("planned")
    return [
        (table, other)
        for other in steps_of(config)
        for table in RULES[other.rule].writes.split()
        if table in reads and (not step.judge or other.judge in ("", step.judge))
    ]
