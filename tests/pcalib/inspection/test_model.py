import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import pcalib
from pcalib import PCA, KernelPCA

X = np.eye(3)
MODEL_FUNCTIONS = [
    pytest.param(function, arguments, id=function.__name__)
    for arguments, functions in [
        ((), [pcalib.weights, pcalib.loadings, pcalib.correlations, pcalib.contributions]),
        ((), [pcalib.cos2, pcalib.kaiser, pcalib.t2_limit, PCA.summary, PCA.get_feature_names_out]),
        ((X,), [pcalib.scores, pcalib.percentile_scores, pcalib.contributions, pcalib.cos2]),
        ((X,), [pcalib.hotelling_t2, pcalib.residual_distance, pcalib.residual_limit]),
        ((X,), [pcalib.outliers, PCA.transform, PCA.inverse_transform]),
        ((X[0],), [pcalib.variance_by_component]),
    ]
    for function in functions
]


@pytest.mark.parametrize(("function", "arguments"), MODEL_FUNCTIONS)
@pytest.mark.parametrize(
    ("pca", "message"),
    [(PCA(), "Call fit"), (PCA().partial_fit(X[:1]), "partial_fit")],
    ids=["unfitted", "one streamed row"],
)
def test_unfitted_model_raises_not_fitted_error(function, arguments, pca, message):
    with pytest.raises(NotFittedError, match=message):
        function(pca, *arguments)


def test_unfitted_kernel_pca_raises_not_fitted_error():
    with pytest.raises(NotFittedError):
        KernelPCA().transform(X)
