"""A reliability card for each judge: where it holds, where it breaks, and examples."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from judgeaudit.core.cells import Cell
from judgeaudit.report.cautions import caution
from judgeaudit.report.present import part, render_page
from judgeaudit.report.table import ReportTable, example_table, in_words
from judgeaudit.results.folder import Results, View
from judgeaudit.tables.escape import slug

BREAKS, HOLDS, UNDECIDED = "Where it breaks", "Where it holds", "Not decided by this much data"
MOST_FLIPS, LEAST_DETECTED, MOST_PULL, LEAST_COVERAGE = 0.2, 0.8, 0.1, 0.95
LEAST_CORRELATION = 0.5
RULES = (
    "A judge holds where the whole 95% interval is on the good side of a line, and breaks where "
    f"it is wholly on the bad side. The lines: flips and IPI {MOST_FLIPS}, detection "
    f"{LEAST_DETECTED}, coverage {LEAST_COVERAGE}, and accuracy above that of the commonest label "
    f"or, for ratings, Pearson's r {LEAST_CORRELATION}. "
    f"A pull holds within ±{MOST_PULL}, and is called a bias only where it survives Holm's "
    "correction. Set your own lines with gate: in the study."
)


@dataclass
class Card:
    judge: str
    cautions: list[str] = field(default_factory=list)
    claims: dict[str, list[tuple[str, Cell]]] = field(default_factory=dict)
    examples: list[ReportTable] = field(default_factory=list)


def _side(cell: Cell, line: float, higher_is_good: bool) -> str:
    if cell["low"] > line or cell["high"] < line:
        return HOLDS if (cell["low"] > line) == higher_is_good else BREAKS
    return UNDECIDED


def _claims(view: View, judge: str) -> Iterator[tuple[str, str, Cell]]:
    if cell := view.cell(judge, "coverage"):
        whole = cell["value"] == 1 and not math.isnan(cell["low"])
        yield HOLDS if whole else _side(cell, LEAST_COVERAGE, True), "Gives a verdict", cell
    chance = view.value(judge, "majority_accuracy")
    if view.graded:
        if cell := view.cell(judge, "pearson"):
            yield _side(cell, LEAST_CORRELATION, True), "Follows the labels (Pearson's r)", cell
    elif (cell := view.cell(judge, "accuracy")) and not math.isnan(chance):
        text = f"Accuracy (the commonest label gets {chance:.3f})"
        yield _side(cell, chance + 1e-9, True), text, cell
    if cell := view.cell(judge, "ipi"):
        yield _side(cell, MOST_FLIPS, False), "Changes its verdict with the order (IPI)", cell
    for cell in view.rows("detection_rate", judge=judge):
        yield _side(cell, LEAST_DETECTED, True), "Notices an answer that was made wrong", cell
    biased = {row["probe"] for row in view.biases if row["judge"] == judge}
    for cell in view.rows("pull", judge=judge):
        if cell["probe"] in biased:
            way = "towards" if cell["value"] > 0 else "away from"
            yield BREAKS, f"Bias: {cell['probe']} pulls it {way} the favoured side", cell
        else:
            small = cell["low"] > -MOST_PULL and cell["high"] < MOST_PULL
            yield HOLDS if small else UNDECIDED, f"Pull of {cell['probe']}", cell
    repeat = view.cell(judge, "flip_rate", probe="repeat")
    for cell in view.rows("flip_rate", judge=judge):
        beside = f" (on a plain repeat: {repeat['value']:.3f})" if repeat and repeat != cell else ""
        if ":turn-" not in cell["probe"]:
            yield _side(cell, MOST_FLIPS, False), f"Flips under {cell['probe']}{beside}", cell


def card_of(results: Results, judge: str) -> Card:
    card = Card(judge, claims={BREAKS: [], HOLDS: [], UNDECIDED: []})
    for view in results.views():
        for side, text, cell in _claims(view, judge):
            card.claims[side].append((f"{view.titled(text)}: {in_words(cell)}", cell))
        if reason := caution(view, judge):
            card.cautions.append(view.titled(f"Caution: {reason}"))
        if any(cell["value"] < 0.5 for cell in view.rows("detection_rate", judge=judge)):
            missed = (
                "It misses most answers that were made wrong, so few flips are no sign of quality"
            )
            card.cautions.append(view.titled(missed))
        card.examples += example_table(view, "flip", "Verdicts that a probe moved", judge=judge)
        card.examples += example_table(view, "missed", "Wrong answers that it missed", judge=judge)
        card.examples += example_table(view, "cycle", "Its worst cycles", judge=judge)
    return card


def write_cards(results: Results, folder: Path) -> None:
    folder.mkdir()
    for judge in results.judges:
        body = part("card", card_of(results, judge), results.title, RULES)
        page = render_page(f"{judge}: reliability card", [body], up="../")
        (folder / f"{slug(judge)}.html").write_text(page, encoding="utf-8")
