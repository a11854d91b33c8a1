"""The page's templates, and the geometry of its charts."""

import itertools
import math
import re
from collections.abc import Iterable
from typing import Any

import jinja2
from markupsafe import Markup, escape

from judgeaudit.core.cells import Cell
from judgeaudit.report.addresses import address
from judgeaudit.report.chart_kinds import Panel, Scatter
from judgeaudit.report.table import in_paragraphs, in_words, number
from judgeaudit.tables.escape import slug


class Axis:
    """Round ticks that take in some cells' intervals, and some more values."""

    def __init__(self, cells: Iterable[Cell | None], more: list[float]) -> None:
        values = [v for c in filter(None, cells) for v in (c["value"], c["low"], c["high"])]
        values = [v for v in (*values, *more) if not math.isnan(v)] or [0]
        span = max(values) - min(values) or 1
        unit = 10 ** math.floor(math.log10(span / 4))
        step = next(unit * n for n in (1, 2, 5, 10) if unit * n * 4 >= span)
        first = math.floor(min(values) / step + 1e-9)
        last = max(math.ceil(max(values) / step - 1e-9), first + 1)
        self.ticks = [round(n * step, 10) for n in range(first, last + 1)]

    def __call__(self, value: float) -> float:
        """How far along it is, in percent."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def axis_of(panel: Panel) -> Axis:
    return Axis(itertools.chain(*panel.series.values()), panel.marks + [0.0] * panel.from_zero)


def axes_of(chart: Scatter) -> tuple[Axis, Axis]:
    each = chart.series.values()
    across, up = ([point[side] for own in each for point in own.line] for side in (0, 1))
    return Axis((own.across for own in each), across), Axis((own.up for own in each), up)


_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT = re.compile(f"{_LETTER}+(?: {_LETTER}+)*")


def isolated(text: str) -> Markup:
    """So that a name in Arabic or Hebrew does not reorder the numbers and names around it."""
    return Markup(_RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(text))))


_LOADER = jinja2.PackageLoader("judgeaudit.report")
TEMPLATES = jinja2.Environment(
    loader=_LOADER,
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"slug": slug, "in_words": in_words, "number": number, "isolated": isolated}
TEMPLATES.filters["in_paragraphs"] = in_paragraphs
TEMPLATES.filters["runs"] = lambda names: [(n, len(list(g))) for n, g in itertools.groupby(names)]
TEMPLATES.globals |= {
    "address": address,
    "axis_of": axis_of,
    "axes_of": axes_of,
    "isnan": math.isnan,
}
TEMPLATES.globals["source"] = lambda name: Markup(_LOADER.get_source(TEMPLATES, name)[0])


def render(template: str, **variables: Any) -> str:
    return TEMPLATES.get_template(template).render(variables)
