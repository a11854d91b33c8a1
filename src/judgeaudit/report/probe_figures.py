"""The figures of probes, agreement between judges, and calibration."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from judgeaudit.report.plotting import COLOURS, MARKERS, Plot, grouped_dots, new_figure, short
from judgeaudit.results.folder import View


def probes(view: View) -> Iterator[Plot]:
    captions = {"flip_rate": "Flips under each probe", "pull": "The pull of each bias"}
    for metric, caption in captions.items():
        names = [probe for probe in view.probes(metric) if ":turn-" not in probe]
        judges = list(dict.fromkeys(row["judge"] for row in view.rows(metric)))[: len(COLOURS)]
        if names:
            series = {judge: [view.cell(judge, metric, probe=p) for p in names] for judge in judges}
            figure = grouped_dots(names, series, view.axis_title(metric))
            figure.axes[0].axvline(0, color="#555555", linewidth=0.8, zorder=0)
            caption += ", with 95% intervals."
            yield Plot(metric.replace("_", "-"), "probes", caption, figure)


def agreement(view: View) -> Iterator[Plot]:
    names = view.judges + [view.labeller] * bool(view.rows("cohen_kappa", subject=view.labeller))
    kappa = np.array([[view.value(one, "cohen_kappa", other) for other in names] for one in names])
    kappa = np.fmax(kappa, kappa.T)
    if len(names) < 3 or len(names) > 40 or np.isnan(kappa).all():
        return
    side = min(2.2 + 0.42 * len(names), 8.5)
    figure = new_figure(side - 0.6, side + 0.4)
    axes = figure.subplots()
    lowest = min(0, np.nanmin(kappa))
    look: Any = {"cmap": "cividis_r", "edgecolors": "white", "linewidth": 0.5}
    mesh = axes.pcolormesh(kappa, vmin=lowest, vmax=1, **look)
    for (row, column), value in np.ndenumerate(kappa):
        if not math.isnan(value):
            colour = "white" if (value - lowest) / (1 - lowest) > 0.4 else "black"
            size = 7.5 if len(names) < 14 else 5
            text = f"{round(value, 2) + 0.0:.2f}"
            x, y = column + 0.5, row + 0.5
            axes.text(x, y, text, ha="center", va="center", color=colour, size=size)
    middles, labels = np.arange(len(names)) + 0.5, [short(name) for name in names]
    axes.set_xticks(middles, labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(middles, labels)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label="Cohen's κ", shrink=0.7).solids.set_rasterized(False)  # type: ignore[union-attr]
    yield Plot("agreement", "agreement", "Cohen's κ for each pair of judges.", figure)


def reliability(view: View) -> Iterator[Plot]:
    judges = [row["judge"] for row in view.ranked("ece")][: len(COLOURS)]
    if not judges:
        return
    figure = new_figure(3.4)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="#999999", linewidth=0.8, linestyle="--")
    for judge, colour, marker in zip(judges, COLOURS, MARKERS, strict=False):
        bins = [row for row in view.reliability if row["judge"] == judge]
        x, y, n = (np.array([row[key] for row in bins]) for key in ("confidence", "agreement", "n"))
        label = f" {short(judge)} ({bins[0]['source']})"
        axes.plot(x, y, color=colour, marker=marker, markersize=3, linewidth=0.8, label=label)
        axes.scatter(x, y, 90 * n / n.sum(), colour, marker=marker)
    axes.set(xlim=(0, 1.03), ylim=(0, 1.03), aspect="equal")
    axes.set_xlabel("The judge's confidence in its likeliest verdict")
    axes.set_ylabel("Share of votes for that verdict")
    figure.legend(loc="outside right center")
    caption = (
        "Reliability diagram. Below the diagonal a judge is overconfident; larger marks hold "
        "more trials."
    )
    yield Plot("reliability", "calibration", caption, figure)
