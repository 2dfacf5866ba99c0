import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning

import pcalib
from pcalib import datasets
from pcalib.robust import factorization


def make_rank_three(n, d):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, 3)) @ rng.normal(size=(3, d)) + rng.normal(size=d)


def mask_entries(X, fraction, noise=0.0):
    rng = np.random.default_rng(1)
    return np.where(rng.random(X.shape) < fraction, np.nan, X + noise * rng.normal(size=X.shape))


def compute_rmse(filled, truth, incomplete):
    return np.sqrt(np.nanmean((filled - truth)[np.isnan(incomplete)] ** 2))


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("k", [3, 6])
@pytest.mark.parametrize("shape", [(100, 40), (40, 100)], ids=["tall", "wide"])
def test_complete_recovers_a_low_rank_matrix(shape, k, standardize):
    X = np.column_stack([make_rank_three(*shape) + 1e6, np.full(shape[0], 0.1)])
    incomplete = mask_entries(X, 0.5)
    before, filled = incomplete.copy(), pcalib.complete(incomplete, k, standardize=standardize)
    assert_allclose(filled, X, rtol=0, atol=1e-5)
    assert np.array_equal(np.where(np.isnan(incomplete), np.nan, filled), before, equal_nan=True)
    assert (filled[:, -1] == 0.1).all()


def test_complete_has_lower_error_than_the_column_means():
    answers = datasets.questionnaire().to_numpy()
    incomplete = mask_entries(answers, 0.2)
    assert compute_rmse(np.nanmean(incomplete, axis=0), answers, incomplete) == pytest.approx(
        1.41, abs=0.02
    )
    assert compute_rmse(pcalib.complete(incomplete, 5), answers, incomplete) == pytest.approx(
        1.18, abs=0.02
    )


def test_complete_does_not_overfit_with_a_large_k():
    X = make_rank_three(300, 100)
    incomplete = mask_entries(X, 0.9, noise=0.5)
    right, large = (compute_rmse(pcalib.complete(incomplete, k), X, incomplete) for k in (3, 8))
    assert large < 1.02 * right < 0.4 * compute_rmse(np.nanmean(incomplete, axis=0), X, incomplete)


def test_standardized_completion_is_invariant_to_units():
    incomplete, units = (
        mask_entries(make_rank_three(80, 8), 0.2, noise=0.3),
        10.0 ** np.arange(-4, 4),
    )
    filled = pcalib.complete(incomplete * units, 3, standardize=True)
    assert_allclose(filled / units, pcalib.complete(incomplete, 3, standardize=True), atol=1e-6)


@pytest.mark.parametrize("dtype", ["float64", "Float64"])
def test_complete_keeps_labels_and_fills_an_empty_row_with_means(dtype):
    X = datasets.penguins().filter(regex="_mm|_g").astype(dtype)
    filled = pcalib.complete(X, 2, standardize=True)
    assert filled.index.equals(X.index)
    assert filled.columns.equals(X.columns)
    assert_allclose(filled[X.isna().all(axis=1)], [X.mean().tolist()] * 2, rtol=1e-6)


@pytest.mark.parametrize(
    "convert",
    [
        np.ma.masked_invalid,
        lambda X: np.where(np.isnan(X), None, X).tolist(),
        lambda X: pd.DataFrame(np.where(np.isnan(X), None, X)),
    ],
    ids=["masked array", "list", "DataFrame"],
)
def test_complete_treats_masks_and_none_as_missing(convert):
    incomplete = mask_entries(make_rank_three(30, 10), 0.2)
    assert_allclose(pcalib.complete(convert(incomplete), 3), pcalib.complete(incomplete, 3))


def test_complete_warns_at_the_iteration_limit(monkeypatch):
    monkeypatch.setattr(factorization, "MAX_ITERATIONS", 2)
    with pytest.warns(ConvergenceWarning, match="Lower k"):
        pcalib.complete(mask_entries(make_rank_three(30, 10), 0.3), 3)


INVALID_CALLS = {
    "empty column": (
        lambda: pcalib.complete(datasets.hbk().assign(empty=np.nan), 1),
        "'empty' has no values",
    ),
    "text": (lambda: pcalib.complete(datasets.penguins(), 1), "species"),
    "infinity": (lambda: pcalib.complete([[1, np.inf], [2, np.nan], [3, 1]], 1), "infinite"),
    "k above d": (lambda: pcalib.complete(datasets.hbk(), 5), "from 1 to 4"),
    "memory limit": (lambda: pcalib.complete(np.zeros((600, 600)), 500), "at most 204"),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
