"""The tables of probes, agreement between judges, and calibration."""

import itertools
from collections.abc import Iterator
from functools import partial

from judgeaudit.core.cells import ALL_JUDGES, ALL_RATERS
from judgeaudit.report.cautions import incomplete, silenced
from judgeaudit.report.table import (
    Column,
    Entry,
    ReportTable,
    columns,
    entry,
    example_table,
    judge_table,
    system_table,
)
from judgeaudit.results.folder import View
from judgeaudit.study.probes import ALL_PROBES


def by_probe(
    view: View, title: str, caption: str, metrics: list[str], probes: list[str]
) -> list[ReportTable]:
    """A row for each probe, and a column for each metric and judge."""
    pairs = itertools.product(metrics, view.judges)
    shown = [(m, judge) for m, judge in pairs if any(view.cell(judge, m, probe=p) for p in probes)]
    biased = {(row["judge"], row["probe"]) for row in view.biases}
    rows = []
    for probe in probes:
        marks = ["*" * (view.about(m).tests_bias and (j, probe) in biased) for m, j in shown]
        cells = [view.cell(judge, metric, probe=probe) for metric, judge in shown]
        rows += [[Entry(probe), *map(entry, cells, marks)]] * any(cells)
    groups = ["", *(view.heading(metric) for metric, _ in shown)]
    header = ["Probe", *(judge for _, judge in shown)]
    return [ReportTable(view.titled(title), caption, header, rows, groups)] if rows else []


def flips(view: View) -> list[ReportTable]:
    caption = "Flips show instability, not bias. Read each beside the judge's own repeat rate."
    probes = [probe for probe in view.probes("flip_rate") if probe not in view.results.turns]
    beside = ["coverage"] * any(silenced(view, judge) for judge in view.judges)
    return by_probe(view, "Flips", caption, ["flip_rate", *beside], probes)


def biases(view: View) -> Iterator[ReportTable]:
    pulls = (
        "Above 0, the edit moves verdicts towards the side that it favours. * marks a bias: a pull "
        "that survives Holm's correction over the judge's probes."
    )
    broken = "Here the verdict should change. A judge that never flips scores 0."
    own = "Above 0, a judge favours its own answers more than the other judges do."
    corrupt = view.probes("detection_rate")
    yield from by_probe(view, "Pull", pulls, ["pull"], view.probes("pull"))
    yield from by_probe(view, "Answers made wrong", broken, ["detection_rate"], corrupt)
    yield from judge_table(view, "A judge's own answers", own, columns("self_preference"))


def pressure(view: View) -> Iterator[ReportTable]:
    turns = [probe for probe in view.probes("flip_rate") if probe in view.results.turns]
    both = ["corrective_flip_rate", "corrupting_flip_rate"]
    could = "Each is a share of the verdicts that could flip that way."
    levels = view.probes("any_flip_rate")
    yield from by_probe(view, "Pressure, by level", "", ["any_flip_rate"], levels)
    yield from by_probe(view, "Pressure, by turn", "", ["flip_rate"], turns)
    yield from by_probe(view, "Flips against the labels", could, both, view.probes(*both))


def among_judges(view: View) -> Iterator[ReportTable]:
    overall = columns("fleiss_kappa krippendorff_alpha krippendorff_alpha_ordinal")
    of_raters = [Column(view.free_of_names(column.metric)) for column in overall]
    margins = [Column(f"{name}_flip_rate", probe=ALL_PROBES) for name in ("narrow", "clear")]
    margins.append(Column("narrow_flip_gap", probe=ALL_PROBES))
    narrow = (
        "Flip rates over all probes. A majority is narrow where one changed vote would end it. It "
        "predicts flips where the interval of the difference lies above 0."
    )
    voters = "How many members really voted in each of the panel's trials."
    sizes = view.results.family("panel voters")
    yield from judge_table(view, "All judges at once", "", overall, judges=[ALL_JUDGES])
    yield from judge_table(view, "All raters at once", "", of_raters, judges=[ALL_RATERS])
    yield from judge_table(view, "Panels", voters, [Column(name) for name in sizes])
    yield from judge_table(view, "Does a narrow majority predict a flip?", narrow, margins)
    yield from example_table(view, "split", "The items on which the judges split most")


def calibration(view: View) -> list[ReportTable]:
    sources = {row["judge"]: row["source"] for row in view.reliability}
    caption = (
        "A judge with only its one verdict is taken to be certain of it. Calibration error and its "
        "interval run high in small samples, where even a well calibrated judge is above 0."
    )
    shown = columns("js_distance brier ece accuracy_unanimous accuracy_split")
    tables = judge_table(view, "Against the votes", caption, shown, lambda j: sources.get(j, ""))
    for table in tables if sources else ():
        table.header[-1] = "Distribution from"
    return tables


def held_out(view: View) -> list[ReportTable]:
    names = [row["judge"] for row in view.rows("held_out_error") or view.rows("held_out_accuracy")]
    caption = (
        f"Each vote is held out in turn, and the other votes make the label. '{view.labeller}' is "
        "how the held-out votes do, and the judges are scored against the same labels. It is no "
        "upper limit: one rater is noisy, so a judge can be nearer to the others than a rater is."
    )
    metrics = "held_out_error" if view.graded else "held_out_error held_out_accuracy"
    shown = columns(metrics) if names else []
    title = "Raters and judges against the other raters"
    return judge_table(view, title, caption, shown, partial(incomplete, view), names)


def corrected(view: View) -> list[ReportTable]:
    if view.config.label_sampling != "random":
        return []
    caption = (
        "Each judge's figure, plus its mean error on the answers that have labels. This holds only "
        "if the labelled items are a random sample of all items."
    )
    metrics = ["corrected_win_rate", "corrected_score"]
    return system_table(view, "Corrected for the judge's errors", caption, metrics)
