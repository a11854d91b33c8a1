"""What the cells of a verdict column mean, as they stand or through `values`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from judgeaudit.core.errors import listed
from judgeaudit.core.lexicon import Lexicon
from judgeaudit.core.tasks import Task, before_float32, plain_word, read_number
from judgeaudit.stages.dataset.remedies import MOST_COUNTED, not_a_verdict
from judgeaudit.study.yaml_text import as_setting
from judgeaudit.tables.cell_types import turned_answer
from judgeaudit.tables.user_table import Table

_BOOLEANS = {"true": 1.0, "t": 1.0, "1": 1.0, "false": 0.0, "f": 0.0, "0": 0.0}


def read_verdicts(table: Table, task: Task, *layers: dict[str, str], column: str = "") -> pd.Series:
    """`column` is the name of a judge's verdicts in its file."""
    # SAS writes an empty cell as a full stop.
    ours = Lexicon(plain_word, *({".": words[""]} for words in layers if "" in words), *layers)
    cells = table.names("verdict")
    won = _won_by_name(table, task, ours)
    cells, values = cells.mask(won.notna(), ""), {}
    unknown = {}
    for cell in cells.unique():
        words = sorted(ours.meanings(cell) or [cell])
        found = {_read(plain_word(word), task) if word else np.nan: word for word in words}
        if None in found:
            unknown[cell] = found[None]
            if len(unknown) > MOST_COUNTED:
                break
        elif len(found) > 1:
            problem = f"the verdict {cell!r} could mean {' or '.join(map(repr, words))}."
            raise table.error((cells == cell).idxmax(), f"{problem} Add that spelling to values.")
        else:
            (values[cell],) = found
    if unknown:
        cell, word = next(iter(unknown.items()))
        raise table.error((cells == cell).idxmax(), not_a_verdict([*unknown], word, task, column))
    return won.fillna(cells.map(values).astype(float))


def _won_by_name(table: Table, task: Task, ours: Lexicon[str]) -> pd.Series:
    """A pair's verdict may name the system that won, as it stands or through `values`."""
    cells, won = table.names("verdict"), pd.Series(np.nan, table.cells.index)
    if task.compares_pairs:
        meant = {c: ours.get(c, "") if ours.meanings(c) else c for c in cells.unique()}
        names = cells.map(
            {c: "" if plain_word(m) in task.verdicts else m for c, m in meant.items()}
        )
        for side in ("first", "second"):
            won = won.mask(names == table.names(side), task.verdicts[side])
    return won


def _takes_booleans(task: Task) -> bool:
    return task.is_pass_fail or task.scale == (0, 1)


def _read(word: str, task: Task) -> float | None:
    if _takes_booleans(task):
        word = task.word(_BOOLEANS[word]) if word in _BOOLEANS else word
    if task.scale and (number := read_number(word)) is not None:
        # A cosine or a mean may end a rounding error beyond the scale: 1.0000000002.
        on_scale = min(max(before_float32(number), task.scale[0]), task.scale[1])
        return on_scale if abs(on_scale - number) <= 1e-6 * task.span else task.read(word)
    return task.read(word)


def unturned_booleans(table: Table, task: Task, *layers: dict[str, str]) -> Iterator[str]:
    """As where `values` makes true a failure, and another export spells it t or 1."""
    words = {word: ours for layer in layers for word, ours in layer.items()}
    turned = turned_answer({word: _read(plain_word(ours), task) for word, ours in words.items()})
    if not (turned and _takes_booleans(task)):
        return
    known = {*map(plain_word, words)}
    forms = {cell: plain_word(cell) for cell in table.names("verdict").unique()}
    left = {c: _BOOLEANS[f] for c, f in forms.items() if f in _BOOLEANS and f not in known}
    if left:
        cell, verdict = next(iter(left.items()))
        opposite = as_setting({cell: task.word(1 - verdict) for cell, verdict in left.items()})
        yield (
            f"Warning: values turns {turned!r} into {words[turned]}, but says nothing of "
            f"{listed(map(repr, left))} in {table.shown}, so {cell!r} counts as "
            f"{task.word(verdict)}. If the opposite is meant, add {opposite} to values. "
            "Otherwise state the present meaning there."
        )
