from hypothesis import given
from hypothesis import strategies as st

from pcacourse.grading.storage.files import make_safe_name


@given(st.text(), st.text())
def test_safe_names_are_plain_distinct_and_stable(first, second):
    name = make_safe_name(first)
    assert not set(name) & set("/\\<>\"'*?[]:\0\n")
    assert not name.startswith(".")
    assert 0 < len(name.encode()) < 128
    assert make_safe_name(name) == name
    assert (name == make_safe_name(second)) == (first == second)
