import datetime
import zipfile

import pytest
from pandas.testing import assert_frame_equal

from pcalib import read_table
from pcalib.io import rows
from tests.pcalib.io.support import CELLS, EXPECTED


def test_read_table_skips_titles_and_note_sheets(write_workbook):
    cells = [["Survey"], [], *CELLS[:3], ["Cove", "3,0", "1200"]]
    assert_frame_equal(
        read_table(write_workbook(notes=[["Read me"]], data=cells, empty=[])), EXPECTED
    )


def test_read_table_formats_dates_and_zero_padded_ids(write_workbook):
    def set_number_format(book):
        book["data"]["A2"].number_format = "00000"

    path = write_workbook(
        set_number_format, data=[["zip", "day"], [501, datetime.date(2024, 1, 31)]]
    )
    assert read_table(path, labels=["zip"]).iloc[0].tolist() == ["00501", "2024-01-31"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [("=B2*2", "cell C5 has no saved result"), ("#DIV/0!", "Line 5, column 'mass'")],
    ids=["no saved result", "error value"],
)
def test_read_table_rejects_formula_without_numeric_result(write_workbook, cell, message):
    with pytest.raises(ValueError, match=message):
        read_table(write_workbook(data=[*CELLS, ["Reef", 1, cell]]))


@pytest.mark.parametrize("name", ["table.xls", "table.xlsx"])
def test_read_table_rejects_unsupported_workbook(tmp_path, name):
    (tmp_path / name).write_bytes(b"no workbook")
    with pytest.raises(ValueError, match="save .* as .*xlsx"):
        read_table(tmp_path / name)


def test_read_table_limits_uncompressed_size(write_workbook):
    path = write_workbook(data=CELLS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(rows.MAX_BYTES))
    assert path.stat().st_size < 100_000
    with pytest.raises(ValueError, match="limit is 50 MB"):
        read_table(path)


@pytest.mark.parametrize("sheet", [None, "typo"])
def test_read_table_requires_sheet_for_several_tables(write_workbook, sheet):
    path = write_workbook(old=CELLS[:2], new=CELLS)
    with pytest.raises(ValueError, match=r"\['old', 'new'\].*sheet="):
        read_table(path, sheet=sheet)
    assert_frame_equal(read_table(path, sheet="new"), EXPECTED)
