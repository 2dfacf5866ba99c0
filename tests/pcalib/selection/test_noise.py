import numpy as np
import pytest
from numpy.testing import assert_allclose

import pcalib
from pcalib import datasets
from pcalib.selection.noise import marchenko_pastur_median
from tests.pcalib.synthetic import append_constant_columns, make_low_rank

WINE = datasets.wine().select_dtypes("float")


@pytest.mark.parametrize("shape", [(300, 30), (40, 200)], ids=["tall", "wide"])
@pytest.mark.parametrize("rank", [0, 4])
@pytest.mark.parametrize("standardize", [False, True])
def test_noise_rules_recover_the_true_rank(shape, rank, standardize):
    X = append_constant_columns(make_low_rank(*shape, rank))
    assert pcalib.parallel_analysis(X, standardize=standardize).k == rank
    assert pcalib.gavish_donoho(X) == pcalib.gavish_donoho(X, noise=1) == rank


@pytest.mark.parametrize(
    ("shape", "standardize"), [((25, 5), False), ((6, 9), True)], ids=["tall", "wide standardized"]
)
@pytest.mark.slow
def test_parallel_analysis_thresholds_match_a_simulation(shape, standardize):
    X = make_low_rank(*shape, 1) * np.arange(1, shape[1] + 1)
    noise = np.random.default_rng(1).normal(size=(12_000, *shape))
    noise -= noise.mean(axis=1, keepdims=True)
    noise *= (1 if standardize else X.std(axis=0, ddof=1)) / noise.std(1, ddof=1, keepdims=True)
    expected = np.quantile(np.linalg.svdvals(noise)[:, :5] ** 2 / (shape[0] - 1), 0.95, axis=0)
    result = pcalib.parallel_analysis(X, standardize=standardize, draws=12_000)
    assert_allclose(result.thresholds, expected, rtol=0.03)


def test_parallel_analysis_is_determined_by_its_seed():
    first, repeated, other = (pcalib.parallel_analysis(WINE, seed=s).thresholds for s in (0, 0, 1))
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, other)


def test_parallel_analysis_stops_at_the_first_failure():
    # Orthogonal columns give variances of exactly 1: below noise at first, above it later.
    X = np.linalg.qr(pcalib.center(make_low_rank(40, 10, 0))).Q
    result = pcalib.parallel_analysis(X)
    assert result.k == 0
    assert result.variances[-1] > result.thresholds[-1]


def test_gavish_donoho_matches_the_published_thresholds():
    assert 4 / np.sqrt(3 * marchenko_pastur_median(1)) == pytest.approx(2.858, abs=5e-4)
    U = np.linalg.qr(pcalib.center(make_low_rank(10, 9, 0))).Q
    assert pcalib.gavish_donoho(U * [2.87, 2.85, *[1] * 7]) == 1
    assert pcalib.gavish_donoho(U * 3 * [2.31, 2.30, *[1] * 7], noise=1) == 1


@pytest.mark.parametrize("d", [6, 100, 400])
def test_marchenko_pastur_median_matches_a_simulation(d):
    variances = np.linalg.svdvals(np.random.default_rng(0).normal(size=(8, 400, d))) ** 2 / 400
    assert marchenko_pastur_median(d / 400) == pytest.approx(np.median(variances), rel=0.02)


def test_gavish_donoho_ignores_rounding_error():
    assert pcalib.gavish_donoho(make_low_rank(200, 50, 3, noise=0)) == 3


INVALID_CALLS = {
    "level": (lambda: pcalib.parallel_analysis(WINE, level=95), "pass 0.95"),
    "draws": (lambda: pcalib.parallel_analysis(WINE, draws=0), "draws"),
    "constant": (lambda: pcalib.parallel_analysis(np.ones((5, 3))), "constant"),
    "noise": (lambda: pcalib.gavish_donoho(WINE, noise=-1), r"noise must be in \[0, inf\), got -1"),
    "missing value": (
        lambda: pcalib.gavish_donoho(datasets.penguins()[["body_mass_g"]]),
        "body_mass_g",
    ),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
