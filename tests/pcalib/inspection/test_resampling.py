import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA as SklearnPCA
from threadpoolctl import threadpool_info, threadpool_limits

import pcalib
from pcalib import datasets
from tests.pcalib.synthetic import make_normal

ARRESTS = datasets.us_arrests().select_dtypes("number")
TABLES = {
    "tall": make_normal(60, [5, 3, 2, 1]),
    "wide": make_normal(12, np.linspace(5, 1, 30)),
    "offset": make_normal(60, [5, 3, 2, 1]) + 1e8,
    "steep": make_normal(60, [1, 1e-3, 1e-6, 1e-7]) @ np.linalg.qr(make_normal(4, [1] * 4)).Q,
    "outlier": np.vstack([make_normal(30, [5, 3, 2, 1]), [1e5, 1e5, 0, 0]]),
    "rare and constant": np.column_stack(
        [make_normal(20, [5, 3, 2]), np.eye(20)[0] + 0.1, [0.1] * 20]
    ),
}


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("name", TABLES)
def test_bootstrap_matches_a_loop_of_svds(name, standardize):
    X, rng = TABLES[name], np.random.default_rng(0)
    result = pcalib.bootstrap(X, 3, standardize=standardize, resamples=20)
    for components, variances in zip(result.components, result.variances, strict=True):
        sample = X[rng.integers(len(X), size=len(X))]
        prepared = pcalib.standardize(sample) if standardize else pcalib.center(sample)
        model = SklearnPCA(3, svd_solver="full").fit(prepared)
        assert_allclose(
            pcalib.align(model.components_, result.pca.components_), components, 0, 1e-7
        )
        assert_allclose(variances, np.var(prepared @ components.T, axis=0, ddof=1), 1e-8)


def test_interval_widths_match_asymptotic_theory():
    n, result = 4000, pcalib.bootstrap(make_normal(4000, [2, 1]), 2, resamples=1000)
    widths = result.variance_intervals().eval("high - low")
    assert_allclose(widths, 2 * 1.96 * np.array([4, 1]) * np.sqrt(2 / n), rtol=0.12)
    # Anderson (1963): a weight's variance is l1 * l2 / (l1 - l2)**2 / n.
    weight = result.weight_intervals().loc["PC1", "x1"]
    assert weight.high - weight.low == pytest.approx(2 * 1.96 * np.sqrt(4 / 9 / n), rel=0.12)
    loading = result.loading_intervals().loc["PC1", "x1"]
    assert loading.high - loading.low == pytest.approx(2 * (weight.high - weight.low), rel=0.05)


def test_intervals_are_labeled_and_reproducible():
    first, repeated = (
        pcalib.bootstrap(ARRESTS, 2, standardize=True, resamples=99) for _ in range(2)
    )
    table = first.loading_intervals()
    assert table.equals(repeated.loading_intervals())
    assert table.loc["PC2", "UrbanPop"].estimate == pytest.approx(0.868328, abs=1e-6)
    assert table.eval("low < estimate < high").all()


def test_stability_distinguishes_axes_from_their_subspace():
    X = np.linalg.qr(pcalib.center(make_normal(400, [1] * 5))).Q * [9, 3, 2.99, 0.3, 0.2]
    table = pcalib.stability(X, 3)
    assert table.loc["PC1"].min() > 0.99
    assert (table.worst_axis[["PC2", "PC3"]] < 0.8).all()
    assert table.subspace["PC2"] < 0.95 < 0.999 < table.subspace["PC3"]


def test_stability_matches_a_loop_of_fits():
    X, rng = TABLES["tall"], np.random.default_rng(0)
    full = SklearnPCA(2).fit(X).components_
    refits = [SklearnPCA(2).fit(X[rng.choice(60, 30, replace=False)]) for _ in range(10)]
    axes = [np.sum(pcalib.align(m.components_, full) * full, axis=1) for m in refits]
    angles = [pcalib.principal_angles(m.components_, full)[0] for m in refits]
    table = pcalib.stability(X, 2, resamples=10)
    assert_allclose(table.axis, np.mean(axes, axis=0))
    assert table.subspace["PC2"] == pytest.approx(np.cos(np.radians(angles)).mean())


def test_bootstrap_restores_the_thread_limit():
    X = make_normal(270_000, np.ones(8))
    X[0, 0] = 1e4  # Resamples that repeat this row are ill-conditioned, and need a full fit.
    with threadpool_limits(3):
        variances = pcalib.bootstrap(X * [3, 1, 1, 1, 1, 1, 1, 0.2], 8, resamples=6).variances
        assert {pool["num_threads"] for pool in threadpool_info()} == {3}
    assert_allclose(variances[:, -1], 0.04, rtol=0.02)


def test_stability_does_not_store_its_refits():
    X = np.random.default_rng(0).standard_normal((20, 2000))
    tracemalloc.start()
    pcalib.stability(X, 5, resamples=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * X[:5].nbytes / 2


INVALID_CALLS = {
    "k": (lambda: pcalib.bootstrap(ARRESTS, 5), "k must be an integer from 1 to 4, got 5"),
    "resamples": (lambda: pcalib.bootstrap(ARRESTS, 2, resamples=1), "resamples"),
    "level": (lambda: pcalib.bootstrap(ARRESTS, 2, resamples=2).weight_intervals(95), "pass 0.95"),
    "fraction": (
        lambda: pcalib.stability(ARRESTS, 3, fraction=0.05),
        "fraction=0.05 selects 2 rows",
    ),
}


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_invalid_argument_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
