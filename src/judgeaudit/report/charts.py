"""What each figure shows, before it is drawn for the page or for a paper."""

from collections.abc import Callable, Iterator

from judgeaudit.core.cells import ALL_JUDGES
from judgeaudit.report import trade_offs
from judgeaudit.report.chart_kinds import (
    MAX_COMPARED,
    MAX_SERIES,
    MAX_SYSTEMS,
    Chart,
    Dots,
    Matrix,
    Panel,
    Reliability,
    some,
)
from judgeaudit.report.systems import leading_figure
from judgeaudit.results.folder import Results, View
from judgeaudit.tables.escape import slug


def _by_judge(view: View, name: str, caption: str, metrics: list[str]) -> Iterator[Chart]:
    metrics = list(map(view.results.for_all_answers, metrics))
    judges, panels = [row["judge"] for row in view.ranked(metrics[0])], []
    judges += [judge for judge in view.judges if judges and judge not in judges]
    for metric in filter(view.ranked, metrics):
        chance = [view.by_chance(j, metric) for j in judges if view.about(metric).trivial_baseline]
        cells = [view.cell(judge, metric) for judge in judges]
        panels.append(Panel(view.axis_title(metric), {"": cells}, chance))
    if judges:
        yield Dots(name, "leaderboard", caption, judges, panels)


def consistency(view: View) -> Iterator[Chart]:
    caption = "Self-consistency, with 95% intervals. Ties lower both IPI and TOV."
    return _by_judge(view, "consistency", caption, ["ipi", "tov", "tie_rate"])


def against_people(view: View) -> Iterator[Chart]:
    caption = "Agreement with the labels, with 95% intervals."
    if view.graded:
        return _by_judge(view, "accuracy", caption, ["pearson", "spearman", "mean_offset"])
    caption += " Ticks mark the commonest label."
    others = ["false_pass_rate", "false_fail_rate"] if view.rows("pass_rate") else ["macro_f1"]
    return _by_judge(view, "accuracy", caption, ["accuracy", *others, "pearson"])


def coverage(view: View) -> Iterator[Chart]:
    if not view.rows("ipi") and not view.has_labels:
        caption = "Verdicts given, with 95% intervals."
        yield from _by_judge(view, "verdicts", caption, ["coverage", "pass_rate", "first_rate"])


def sources_of_tov(view: View) -> Iterator[Chart]:
    judges = [row["judge"] for row in view.ranked("tov")]
    parts = {"The two orders disagree": "tov_position", "Cycles": "tov_cycles"}
    if any(row["value"] for row in view.rows("tov_cycles")):
        series = {name: [view.cell(j, metric) for j in judges] for name, metric in parts.items()}
        caption = "What TOV is made of, with 95% intervals."
        yield Dots("tov", "cycles", caption, judges, [Panel(view.axis_title("tov"), series)])


def systems(view: View) -> Iterator[Chart]:
    leading = leading_figure(view)
    metrics = [leading] if view.config.task.compares_pairs else ["pooled_score", "score"]
    rows = [row for metric in metrics for row in view.rows(metric)]
    cells = {(row["judge"], row["subject"]): row for row in rows}
    judges = list(dict.fromkeys(judge for judge, _ in cells if judge != ALL_JUDGES))
    judges, fewer = some(sorted(judges, key=lambda j: j != view.labeller), MAX_SERIES, "scorers")
    first = sorted(rows, key=lambda row: (row["judge"] != judges[0], -row["value"]))
    names, best = some(list(dict.fromkeys(r["subject"] for r in first)), MAX_SYSTEMS, "systems")
    if len(names) > 1:
        series = {judge: [cells.get((judge, name)) for name in names] for judge in judges}
        panel = Panel(view.about(metrics[-1]).title, series)
        caption = f"The systems as each scorer sees them, with 95% intervals.{fewer}{best}"
        yield Dots("systems", "systems", caption, names, [panel])


def probes(view: View) -> Iterator[Chart]:
    captions = {"flip_rate": "Flips under each probe", "pull": "The pull of each bias"}
    for metric, caption in captions.items():
        names = [probe for probe in view.probes(metric) if probe not in view.results.turns]
        judges = list(dict.fromkeys(row["judge"] for row in view.rows(metric)))
        judges, fewer = some(judges, MAX_SERIES, "judges")
        if names:
            series = {judge: [view.cell(judge, metric, probe=p) for p in names] for judge in judges}
            panel = Panel(view.axis_title(metric), series, from_zero=True)
            caption += f", with 95% intervals.{fewer}"
            yield Dots(metric.replace("_", "-"), "probes", caption, names, [panel])


def agreement(view: View) -> Iterator[Chart]:
    names = [view.labeller] * bool(view.rows("cohen_kappa", subject=view.labeller))
    judges, fewer = some(view.judges, MAX_COMPARED - len(names), "judges")
    names = judges + names
    cells = [
        [view.cell(a, "cohen_kappa", b) or view.cell(b, "cohen_kappa", a) for b in names]
        for a in names
    ]
    if len(names) > 2 and any(map(any, cells)):
        caption = "Cohen's κ for each pair of judges." + fewer
        yield Matrix("agreement", "agreement", caption, names, cells)


def reliability(view: View) -> Iterator[Chart]:
    judges = [row["judge"] for row in view.ranked("ece")]
    rows = [[row for row in view.reliability if row["judge"] == judge] for judge in judges]
    bins = [
        [(r["confidence"], r["agreement"], r["n"] / sum(b["n"] for b in own)) for r in own]
        for own in rows
    ]
    caption = (
        "Reliability diagram: a judge's confidence in its likeliest verdict (across) against the "
        "share of votes for that verdict (up). Below the diagonal it is overconfident; larger "
        "marks hold more trials."
    )
    if lacking := [judge for judge in view.judges if judge not in judges]:
        caption += f" Left out, for want of a distribution over verdicts: {', '.join(lacking)}."
    if judges:
        sources = [own[0]["source"] for own in rows]
        yield Reliability("reliability", "calibration", caption, judges, bins, sources)


CHARTS: list[Callable[[View], Iterator[Chart]]]
CHARTS = [consistency, against_people, coverage, sources_of_tov, systems, probes, agreement]
CHARTS += [reliability, trade_offs.error_curves, trade_offs.costs]


def charts_of(results: Results) -> list[Chart]:
    found = [(view, chart) for view in results.views() for make in CHARTS for chart in make(view)]
    for view, chart in found:
        chart.name += f"-{slug(view.criterion)}" if view.criterion else ""
        chart.caption = view.titled(chart.caption)
    return [chart for _, chart in found]
