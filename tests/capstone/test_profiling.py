import numpy as np
import pandas as pd
import pytest

from pcacourse.capstone.profiling import summarize_columns


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        pytest.param([1.5, 2.5], "", id="no-problem"),
        pytest.param([np.nan, np.nan], "empty", id="empty"),
        pytest.param(["a", "b"], "text", id="text"),
        pytest.param(["a", "A"], "text: some differ only in case", id="case-variants"),
        pytest.param([1, 1], "constant", id="constant"),
        pytest.param([1, np.inf], "infinite values", id="infinite"),
        pytest.param([1, 2, None, None, None], "mostly missing", id="mostly-missing"),
        pytest.param([*range(20), -999], "outliers: errors, codes or skew?", id="outlier"),
        pytest.param([*range(20), 19], "a row number?", id="row-number"),
        pytest.param([0, 0, 1] * 4, "few values: a label?", id="categorical"),
    ],
)
def test_summarize_columns_diagnoses_column(values, expected):
    assert summarize_columns(pd.DataFrame({"x": values})).loc["x", "remark"] == expected


def test_summarize_columns_lists_columns_with_remarks_first():
    table = pd.DataFrame({"valid": [1.5, 2.5], "constant": 1})
    assert list(summarize_columns(table).index) == ["constant", "valid"]
