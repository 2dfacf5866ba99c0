"""Reading the rows of an xlsx workbook."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

lazy from openpyxl import load_workbook

from pcalib.io.rows import Cell, Rows, check_file_size, collect_rows


def read_workbook_rows(path: Path, sheet: str | None) -> Rows:
    try:
        with zipfile.ZipFile(path) as archive:
            check_file_size(sum(member.file_size for member in archive.infolist()))
        with closing(load_workbook(path, read_only=True, data_only=True)) as workbook:
            name, blanks = _select_sheet(workbook, sheet), set[str]()
            rows = collect_rows(_iter_rows(workbook[name], blanks))
        if blanks:  # a formula that was never calculated reads as a blank too
            with closing(load_workbook(path, read_only=True)) as workbook:
                _check_formula_results(workbook[name], blanks)
        return rows
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
        raise ValueError(
            f"{path.name} is damaged, encrypted or not a workbook: save it again as .xlsx."
        ) from error


def _select_sheet(workbook: Any, sheet: str | None) -> str:
    for worksheet in workbook.worksheets:
        worksheet.reset_dimensions()  # some programs declare fewer rows than they write
    if sheet in workbook.sheetnames:
        return str(sheet)
    candidates = [
        worksheet.title
        for worksheet in workbook.worksheets
        if worksheet.sheet_state == "visible" and _contains_table(worksheet)
    ] or workbook.sheetnames
    if sheet is not None or len(candidates) > 1:
        raise ValueError(
            f"sheet must be one of {workbook.sheetnames}, got {sheet!r}. "
            f"For example, pass sheet={candidates[0]!r}."
        )
    return candidates[0]


def _contains_table(worksheet: Any) -> bool:
    """Return whether one of the first 200 rows has two or more values."""
    rows = worksheet.iter_rows(max_row=200, values_only=True)
    return any(len(row) - row.count(None) > 1 for row in rows)


def _iter_rows(worksheet: Any, blanks: set[str]) -> Iterator[tuple[int, list[Cell]]]:
    """Yield the rows, and add to `blanks` the cells that the file lists with no value."""
    for line, row in enumerate(worksheet.rows, 1):
        empty = (cell for cell in row if cell.value is None and cell.data_type == "n")
        blanks.update(cell.coordinate for cell in empty if hasattr(cell, "coordinate"))
        yield line, [_get_cell_value(cell) for cell in row]


def _check_formula_results(worksheet: Any, blanks: set[str]) -> None:
    worksheet.reset_dimensions()
    for cell in chain.from_iterable(worksheet.rows):
        if cell.data_type == "f" and cell.coordinate in blanks:
            raise ValueError(
                f"The formula in cell {cell.coordinate} has no saved result. Open the workbook "
                "in a spreadsheet program and save it."
            )


def _get_cell_value(cell: Any) -> Cell:
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))  # an ID with leading zeros
    if type(cell.value) in (int, float):
        return cell.value
    if cell.value is None:
        return ""
    return str(cell.value).removesuffix(" 00:00:00") if cell.is_date else str(cell.value).strip()
