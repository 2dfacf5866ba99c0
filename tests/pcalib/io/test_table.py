import pytest
from pandas.testing import assert_frame_equal

from pcalib import datasets, read_table
from pcalib.io import rows
from tests.pcalib.io.support import CLEAN, EUROPEAN, EXPECTED

FORMATS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": EUROPEAN,
    "points for thousands": EUROPEAN.replace("3750", "3.750"),
    "spaces for thousands": EUROPEAN.replace("3750", "3\u00a0750"),
    "commas for thousands": CLEAN.replace("3750", '"3,750"'),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Excel's hint": "sep=;\n" + EUROPEAN,
    "title": "Survey, spring 2024\n\n" + EUROPEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "padding": CLEAN.replace(",", " , "),
    "NA": CLEAN.replace(",\n", ",NA\n"),
    "typeset minus": CLEAN.replace("-", "−"),
    "exponent": CLEAN.replace("3750", "3.75E+03"),
}


@pytest.mark.parametrize("form", FORMATS)
def test_read_table_accepts_common_formats(read_text, form):
    assert_frame_equal(read_text(FORMATS[form]), EXPECTED)


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (CLEAN.replace(",\n", ",?\n"), r"Line 3, column 'mass', holds '\?'", {"missing": ["?"]}),
        (CLEAN + "Total,2.25,4950\n", r"Line 5.*summary.*skip=\[5\]", {"skip": [5]}),
        (CLEAN + "\nSource: us,,\n", r"Line 6.*note.*skip=\[6\]", {"skip": [6]}),
        (CLEAN.replace("mass\n", "mass\nSpring,,\n,,\n"), "Line 2.*note", {"skip": [2]}),
        (CLEAN + "Reef,1\n", "Line 5.*2 cells where the header has 3", {"skip": [5]}),
        (CLEAN + "Reef,1,5,20\n", "Line 5.*4 cells where the header has 3", {"skip": [5]}),
        (CLEAN.replace("mass\n", "mass\n,m,g\n"), "Line 2, column 'depth'", {"skip": [2]}),
        ("By,me,today\n" + CLEAN, "Line 2, column 'me'", {"header": 2}),
        (CLEAN.replace(",\n", ",NA\n").replace(",", "  "), "one column", {"delimiter": " "}),
    ],
    ids=[
        "missing marker",
        "total",
        "note",
        "subtitle",
        "short row",
        "long row",
        "units row",
        "wide title",
        "spaces",
    ],
)
def test_read_table_rejects_ambiguous_file_unless_option_is_passed(
    read_text, text, message, remedy
):
    with pytest.raises(ValueError, match=message):
        read_text(text)
    assert_frame_equal(read_text(text, **remedy), EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table"),
        ("a,b\n", "no rows"),
        ("a,b,a\n1,2,3\n", "Line 1 has two columns named 'a'"),
        ("a,,b,c\n1,2,3,4\n", "Column 2 has no name.*'2' on line 2"),
        ('a,b\n1,"2\n3,4\n', "Line 2.*quotes"),
        ("a,b\n1,5%\n2,7%\n", "Line 2, column 'b', holds '5%'"),
        ("a,b\n1,$5\n2,$7\n", "Line 2, column 'b'"),
        ("a,b\n1,n.d.\n2,n.d.\n3,n.d.\n4,0.5\n", "Line 2, column 'b', holds 'n.d.'"),
        ("a;b\n1;1,5\n2;2,5\n3;3.5\n", "Line 4, column 'b', holds '3.5'"),
        ("a;b\n1.5;1,2\n2.5;3,4\n", "Line 2, column 'b'.*'a' has decimal points"),
        ('a,b\n"two\nlines",1\nx,2\ny,oops\n', "Line 5, column 'b'"),
    ],
    ids=[
        "empty",
        "header only",
        "duplicate name",
        "unnamed column",
        "open quote",
        "percent",
        "currency",
        "repeated word",
        "mixed separators in a column",
        "mixed separators in a file",
        "multiline cell",
    ],
)
def test_read_table_reports_cause_for_malformed_file(read_text, text, message):
    with pytest.raises(ValueError, match=message):
        read_text(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_read_table_requires_encoding_other_than_utf8(read_text, encoding):
    with pytest.raises(ValueError, match="encoding="):
        read_text(CLEAN, saved_as=encoding)
    assert_frame_equal(read_text(CLEAN, saved_as=encoding, encoding=encoding), EXPECTED)


def test_read_table_matches_pandas_on_penguins():
    table = read_table(datasets.FOLDER / "penguins.csv")
    assert_frame_equal(table, datasets.penguins().astype({"year": float}))


def test_read_table_enforces_cell_and_byte_limits(read_text, monkeypatch):
    monkeypatch.setattr(rows, "MAX_CELLS", 11)
    with pytest.raises(ValueError, match="more than 11 cells"):
        read_text(CLEAN)
    monkeypatch.setattr(rows, "MAX_BYTES", 20)
    with pytest.raises(ValueError, match="the limit is"):
        read_text(CLEAN)
