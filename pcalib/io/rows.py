"""Rows of cells by line number, and the limits on a table's size."""

from collections.abc import Iterable

Cell = str | float  # only a workbook holds numbers that need no parsing
Rows = dict[int, list[Cell]]

MAX_BYTES = 50_000_000
MAX_CELLS = 5_000_000


def check_cell_count(cell_count: int) -> None:
    if cell_count > MAX_CELLS:
        raise ValueError(
            f"The table spans more than {MAX_CELLS:,} cells. Read it in chunks with "
            "pandas.read_csv(chunksize=...), and pass each to PCA.partial_fit."
        )


def check_file_size(byte_count: int) -> None:
    if byte_count > MAX_BYTES:
        raise ValueError(
            f"The file has {byte_count / 1e6:,.1f} MB, and the limit is {MAX_BYTES / 1e6:.0f} MB. "
            "Read it with pandas.read_csv(chunksize=...), and pass each chunk to PCA.partial_fit."
        )


def collect_rows(numbered_rows: Iterable[tuple[int, list[Cell]]]) -> Rows:
    """Return the non-empty rows by line number."""
    rows, cell_count = {}, 0
    for line, cells in numbered_rows:
        check_cell_count(cell_count := cell_count + max(len(cells), 1))
        if cells.count("") < len(cells):
            rows[line] = cells
    return rows
