import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError

from pcalib import PCA
from tests.pcalib.synthetic import (
    IRIS,
    measure_peak_megabytes,
)


@pytest.mark.slow
def test_partial_fit_uses_bounded_memory():
    rng, pca = np.random.default_rng(0), PCA()
    batches = (rng.normal(size=(500, 10)).repeat(2, axis=1) for _ in range(200))
    assert (
        measure_peak_megabytes(lambda: [pca.partial_fit(batch) for batch in batches]) < 2
    )  # of 16
    assert_allclose(pca.explained_variance_, [2] * 10 + [0] * 10, rtol=0.05, atol=1e-25)


def test_results_are_readable_between_batches():
    pca = PCA(3).partial_fit(IRIS[:2])
    with pytest.raises(NotFittedError, match="seen 2 row"):
        pca.transform(IRIS)
    for start, stop in [(2, 60), (60, 150)]:
        pca.partial_fit(IRIS[start:stop])
        assert_allclose(pca.components_, PCA(3).fit(IRIS[:stop]).components_, atol=1e-12)


def test_rejected_batch_leaves_the_model_unchanged():
    pca = PCA().partial_fit(IRIS[:70])
    with pytest.raises(ValueError, match="NaN"):
        pca.partial_fit(IRIS * np.nan)
    with pytest.raises(ValueError, match="expecting 4 features"):
        pca.partial_fit(IRIS[:, :3])
    assert_allclose(pca.partial_fit(IRIS[70:]).singular_values_, PCA().fit(IRIS).singular_values_)


def test_partial_fit_continues_a_fit_and_fit_resets():
    pca = PCA(2).partial_fit(IRIS * 9).fit(IRIS[:70]).partial_fit(IRIS[70:])
    assert_allclose(pca.explained_variance_, PCA(2).fit(IRIS).explained_variance_, rtol=1e-12)


def test_partial_fit_continues_a_singular_fit_with_larger_rows():
    X = np.r_[IRIS, IRIS[:1] * 1e4][:, [0, 1, 2, 0, 1, 2]]
    pca = PCA(2).fit(X[:-1]).partial_fit(X[-1:])
    assert_allclose(pca.singular_values_, np.linalg.svdvals(X - X.mean(axis=0))[:2], rtol=1e-10)


def test_partial_fit_cannot_continue_a_wide_fit():
    with pytest.raises(ValueError, match="pass every batch to partial_fit"):
        PCA().fit(IRIS.T).partial_fit(IRIS.T)


def test_rejected_first_batch_sets_no_attribute():
    pca = PCA()
    with pytest.raises(ValueError, match="NaN"):
        pca.partial_fit(IRIS * np.nan)
    assert vars(pca) == vars(PCA())
