"""Users' and models' text stays text in a spreadsheet, a Markdown page and a LaTeX table."""

import csv
import math
import re
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from judgeaudit.core.hashing import hash_value
from judgeaudit.core.tasks import read_number

_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_LIGATURE = re.compile(r"(?<=[-–])(?=[-–])|(?<=[!?`])(?=`)|(?<=')(?=')|(?<=,)(?=,)")
"""Between two signs that TeX would print as one, such as the -- in a model's name."""
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_GREEK_NAMES = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
    upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega
"""
_LATEX = {
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$", "–": "--"},
    **{letter: f"$\\{name}$" for letter, name in zip(_GREEK, _GREEK_NAMES.split(), strict=True)},
    **{"↑": r"$\uparrow$", "↓": r"$\downarrow$", "→": r"$\rightarrow$"},
    **{"≥": r"$\geq$", "≤": r"$\leq$"},
    **{character: f"{{{character}}}" for character in "[]*"},
    **{character: "\\" + character for character in "&%$#_{}"},
}


def spreadsheet_text(text: str) -> str:
    """An apostrophe in front keeps a spreadsheet from running the cell as a formula."""
    return "'" + text if _FORMULA.match(text) and read_number(text) is None else text


def from_spreadsheet_text(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#!])", r"\\\1", " ".join(text.split()))


def latex_text(text: str) -> str:
    apart = _LIGATURE.split(" ".join(text.split()))
    return "{}".join("".join(_LATEX.get(sign, sign) for sign in part) for part in apart)


def slug(name: str) -> str:
    """A file name for any name. Names that differ, even only in case, get different ones."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60]
    return plain if plain == name else f"{plain or 'x'}-{hash_value(name)[:6]}"


def csv_cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value + 0.0:.10g}"
    return spreadsheet_text(str(value))


def write_csv(path: Path, columns: list[str], rows: Iterable[Any], encoding: str = "utf-8") -> None:
    with path.open("w", encoding=encoding, newline="") as stream:
        # Told to end its rows with \n alone, an older Python leaves a text's \r unquoted.
        writer = csv.writer(SimpleNamespace(write=lambda row: stream.write(row[:-2] + "\n")))
        writer.writerow(map(spreadsheet_text, columns))
        writer.writerows([csv_cell(row[column]) for column in columns] for row in rows)
