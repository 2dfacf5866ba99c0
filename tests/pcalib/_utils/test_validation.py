import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from pcalib import PCA, center, covariance
from pcalib._utils.validation import validate_matrix

pytestmark = pytest.mark.filterwarnings("error")
VALID_TABLE = pd.DataFrame({"length": [1.0, 2, 4, 8], "mass": [3.0, 1, 2, 5]})
FITS = {
    "auto": lambda X: PCA().fit(X),
    "gram": lambda X: PCA(solver="gram").fit(X),
    "krylov": lambda X: PCA(1, solver="krylov").fit(X),
    "svd": lambda X: PCA(solver="svd").fit(X),
    "partial_fit": lambda X: PCA().partial_fit(X).components_,
    "covariance()": covariance,
}
VALIDATING_CALLS = FITS | {
    "transform": lambda X: PCA().fit(VALID_TABLE).transform(X),
    "center()": center,
}


@pytest.mark.parametrize("read", VALIDATING_CALLS)
@pytest.mark.parametrize(
    ("mass", "message"),
    [
        ([1, 2, np.nan, 4], r"a missing value \(NaN\) in row 2"),
        (pd.array([1, None, 3, 4], dtype="Int64"), r"a missing value \(NaN\) in row 1"),
        (np.array([1, 2, 3, pd.NA], dtype=object), r"a missing value \(NaN\) in row 3"),
        ([-np.inf, 2, 3, np.inf], r"an infinite value \(-inf\) in row 0"),
        ([1, 2, "heavy", 4], "text, such as 'heavy'"),
        (["1", "2", "3", "4"], "text, such as '1'"),
        (pd.date_range("2020-01-01", periods=4), "datetime"),
        (pd.Categorical([1, 2, 1, 2]), "categorical"),
        ([1j, 2, 3, 4], "complex"),
    ],
    ids=[
        "NaN",
        "nullable",
        "object NA",
        "infinity",
        "text",
        "numeric text",
        "dates",
        "categorical",
        "complex",
    ],
)
def test_error_names_the_invalid_column(read, mass, message):
    with pytest.raises(ValueError, match=f"Column 'mass' (has|holds) {message}"):
        VALIDATING_CALLS[read](VALID_TABLE.assign(mass=mass))


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize(
    ("factor", "size"), [(1e170, "large"), (1e307, "large"), (1e-170, "small")]
)
def test_variance_outside_float64_is_rejected(fit, factor, size):
    with pytest.raises(ValueError, match=f"Column 'length' has a variance too {size}"):
        FITS[fit](VALID_TABLE * factor)


def test_underflowing_column_is_not_treated_as_constant():
    with pytest.raises(ValueError, match="Column 'mass' has a variance too small"):
        PCA(standardize=True).fit(VALID_TABLE * [1, 1e-170])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2]], "1 sample.*at least 2"),
        ([1, 2, 3], "must be 2-D"),
        (np.ones((4, 3, 2)), r"must be 2-D.*\(4, 3, 2\)"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, "a"], [2, "b"]], "Column 1 holds text"),
        ([[1, None], [2, 3]], "Column 1 has a missing value"),
        (np.ma.masked_equal([[1, 2], [3, -99]], -99), "Column 1 has a missing value"),
        (sparse.csr_array([[0, 1], [0, np.nan]]), r"Column 1 has a missing value \(NaN\) in row 1"),
    ],
    ids=["one row", "1-D", "3-D", "ragged", "text", "None", "masked", "sparse NaN"],
)
def test_fit_rejects_an_invalid_array(X, message):
    with pytest.raises(ValueError, match=message):
        PCA().fit(X)


def test_missing_value_is_located_in_a_late_block():
    X = np.ones((300_000, 8))
    X[299_000, 5] = np.nan
    with pytest.raises(ValueError, match="Column 5 .* row 299000"):
        PCA().fit(X)


def test_validate_matrix_accepts_every_numeric_dtype():
    table = pd.DataFrame({"a": [True, False], "b": pd.array([1, 2]), "c": np.array([3, 4.5], "O")})
    assert_array_equal(validate_matrix(table), np.array([[1, 1, 3], [0, 2, 4.5]]), strict=True)


def test_inverse_transform_rejects_the_wrong_column_count():
    with pytest.raises(ValueError, match="X must have 1 column.*, one per component"):
        PCA(1).fit(VALID_TABLE).inverse_transform(VALID_TABLE)
