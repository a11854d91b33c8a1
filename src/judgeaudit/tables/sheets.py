"""Sheets that people open in a spreadsheet, which takes a CSV's 1/2 for a date and 007 for 7."""

import re
from collections.abc import Iterable
from pathlib import Path

from judgeaudit.core.errors import InputError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
_NUMBER_OR_DATE = re.compile(rf"(?=.*\d)([\d\s.,:/%$€£()+\-e]|[ap]m|{_MONTH}){{1,40}}", re.I)
_SHOWN_AS_TYPED = re.compile(r"-?(0|[1-9]\d{0,9})(\.\d{0,3}[1-9])?")
_LONGEST_CELL = 32_767
_WIDEST_COLUMN = 60


def may_be_converted(text: str) -> bool:
    return bool(_NUMBER_OR_DATE.fullmatch(text)) and not _SHOWN_AS_TYPED.fullmatch(text)


def write_workbook(path: Path, columns: list[str], rows: Iterable[dict[str, str]]) -> None:
    """Every cell is text, so none is converted or run as a formula."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment

    book, wrapped = Workbook(), Alignment(vertical="top", wrap_text=True)
    sheet, grid = book.active, [columns, *([row[c] for c in columns] for row in rows)]
    for number, texts in enumerate(grid, 1):
        for place, text in enumerate(texts):
            if len(text) > _LONGEST_CELL or ILLEGAL_CHARACTERS_RE.search(text):
                raise InputError(
                    f"{path}: xlsx cannot hold the {columns[place]} that starts {text[:40]!r}, "
                    f"which has a control character or over {_LONGEST_CELL:,} characters. Use .csv."
                )
            if text:
                cell = sheet.cell(number, place + 1, text)
                cell.data_type, cell.alignment = "s", wrapped
    for place, header in enumerate(sheet[1]):
        width = min(max(12, *(len(texts[place]) for texts in grid)) + 2, _WIDEST_COLUMN)
        sheet.column_dimensions[header.column_letter].width = width
    sheet.freeze_panes = "A2"
    book.save(path)
