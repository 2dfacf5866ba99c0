import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.datasets import load_iris, load_wine
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from pcalib import PCA

IRIS = load_iris(as_frame=True).data


@estimator_checks.parametrize_with_checks([PCA(), PCA(1, standardize=True, whiten=True)])
def test_pca_passes_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_pca_passes_feature_name_checks(check):
    check("PCA", PCA())


@pytest.mark.parametrize("shape", [(60, 8), (8, 60)], ids=["tall", "wide"])
@pytest.mark.parametrize("k", [3, 0.8])
@pytest.mark.parametrize("whiten", [False, True])
def test_pca_matches_scikit_learn(shape, k, whiten):
    X = np.random.default_rng(0).normal(3, 2, size=shape)
    actual = PCA(k, whiten=whiten).fit(X)
    expected = decomposition.PCA(k, whiten=whiten, svd_solver="full").fit(X)
    for name in vars(expected):
        if name.endswith("_"):
            assert_allclose(getattr(actual, name), getattr(expected, name), rtol=1e-9, err_msg=name)
    scores = expected.transform(X)
    assert_allclose(actual.transform(X), scores, rtol=1e-9)
    assert_allclose(actual.inverse_transform(scores), expected.inverse_transform(scores), rtol=1e-9)


def test_pca_supports_grid_search_in_a_pipeline():
    pipeline = make_pipeline(PCA(standardize=True), LogisticRegression())
    search = GridSearchCV(pipeline, {"pca__n_components": [1, 0.9]}, cv=3)
    search.fit(*load_wine(return_X_y=True))
    assert search.best_params_ == {"pca__n_components": 0.9}
    assert search.best_score_ > 0.9


def test_pandas_output_keeps_the_index_and_labels_the_scores():
    scores = PCA(2).set_output(transform="pandas").fit_transform(IRIS[::7])
    assert list(scores.columns) == ["PC1", "PC2"]
    assert scores.index.equals(IRIS.index[::7])


def test_refit_on_an_array_removes_feature_names():
    pca = PCA().fit(IRIS)
    assert list(pca.feature_names_in_) == list(IRIS.columns)
    assert not hasattr(pca.fit(IRIS.to_numpy()), "feature_names_in_")


def test_unpickled_stream_accepts_more_rows():
    resumed = pickle.loads(pickle.dumps(PCA(2).partial_fit(IRIS[:70]))).partial_fit(IRIS[70:])
    assert_allclose(resumed.transform(IRIS), PCA(2).fit_transform(IRIS), atol=1e-12)


@pytest.mark.parametrize("solver", ["covariance", "gram", "krylov", "svd"])
def test_fit_does_not_modify_its_input(solver):
    X = IRIS.to_numpy(copy=True)
    PCA(2, standardize=True, whiten=True, solver=solver).fit_transform(X)
    assert_array_equal(X, IRIS)


def test_html_repr_shows_the_variance_ratios():
    html = PCA(2, standardize=True).fit(IRIS)._repr_mimebundle_()["text/html"]
    assert all(text in html for text in ["150 samples", "4 standardized", "73.0%", "95.8%"])
    assert "PCA" in PCA(2)._repr_html_()
    assert "PCA" in PCA(2).partial_fit(IRIS[:1])._repr_html_()


def test_unfitted_model_has_no_fitted_attributes():
    with pytest.raises(NotFittedError, match="Call fit"):
        PCA().transform(IRIS)
    assert not hasattr(PCA(), "components_")


@pytest.mark.slow
def test_import_does_not_load_optional_dependencies():
    code = "import sys, pcalib; print({'matplotlib', 'pyspark', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
