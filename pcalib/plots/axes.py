"""Axes creation and axis labels, shared by all plots."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes


def get_or_create_axes(ax: Axes | None, figsize: tuple[float, float] | None = None) -> Axes:
    return plt.subplots(figsize=figsize, layout="constrained")[1] if ax is None else ax


def escape_mathtext(name: object) -> str:
    """Escape dollar signs, so that Matplotlib does not parse `name` as mathtext."""
    return str(name).replace("$", r"\$")


def format_column_labels(X: Any, d: int) -> list[str]:
    """Return the column names of a DataFrame, or x0, x1, ... as scikit-learn names them."""
    return [escape_mathtext(name) for name in getattr(X, "columns", [f"x{j}" for j in range(d)])]


def format_component_label(pca: Any, index: int) -> str:
    """Return a label such as "PC1 (73%)". Ratios below 1% or above 99% keep one decimal."""
    ratio = pca.explained_variance_ratio_[index]
    return f"PC{index + 1} ({ratio:.{0 if 0.01 <= ratio <= 0.99 else 1}%})"


def check_length(name: str, values: Any, expected: int) -> None:
    if len(values) != expected:
        raise ValueError(f"{name} must have {expected} entries, one per row, got {len(values)}.")
