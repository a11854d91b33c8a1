"""How every figure looks, and how it is saved so that its bytes never vary."""

import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from judgeaudit.core.cells import Cell

# Okabe and Ito's palette. Markers differ too, for print in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "osD^vPX*"
WIDTH = 7.0
_UNDATED = {"svg": ("Date", "Creator"), "pdf": ("CreationDate", "Creator", "Producer")}
_STYLE: Any = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e5e5",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "judgeaudit",
    "text.parse_math": False,
}


@dataclass
class Plot:
    name: str
    section: str
    caption: str
    figure: Figure

    def _repr_svg_(self) -> str:
        return rendered(self.figure, "svg").decode()


@contextlib.contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def short(name: str) -> str:
    return textwrap.shorten(name, 200) if len(name) <= 40 else f"{name[:19]}…{name[-19:]}"


def label_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [short(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(axis="x")


def dots(
    axes: Axes, cells: Sequence[Cell | None], series: int = 0, offset: float = 0, label: str = ""
) -> None:
    """One dot per row, with its interval."""
    placed = [(place + offset, cell) for place, cell in enumerate(cells) if cell]
    colour = COLOURS[series % len(COLOURS)]
    spans = [(y, cell["low"], cell["high"]) for y, cell in placed if not math.isnan(cell["low"])]
    if spans:
        axes.hlines(*zip(*spans, strict=True), color=colour, linewidth=1.2)
    values, places = [cell["value"] for _, cell in placed], [y for y, _ in placed]
    marker = MARKERS[series % len(MARKERS)]
    axes.plot(values, places, marker, color=colour, markersize=4, label=f" {short(label)}")


def grouped_dots(names: Sequence[str], series: dict[str, list[Cell | None]], title: str) -> Figure:
    """A row for each name, with a dot in it for each series."""
    figure = new_figure(1.1 + len(names) * (0.14 + 0.06 * len(series)))
    axes = figure.subplots()
    for place, (label, cells) in enumerate(series.items()):
        dots(axes, cells, place, 0.7 * ((place + 0.5) / len(series) - 0.5), label)
    label_rows(axes, names)
    axes.set_xlabel(title)
    figure.legend(loc="outside upper center", ncols=min(len(series), 4))
    return figure


def rendered(figure: Figure, form: str) -> bytes:
    """As svg or pdf."""
    with house_style():
        if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
            # Lay it out once, and round away the solver's dust, which differs from run to run.
            engine.execute(figure)
            figure.set_layout_engine(None)
            for axes in figure.axes:
                left, bottom, width, height = (round(e, 4) for e in axes.get_position().bounds)
                axes.set_position((left, bottom, width, height))
        saved = io.BytesIO()
        figure.savefig(saved, format=form, metadata=dict.fromkeys(_UNDATED[form]))
    return saved.getvalue()
