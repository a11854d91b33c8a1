"""How every figure looks, and how it is saved so that its bytes never vary."""

import contextlib
import copy
import functools
import io
import re
import textwrap
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

# Okabe and Ito's palette. Markers differ too, for print in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "osD^vPX*"
WIDTH = 7.0
_FONT = "DejaVu Sans"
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
    # As text, so that the viewer's fonts draw any script, and emoji.
    "svg.fonttype": "none",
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
def house_style(text: str = "") -> Iterator[None]:
    """`text` has the characters that are to be drawn."""
    fonts = {"font.family": [_FONT, *_fonts_for(frozenset(text))]}
    with matplotlib.style.context(["default", _STYLE, fonts]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _fonts_for(characters: frozenset[str]) -> Iterator[str]:
    """The installed fonts that have what Matplotlib's own lacks, such as Chinese."""
    lacking = set(map(ord, characters)) - _characters_of(font_manager.findfont(_FONT))
    regular = (
        f for f in font_manager.fontManager.ttflist if f.weight == 400 and f.style == "normal"
    )
    for font in sorted(regular, key=lambda font: ("Sans" not in font.name, font.name)):
        usable = lacking and "Last Resort" not in font.name
        if usable and (found := lacking & _characters_of(font.fname)):
            lacking -= found
            yield font.name


@functools.cache
def _characters_of(font: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(font).get_charmap())


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def short(name: str) -> str:
    return textwrap.shorten(name, 200) if len(name) <= 40 else f"{name[:19]}…{name[-19:]}"


def _spelled_out(figure: Figure) -> Figure:
    """With a name or a code for each character that no installed font has, in place of a box."""
    used = frozenset("".join(text.get_text() for text in figure.findobj(Text))) - {"\n"}
    fonts = (_characters_of(font_manager.findfont(font)) for font in (_FONT, *_fonts_for(used)))
    if not (lacking := set(map(ord, used)).difference(*fonts)):
        return figure
    spelled = {code: f"[U+{code:04X}]" for code in lacking}
    symbols = (code for code in lacking if unicodedata.category(chr(code)) == "So")
    spelled |= {code: f"[{unicodedata.name(chr(code)).lower()}]" for code in symbols}
    figure = copy.deepcopy(figure)
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if lacking.intersection(map(ord, "".join(labels))):
            axis.set_ticklabels([label.translate(spelled) for label in labels])
    for text in figure.findobj(Text):
        text.set_text(text.get_text().translate(spelled))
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
        drawn = _spelled_out(figure) if form == "pdf" else figure
        options: Any = {"bbox_inches": None if drawn is figure else "tight"}
        drawn.savefig(saved, format=form, metadata=dict.fromkeys(_UNDATED[form]), **options)
    if form != "svg":
        return saved.getvalue()
    return re.sub(
        rb"""(style="[^"]*'DejaVu Sans')(, '[^']*')*""",
        rb"\1, Verdana, sans-serif",
        saved.getvalue(),
    )
