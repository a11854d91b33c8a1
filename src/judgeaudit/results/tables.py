"""The tables that a results folder keeps. They need pandas, which `folder` can do without."""

from pathlib import Path

import pandas as pd

from judgeaudit.results.contents import KEPT_TABLES, table_file
from judgeaudit.results.folder import unreadable
from judgeaudit.tables.layouts import StudyTables
from judgeaudit.tables.parquet import read_table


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
