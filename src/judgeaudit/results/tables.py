"""The tables that a results folder keeps. They need pandas, which `folder` can do without."""

import pandas as pd

from judgeaudit.results.contents import KEPT_TABLES, table_file
from judgeaudit.results.folder import Results, unreadable
from judgeaudit.tables.layouts import StudyTables
from judgeaudit.tables.parquet import declared_hash, hash_table, read_table


def kept_table(
    results: Results, name: str, judge: str = "", items: list[str] | None = None
) -> pd.DataFrame:
    path = table_file(results.folder / "tables", name, judge)
    manifest = results.manifest
    expected = manifest.get("replies", {}).get(judge) if judge else manifest["tables"].get(name)
    try:
        with results.open(path) as stream:
            if expected and declared_hash(stream) not in ("", expected):
                raise ValueError("it is not from the same run as manifest.json")
            return read_table(stream, name, items)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error


def has_own_cells(results: Results) -> bool:
    """Whether metrics.csv holds the rows that the manifest's run computed."""
    cells = pd.DataFrame(list(results.cells.values())).reset_index(names="position")
    return hash_table("metrics", cells) == results.manifest["tables"]["metrics"]


def kept_tables(results: Results) -> StudyTables:
    return StudyTables(*(kept_table(results, name) for name in KEPT_TABLES))
