"""An xlsx sheet as the rows of text that its user sees."""

import contextlib
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.parsers import expat

from judgeaudit.core.errors import InputError
from judgeaudit.tables.formats import Grid, as_text
from judgeaudit.tables.packed import check_unpacked
from judgeaudit.tables.user_table import column_name

ByRow = dict[int, list[tuple[int, int]]]
"""Ranges by their first row: the column, from 0, and the last row."""

_DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, SyntaxError, EOFError, OSError)
_DAMAGE_TO_PARTS = (LookupError, ValueError, TypeError, RuntimeError, OverflowError)
"""What zipfile and openpyxl raise where a part is there, but makes no sense."""
_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
"""How xlsx stores a control character, such as the first of Windows' line break."""


@contextlib.contextmanager
def open_workbook(path: Path, shown: str) -> Iterator[Any]:
    """Sheets are parsed as they are read, so damage can show at any time until it is closed."""
    import openpyxl

    # Given a name, it would insist on the suffix.
    content = io.BytesIO(path.read_bytes())
    try:
        with zipfile.ZipFile(content) as archive:
            check_unpacked(sum(entry.file_size for entry in archive.infolist()), shown)
        book = openpyxl.load_workbook(content, read_only=True, data_only=True)
        with contextlib.closing(book):
            yield book
    except (*_DAMAGE, *_DAMAGE_TO_PARTS) as error:
        raise InputError(
            f"{shown} is not an xlsx workbook, or is damaged. Save it as xlsx or CSV."
        ) from error


def stored_rows(sheet: Any, final_zeros: bool = False) -> Grid:
    sheet.reset_dimensions()  # Some programs store a wrong size, which would cut rows off.
    for number, cells in enumerate(sheet.iter_rows(values_only=not final_zeros), 1):
        texts = map(_with_final_zeros if final_zeros else as_text, cells)
        yield number, [_CONTROL.sub(lambda code: chr(int(code[1], 16)), text) for text in texts]


def _with_final_zeros(cell: Any) -> str:
    """0.8 under the format 0.000 is 0.800. No digit that is stored is dropped."""
    text = as_text(cell.value)
    if cell.data_type != "n" or not re.fullmatch(r"-?[\d.]+", text):
        return text
    # Spreadsheets choose 0.00% by themselves, however many decimals were typed.
    shape = re.sub(r'"[^"]*"|\\.|;.*', "", cell.number_format).replace("0.00%", "0%")
    shown = re.search(r"\.(0+)(?![0E])", shape)
    decimals = len(shown[1] if shown else "") + 2 * ("%" in shape)
    return f"{cell.value:.{decimals}f}" if decimals > len(text.partition(".")[2]) else text


def table_rows(
    sheet: Any, header_row: int, wanted: set[str], shown: str, final_zeros: bool
) -> Grid:
    """Merged cells fill their rows. A formula in a `wanted` column must have been calculated."""
    merges, formulas = _merges_and_formulas(sheet)
    header: list[str] = []
    merged: dict[int, tuple[int, str]] = {}
    for number, cells in stored_rows(sheet, final_zeros):
        header = cells if number == header_row else header
        if number > header_row and any(cells):
            cells += [""] * (len(header) - len(cells))
            for column, _ in formulas.get(number, ()):
                name = column_name(header[column]) if column < len(header) else ""
                if name in wanted and not cells[column]:
                    raise InputError(
                        f"{shown}, row {number}: {name} is a formula that has not been calculated. "
                        "Open the file in a spreadsheet program, and save it."
                    )
            for column, last in merges.get(number, ()):
                if column < len(header):
                    merged[column] = last, cells[column]
            for column, (last, text) in merged.items():
                cells[column] = text if number <= last else cells[column]
        yield number, cells


def _merges_and_formulas(sheet: Any) -> tuple[ByRow, ByRow]:
    """openpyxl tells of merges only if it holds every cell, and of formulas only without values."""
    from openpyxl.utils.cell import range_boundaries

    merges: ByRow = {}
    formulas: ByRow = {}
    cell: dict[str, str] = {}

    def add(found: ByRow, reference: str) -> None:
        column, first, _, last = range_boundaries(reference)
        if column and first:
            found.setdefault(first, []).append((column - 1, last))

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal cell
        match tag.rpartition(":")[2]:
            case "c":
                cell = attributes
            case "extLst":  # Drop-down lists, after the last cell, have formulas too.
                cell = {}
            case "f" if "r" in cell and cell.get("t") != "str":  # Text may rightly be empty.
                add(formulas, cell["r"])
            case "mergeCell":
                add(merges, attributes["ref"])

    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    with sheet._get_source() as source:
        parser.ParseFile(source)
    return merges, formulas
