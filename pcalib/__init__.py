"""Principal component analysis: estimators, diagnostics, and each step as a plain function.

``X`` is an array or a DataFrame of shape (n, d), with one sample per row. Components are unit
rows of shape (k, d), in descending order of variance, and variances divide by n - 1. All
arithmetic and all results are float64. No function modifies its arguments, and each one that
draws random numbers takes ``seed=0``, so results are reproducible.

Tables keep the labels of a DataFrame. A fitted model rejects columns with other labels or in
another order, and the plain functions match columns by label. Rows are matched by position.
"""

from pcalib.held_out import predict_entries
from pcalib.inspection.discriminant import separation
from pcalib.inspection.neighbors import neighbors_kept
from pcalib.inspection.resampling import bootstrap, stability
from pcalib.inspection.tables import (
    contributions,
    correlations,
    cos2,
    loadings,
    percentile_scores,
    scores,
    variance_by_component,
    weights,
)
from pcalib.io.table import read_table
from pcalib.kernel_pca import KernelPCA
from pcalib.linalg.alignment import align, principal_angles
from pcalib.linalg.approximation import low_rank, randomized_svd
from pcalib.linalg.eigenpairs import deflate, power_iteration, top_eigenpairs
from pcalib.linalg.explained_variance import components_for_share
from pcalib.linalg.kernels import center_kernel, polynomial_kernel, rbf_kernel
from pcalib.linalg.projection import adjusted_variances, project, reconstruct, whiten
from pcalib.linalg.signs import fix_signs
from pcalib.linalg.statistics import center, correlation, covariance, standardize, variance_along
from pcalib.pca import PCA
from pcalib.robust.distances import (
    hotelling_t2,
    outliers,
    residual_distance,
    residual_limit,
    t2_limit,
)
from pcalib.robust.estimation import robust_pca, winsorize
from pcalib.robust.imputation import complete
from pcalib.rotation import varimax
from pcalib.selection.noise import gavish_donoho, parallel_analysis
from pcalib.selection.rules import elbow, kaiser, reconstruction_errors

__all__ = [
    "KernelPCA",
    "PCA",
    "adjusted_variances",
    "align",
    "bootstrap",
    "center",
    "center_kernel",
    "complete",
    "components_for_share",
    "contributions",
    "correlation",
    "correlations",
    "cos2",
    "covariance",
    "deflate",
    "elbow",
    "fix_signs",
    "gavish_donoho",
    "hotelling_t2",
    "kaiser",
    "loadings",
    "low_rank",
    "neighbors_kept",
    "outliers",
    "parallel_analysis",
    "percentile_scores",
    "polynomial_kernel",
    "power_iteration",
    "predict_entries",
    "principal_angles",
    "project",
    "randomized_svd",
    "rbf_kernel",
    "read_table",
    "reconstruct",
    "reconstruction_errors",
    "residual_distance",
    "residual_limit",
    "robust_pca",
    "scores",
    "separation",
    "stability",
    "standardize",
    "t2_limit",
    "top_eigenpairs",
    "variance_along",
    "variance_by_component",
    "varimax",
    "weights",
    "whiten",
    "winsorize",
]
