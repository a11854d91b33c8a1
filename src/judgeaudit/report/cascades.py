"""Each cascade's rule: in words, as a table, and as a file that a pipeline can apply."""

import json
import math
from collections.abc import Iterator

from judgeaudit.core.cells import HOLDOUT, OVERALL
from judgeaudit.lineage.documents import Row
from judgeaudit.report.table import Entry, ReportTable, Statement, entry, in_words, number, percent
from judgeaudit.results.contents import CASCADES
from judgeaudit.results.folder import Results, View
from judgeaudit.study.judges import CASCADE_RISK, CascadeJudge
from judgeaudit.tables.escape import slug


def _steps(view: View, name: str) -> list[Row]:
    """One for each member that it asks."""
    # These need pandas, which the terminal's summary of any other study does without.
    from judgeaudit.lineage.run_record import evidence_of
    from judgeaudit.stages.combine.cascade import tiers_of

    evidence, steps = evidence_of(view), []
    for tier in tiers_of(evidence, name):
        if not math.isnan(tier.threshold):
            step: Row = {"judge": tier.judge, "confidence_from": tier.source}
            step["min_confidence"] = tier.least_confidence
            if view.config.task.compares_pairs:
                step["ties_need_more"] = not tier.keeps_ties
            if not math.isnan(mark := view.value(tier.judge, "threshold")):
                step["pass_at"] = mark
            steps.append(step)
    return steps


def rule_in_words(view: View, name: str) -> str:
    steps = [
        "ask {judge}, and keep its verdict at a confidence of {min_confidence:g} or more".format(
            **s
        )
        + " (but not a tie at just that)" * s.get("ties_need_more", False)
        for s in _steps(view, name)
    ]
    return "The rule: " + ". Otherwise ".join([*steps, "ask a person."])


def outcome(view: View, name: str) -> Iterator[Statement]:
    target = view.config.judges_of(CascadeJudge)[name].target_accuracy
    if not (coverage := view.cell(name, "coverage")):
        return
    if not _steps(view, name):
        yield Statement(
            f"The cascade {name} keeps nothing: on these labels, no member's verdicts are shown "
            f"to reach an accuracy of {target:g} at any confidence.",
            coverage,
        )
        return
    cost = view.cell(name, "cost_per_1000")
    yield Statement(
        f"The cascade {name} needs no person for {percent(coverage['value'])} of trials"
        + (f", at {number(cost['value'])} per 1,000" if cost else "")
        + f". With {1 - CASCADE_RISK:.0%} confidence, the verdicts that it keeps reach an "
        f"accuracy of {target:g} on new items.",
        coverage,
    )
    tested, kept = (view.cell(name, metric, part=HOLDOUT) for metric in ("accuracy", "coverage"))
    if tested and kept:
        share = percent(kept["value"])
        text = f"On the holdout it keeps {share}, with an accuracy of {in_words(tested)}."
        yield Statement(text, tested)


def cascade_tables(view: View) -> Iterator[ReportTable]:
    parts = {OVERALL: "Share of trials"} | (
        {HOLDOUT: "In the holdout"} if view.config.is_revealed else {}
    )
    for name, cascade in view.config.judges_of(CascadeJudge).items():
        rows = [
            [
                Entry(member),
                entry(view.cell(name, "cascade_threshold", member)),
                *(entry(view.cell(name, "cascade_share", member, part)) for part in parts),
            ]
            for member in cascade.members
        ]
        every = (entry(view.cell(name, "coverage", part=part)) for part in parts)
        rows.append([Entry("All members"), entry(None), *every])
        caption = f"{rule_in_words(view, name)} The file {_file_name(view, name)} says the same."
        header = ["Member", "Least confidence", *parts.values()]
        yield ReportTable(view.titled(f"The cascade {name}"), caption, header, rows)


def _file_name(view: View, name: str) -> str:
    return f"{CASCADES}/{slug(name)}{f'-{slug(view.criterion)}' if view.criterion else ''}.json"


def write_rules(results: Results) -> None:
    for name, cascade in results.config.judges_of(CascadeJudge).items():
        (results.folder / CASCADES).mkdir(exist_ok=True)
        for view in results.views():
            about: Row = {"cascade": name, "criterion": view.criterion or None}
            about |= {"target_accuracy": cascade.target_accuracy, "confidence": 1 - CASCADE_RISK}
            rule = json.dumps(
                about | {"steps": _steps(view, name), "otherwise": "abstain"}, indent=1
            )
            (results.folder / _file_name(view, name)).write_text(rule + "\n", encoding="utf-8")
