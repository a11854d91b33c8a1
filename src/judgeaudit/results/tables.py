"""The tables that a results folder keeps. They need pandas, which `folder` can do without."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.results.contents import KEPT_TABLES, table_file
from judgeaudit.results.folder import unreadable
from judgeaudit.tables.layouts import SHOWN, StudyTables
from judgeaudit.tables.parquet import read_table

_EVEN = 0.9


def kept_table(
    folder: Path, name: str, judge: str = "", items: list[str] | None = None
) -> pd.DataFrame:
    path = table_file(folder / "tables", name, judge)
    try:
        return read_table(path, name, items)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error


def kept_tables(folder: Path) -> StudyTables:
    return StudyTables(*(kept_table(folder, name) for name in KEPT_TABLES))


def has_even_pairings(folder: Path) -> bool:
    """Whether every two systems met about as often, before each judge and before the raters."""
    trials, judged = kept_table(folder, "trials"), kept_table(folder, "verdicts")
    trials = trials[(trials["probe"] == BASELINE) & (trials["second"] != "")]
    voted = kept_table(folder, "labels").drop_duplicates(SHOWN).assign(judge="")
    shown = pd.concat([judged[["judge", "trial"]].merge(trials), voted])
    for _, pairs in shown.groupby("judge"):
        place, systems = pd.factorize(pd.concat([pairs["first"], pairs["second"]]))
        low, high = np.sort(place.reshape(2, -1), axis=0)
        met = np.unique(low * len(systems) + high, return_counts=True)[1]
        if len(met) < math.comb(len(systems), 2) or met.min() < _EVEN * met.max():
            return False
    return True
