import pytest
from openpyxl import Workbook

from pcalib import read_table


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, saved_as="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(saved_as))
        return read_table(tmp_path / "table.csv", **options)

    return read_text


@pytest.fixture
def write_workbook(tmp_path):
    def write_workbook(edit=lambda book: None, **sheets):
        book = Workbook()
        book.remove(book.active)
        for name, cells in sheets.items():
            worksheet = book.create_sheet(name)
            for row in cells:
                worksheet.append(row)
        edit(book)
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return write_workbook
