"""Reading an LMS export."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcacourse._utils.errors import CourseError
from pcacourse.grading.ingest.sheet import parse_sheet


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Username,HW |1\n".encode("utf-16"), "UTF-16"),
        (b"a,b\n1,2\n", "headings"),
        (b"", "headings"),
        (b'Student,ID\nAl,1\n"Jo,2\nBo,3\n', "Line 3"),
    ],
    ids=["UTF-16", "unknown headings", "empty", "unclosed quote"],
)
def test_unreadable_sheet_gets_its_cause(content, cause):
    with pytest.raises(CourseError, match=cause):
        parse_sheet("export.csv", content)


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ("Submitted for grading - 3 days 9 hours late", 3 * 86400 + 9 * 3600 + 1),
        ("Submitted for grading - 1 min 5 secs late - Graded", 66),
        ("Submitted for grading -  - Extension granted until: 9 October", 0),
        ("No submission - Assignment is overdue by: 3 days", None),
    ],
)
def test_moodle_status_gives_seconds_late(status, expected):
    sheet = parse_sheet("export.csv", f"Identifier,Status,Grade\nParticipant 1,{status},".encode())
    assert sheet.students[0].seconds_late == expected


@given(
    st.lists(st.lists(st.text('a1 ,;"\n'), min_size=3, max_size=3), min_size=1, max_size=4),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(",;\t"),
)
def test_replacing_a_cell_agrees_with_the_csv_module(rows, quoting, delimiter):
    file = io.StringIO()
    rows = [["Student", "ID", "HW (1)"], *rows]
    csv.writer(file, quoting=quoting, delimiter=delimiter).writerows(rows)
    filled = parse_sheet("export.csv", file.getvalue().encode()).replace_cells({(1, 2): "7,5"})
    rows[1][2] = "7,5"
    assert list(csv.reader(io.StringIO(filled.decode(), newline=""), delimiter=delimiter)) == rows
