"""The charts as Matplotlib figures, for a paper or a notebook."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from judgeaudit.report.chart_kinds import MAX_SERIES, Dots, Matrix, Reliability, Scatter
from judgeaudit.report.charts import charts_of
from judgeaudit.report.plotting import COLOURS, MARKERS, Plot, house_style, new_figure, short
from judgeaudit.results.folder import Results


def _dots(chart: Dots) -> Figure:
    rows, names = range(len(chart.rows)), list(chart.panels[0].series)
    figure = new_figure(0.9 + 0.2 * any(names) + max(len(rows), 3) * (0.16 + 0.06 * len(names)))
    every = figure.subplots(1, len(chart.panels), sharey=True, squeeze=False)[0]
    for axes, panel in zip(every, chart.panels, strict=True):
        for place, (label, cells) in enumerate(panel.series.items()):
            offset, colour = 0.7 * ((place + 0.5) / len(names) - 0.5), COLOURS[place]
            placed = [(row + offset, cell) for row, cell in enumerate(cells) if cell]
            spans = [(y, c["low"], c["high"]) for y, c in placed if not math.isnan(c["low"])]
            if spans:
                axes.hlines(*zip(*spans, strict=True), color=colour, linewidth=1.2)
            x, y = [cell["value"] for _, cell in placed], [y for y, _ in placed]
            axes.plot(x, y, MARKERS[place], color=colour, markersize=4, label=f" {short(label)}")
        if panel.marks:
            axes.plot(panel.marks, rows, "|", color="#555555", markersize=9)
        if panel.from_zero:
            axes.axvline(0, color="#555555", linewidth=0.8, zorder=0)
        axes.set_yticks(rows, [short(name) for name in chart.rows])
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=panel.title)
        axes.grid(axis="x")
    if any(names):
        figure.legend(loc="outside upper center", ncols=min(len(names), 4))
    return figure


def _matrix(chart: Matrix) -> Figure:
    kappa = np.array([[cell["value"] if cell else np.nan for cell in row] for row in chart.cells])
    side = min(2.2 + 0.42 * len(kappa), 8.5)
    figure = new_figure(side - 0.6, side + 0.4)
    axes = figure.subplots()
    lowest = min(0, np.nanmin(kappa))
    look: Any = {"cmap": "cividis_r", "edgecolors": "white", "linewidth": 0.5}
    mesh = axes.pcolormesh(kappa, vmin=lowest, vmax=1, **look)
    # Among more judges, the numbers would be too small to read.
    for (row, column), value in np.ndenumerate(kappa) if len(kappa) <= 20 else ():
        if not math.isnan(value):
            colour = "white" if (value - lowest) / (1 - lowest) > 0.4 else "black"
            size, text = 7.5 if len(kappa) < 14 else 6, f"{round(value, 2) + 0.0:.2f}"
            axes.text(
                column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=size
            )
    middles, labels = np.arange(len(kappa)) + 0.5, [short(name) for name in chart.rows]
    axes.set_xticks(middles, labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(middles, labels)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label="Cohen's κ", shrink=0.7).solids.set_rasterized(False)  # type: ignore[union-attr]
    return figure


def _reliability(chart: Reliability) -> Figure:
    figure = new_figure(3.4)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="#999999", linewidth=0.8, linestyle="--")
    each = zip(chart.rows, chart.bins, chart.sources, COLOURS, MARKERS, strict=False)
    for judge, bins, source, colour, marker in each:
        (x, y, share), label = np.array(bins).T, f" {short(judge)} ({source})"
        axes.plot(x, y, color=colour, marker=marker, markersize=3, linewidth=0.8, label=label)
        axes.scatter(x, y, 90 * share, colour, marker=marker)
    axes.set(xlim=(0, 1.03), ylim=(0, 1.03), aspect="equal")
    axes.set_xlabel("The judge's confidence in its likeliest verdict")
    axes.set_ylabel("Share of votes for that verdict")
    fewer = f"The {MAX_SERIES} best calibrated of {len(chart.rows)} judges"
    figure.legend(loc="outside right center", title=fewer if chart.rows[MAX_SERIES:] else None)
    return figure


def _scatter(chart: Scatter) -> Figure:
    figure = new_figure(3.4)
    axes = figure.subplots()
    for (name, own), colour, marker in zip(chart.series.items(), COLOURS, MARKERS, strict=False):
        x, y = own.across["value"], own.up["value"]
        if own.line:
            axes.plot(*zip(*own.line, strict=True), color=colour, linewidth=0.9)
        else:
            axes.plot([x, x], [own.up["low"], own.up["high"]], color=colour, linewidth=1.2)
        axes.plot(x, y, marker, color=colour, markersize=6, label=f" {short(name)}", zorder=3)
    axes.set(xlabel=chart.across, ylabel=chart.up)
    axes.grid()
    figure.legend(loc="outside right center")
    return figure


_DRAW: dict[type, Callable[[Any], Figure]] = {
    Dots: _dots,
    Matrix: _matrix,
    Scatter: _scatter,
    Reliability: _reliability,
}


def draw_figures(results: Results) -> dict[str, Plot]:
    plots = {}
    for chart in charts_of(results):
        with house_style(repr(chart)):
            figure = _DRAW[type(chart)](chart)
        plots[chart.name] = Plot(chart.name, chart.section, chart.caption, figure)
    return plots
