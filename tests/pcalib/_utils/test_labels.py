"""Column labels of any type are kept, and reordered columns are matched or rejected."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pcalib
from pcalib import PCA, KernelPCA
from pcalib.hedging import hedge

pytestmark = pytest.mark.filterwarnings("error")

VALUES = np.random.default_rng(0).normal(size=(40, 3)) @ [[3, 1, 1], [0, 2, 1], [0, 0, 1]]
LABELS = {
    "strings": ["a", "b", "c"],
    "integers": [2, 5, 10],
    "range": pd.RangeIndex(3),
    "permuted range": [2, 0, 1],
    "floats": [0.5, 1.5, np.nan],
    "booleans and text": [True, False, "c"],
    "mixed": ["a", 5, 2.5],
    "dates": pd.date_range("2020-01-01", periods=3),
    "MultiIndex": pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]),
}
MODEL_CALLS = {
    "transform": lambda X, Y: PCA(2).fit(X).transform(Y),
    "partial_fit": lambda X, Y: PCA(2).partial_fit(X).partial_fit(Y).components_,
    "KernelPCA.transform": lambda X, Y: KernelPCA().fit(X).transform(Y),
    "scores": lambda X, Y: pcalib.scores(PCA(2).fit(X), Y),
    "outliers": lambda X, Y: pcalib.outliers(PCA(2).fit(X), Y)["t2"],
}
FUNCTION_CALLS = {
    "variance_along": lambda X, Y: pcalib.variance_along(X, Y.iloc[0]),
    "project": lambda X, Y: pcalib.project(X, Y.mean(), Y.iloc[:2]),
    "reconstruct": lambda X, Y: pcalib.reconstruct(np.eye(2), Y.mean(), X.iloc[:2]),
    "reconstruct scores": lambda X, Y: pcalib.reconstruct(Y, np.zeros(40), X.T),
    "whiten": lambda X, Y: pcalib.whiten(X, Y.var()),
    "adjusted_variances": lambda X, Y: pcalib.adjusted_variances(X, Y.iloc[:2]),
    "predict_entries": lambda X, Y: pcalib.predict_entries(X, Y.mean(), Y.iloc[:1] / 9),
    "deflate": lambda X, Y: pcalib.deflate(X.cov(), 1, Y.iloc[0]),
    "align": lambda X, Y: pcalib.align(Y.iloc[:2], X.iloc[2:4]),
    "principal_angles": lambda X, Y: pcalib.principal_angles(Y.iloc[:1], X.iloc[2:4]),
    "rbf_kernel": pcalib.rbf_kernel,
    "polynomial_kernel": pcalib.polynomial_kernel,
    "hedge": lambda X, Y: hedge(X.iloc[0], Y.iloc[1:2], [0]),
}


@pytest.fixture(params=LABELS)
def table(request):
    return pd.DataFrame(VALUES, columns=LABELS[request.param])


def test_tables_keep_the_column_labels(table):
    pca = PCA(2).fit(table)
    assert pcalib.loadings(pca).index.equals(table.columns)
    assert pcalib.cos2(pcalib.robust_pca(table, 2)).index.equals(table.columns)
    intervals = pcalib.bootstrap(table, 2, resamples=2).weight_intervals().loc["PC2"]
    assert intervals.index.equals(table.columns)
    assert_allclose(intervals["estimate"], pca.components_[1])


def test_variance_by_component_matches_a_series_by_label(table):
    combination = pd.Series([1, -2, 0.5], table.columns)
    actual = pcalib.variance_by_component(PCA().fit(table), combination.iloc[::-1]).sum()
    assert actual == pytest.approx(np.var(VALUES @ [1, -2, 0.5], ddof=1))


@pytest.mark.parametrize("call", MODEL_CALLS.values(), ids=MODEL_CALLS)
def test_model_rejects_reordered_columns(table, call):
    assert_allclose(call(table, table), call(VALUES, VALUES), atol=1e-12)
    with pytest.raises(ValueError, match="order"):
        call(table, table.iloc[:, ::-1])


@pytest.mark.parametrize("call", FUNCTION_CALLS.values(), ids=FUNCTION_CALLS)
def test_function_matches_reordered_columns(table, call):
    assert_allclose(call(table, table.iloc[:, [1, 2, 0]]), call(table, table), atol=1e-12)


@pytest.mark.parametrize("labels", [[2, 5, 11], [2, 5, 5]], ids=["unknown", "duplicate"])
def test_partly_matching_labels_are_rejected(labels):
    with pytest.raises(ValueError, match=r"direction must have the labels \[2, 5, 10\]"):
        pcalib.variance_along(pd.DataFrame(VALUES, columns=[2, 5, 10]), pd.Series(1, labels))


def test_inverse_transform_matches_scores_by_label(table):
    pca = PCA().fit(table)
    assert_allclose(pca.inverse_transform(pcalib.scores(pca, table).iloc[:, ::-1]), VALUES)


def test_refit_on_an_array_discards_the_labels(table):
    assert list(pcalib.weights(PCA().fit(table).fit(VALUES)).index) == ["x0", "x1", "x2"]
