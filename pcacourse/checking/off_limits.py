"""Library calls that would do an exercise for the student."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OffLimits:
    """`patterns` match "module.function" where a function is defined, however it is imported."""

    description: str
    patterns: tuple[str, ...]


def _build_patterns(names: str, *packages: str) -> tuple[str, ...]:
    return tuple(f"{package}.*.{name}" for package in packages for name in names.split())


VARIANCE = OffLimits(
    "a ready-made variance or standard deviation",
    (
        *_build_patterns("var _var nanvar std _std nanstd", "numpy", "pandas"),
        *("statistics.*variance", "statistics.*stdev"),
    ),
)
COVARIANCE = OffLimits(
    "a ready-made covariance or correlation",
    (
        *_build_patterns("cov corr corrcoef pearsonr", "numpy", "pandas", "scipy"),
        *("sklearn.covariance.*", "statistics.covariance", "statistics.correlation"),
    ),
)
EIGEN = OffLimits(
    "a ready-made eigensolver",
    _build_patterns("eig eigh eigvals eigvalsh eigs eigsh", "numpy", "scipy"),
)
SVD = OffLimits(
    "a ready-made singular value decomposition",
    _build_patterns("svd svds svdvals randomized_svd", "numpy", "scipy", "sklearn"),
)
READY_MADE = OffLimits(
    "a finished implementation from `pcalib` or scikit-learn",
    ("pcalib.*", "sklearn.decomposition.*", "sklearn.preprocessing.*"),
)
