"""The figures. Each function yields none where the study has nothing for it."""

from collections.abc import Iterator

from judgeaudit.core.cells import ALL_JUDGES
from judgeaudit.report import plotting, probe_figures
from judgeaudit.report.plotting import Plot, dots, grouped_dots, label_rows, new_figure
from judgeaudit.results.folder import Results, View
from judgeaudit.tables.escape import slug

MAX_SERIES = len(plotting.COLOURS)
MAX_SYSTEMS = 30


def _panels(view: View, name: str, caption: str, metrics: list[str]) -> Iterator[Plot]:
    judges = [row["judge"] for row in view.ranked(metrics[0])]
    metrics = [metric for metric in metrics if view.ranked(metric)]
    if not judges:
        return
    figure = new_figure(0.9 + 0.22 * max(len(judges), 3))
    panels = figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0]
    for axes, metric in zip(panels, metrics, strict=True):
        dots(axes, [view.cell(judge, metric) for judge in judges])
        label_rows(axes, judges)
        axes.set_xlabel(view.axis_title(metric))
        if metric == "accuracy":
            chance = [view.value(judge, "majority_accuracy") for judge in judges]
            axes.plot(chance, range(len(judges)), "|", color="#555555", markersize=9)
    yield Plot(name, "leaderboard", caption, figure)


def consistency(view: View) -> Iterator[Plot]:
    caption = "Self-consistency, with 95% intervals. Ties lower both IPI and TOV."
    return _panels(view, "consistency", caption, ["ipi", "tov", "tie_rate"])


def against_people(view: View) -> Iterator[Plot]:
    if view.graded:
        caption = "Agreement with the labels, with 95% intervals."
        return _panels(view, "accuracy", caption, ["pearson", "spearman", "mean_offset"])
    caption = "Agreement with the labels, with 95% intervals. Ticks mark the commonest label."
    others = ["false_pass_rate", "false_fail_rate"] if view.rows("pass_rate") else ["macro_f1"]
    return _panels(view, "accuracy", caption, ["accuracy", *others, "pearson"])


def coverage(view: View) -> Iterator[Plot]:
    if not view.rows("ipi") and not view.has_labels:
        caption = "Verdicts given, with 95% intervals."
        yield from _panels(view, "verdicts", caption, ["coverage", "pass_rate", "first_rate"])


def sources_of_tov(view: View) -> Iterator[Plot]:
    judges = [row["judge"] for row in view.ranked("tov")]
    position, cycles = ([view.value(j, m) for j in judges] for m in ("tov_position", "tov_cycles"))
    if not any(value > 0 for value in cycles):
        return
    figure = new_figure(1.1 + 0.22 * len(judges))
    axes, rows, colours = figure.subplots(), range(len(judges)), plotting.COLOURS
    axes.barh(rows, position, 0.6, color=colours[0], label="The two orders disagree")
    axes.barh(rows, cycles, 0.6, position, color=colours[4], hatch="////", label="Cycles")
    label_rows(axes, judges)
    axes.set_xlabel(view.axis_title("tov"))
    figure.legend(loc="outside upper center", ncols=2)
    yield Plot("tov", "cycles", "What TOV is made of.", figure)


def systems(view: View) -> Iterator[Plot]:
    rows = [row for metric in ("win_rate", "pooled_score", "score") for row in view.rows(metric)]
    cells = {(row["judge"], row["subject"]): row for row in rows}
    judges = list(dict.fromkeys(judge for judge, _ in cells if judge != ALL_JUDGES))
    judges = sorted(judges, key=lambda judge: judge != view.labeller)[:MAX_SERIES]
    first = sorted(rows, key=lambda row: (row["judge"] != judges[0], -row["value"]))
    names = list(dict.fromkeys(row["subject"] for row in first))[:MAX_SYSTEMS]
    if len(names) < 2:
        return
    series = {judge: [cells.get((judge, name)) for name in names] for judge in judges}
    figure = grouped_dots(names, series, "Win rate" if view.config.task.compares_pairs else "Score")
    caption = f"{len(names)} systems as {len(judges)} scorers see them, with 95% intervals."
    yield Plot("systems", "systems", caption, figure)


PLOTTERS = [consistency, against_people, coverage, sources_of_tov, systems]
PLOTTERS += [probe_figures.probes, probe_figures.agreement, probe_figures.reliability]


def draw_figures(results: Results) -> dict[str, Plot]:
    with plotting.house_style():
        plots = [(v, plot) for v in results.views() for draw in PLOTTERS for plot in draw(v)]
    for view, plot in plots:
        plot.name += f"-{slug(view.criterion)}" if view.criterion else ""
        plot.caption = view.titled(plot.caption)
    return {plot.name: plot for _, plot in plots}
