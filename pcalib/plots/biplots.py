"""Score plots, biplots and correlation circles, in the plane of two components."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from sklearn.utils.validation import check_is_fitted

from pcalib._utils.parameters import check_integer
from pcalib.inspection.tables import correlations, loadings
from pcalib.plots.axes import format_component_label, get_or_create_axes
from pcalib.plots.scatter import arrows, cloud
from pcalib.plots.style import COLORS


def scores(
    pca: Any,
    X: Any,
    groups: Any = None,
    *,
    pcs: tuple[int, int] = (1, 2),
    names: Any = None,
    ellipses: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a scatter plot of the scores on two components.

    Parameters
    ----------
    pca : PCA
        A fitted model.
    X : array-like of shape (n, d)
        Samples to project.
    groups : array-like of shape (n,), optional
        Group label of each sample, which sets its color and marker. At most 70 distinct values.
    pcs : tuple of two ints, default (1, 2)
        Components on the horizontal and vertical axes, counted from 1.
    names : array-like of shape (n,), optional
        Text label of each sample, for at most 1,000 samples. Labels are positioned when the figure
        is drawn. A label with no free position is hidden: enlarge the figure to show more.
    ellipses : bool, default True
        Draw a 95% normal ellipse for each of the `groups`.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on. By default, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcalib import PCA, datasets, plots
    >>> X = datasets.us_arrests()
    >>> pca = PCA(standardize=True).fit(X)
    >>> plots.scores(pca, X, pcs=(1, 3)).get_ylabel()
    'PC3 (9%)'
    """
    indices = _get_component_indices(pca, pcs)
    points = np.asarray(pca.transform(X))[:, indices]
    ax = cloud(points, groups, names=names, ellipses=ellipses and groups is not None, ax=ax)
    return _label_axes(ax, pca, indices)


def biplot(
    pca: Any,
    X: Any,
    groups: Any = None,
    *,
    pcs: tuple[int, int] = (1, 2),
    names: Any = None,
    top: int = 15,
    ax: Axes | None = None,
) -> Axes:
    """Draw the scores as points and the loadings as arrows.

    All arrows are multiplied by one scale factor, which is printed in the corner.

    Parameters
    ----------
    pca : PCA
        A fitted model.
    X : array-like of shape (n, d)
        Samples to project.
    groups : array-like of shape (n,), optional
        Group label of each sample, which sets its color and marker. At most 70 distinct values.
    pcs : tuple of two ints, default (1, 2)
        Components on the horizontal and vertical axes, counted from 1.
    names : array-like of shape (n,), optional
        Text label of each sample, for at most 1,000 samples. Labels are positioned when the figure
        is drawn. A label with no free position is hidden: enlarge the figure to show more.
    top : int, default 15
        Maximum number of features to draw. Those with the longest arrows are selected.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on. By default, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    References
    ----------
    Gabriel, K. R. (1971). The biplot graphic display of matrices with application to principal
    component analysis. Biometrika, 58(3), 453-467.

    Examples
    --------
    >>> from pcalib import PCA, datasets, plots
    >>> X = datasets.us_arrests()
    >>> pca = PCA(standardize=True).fit(X)
    >>> plots.biplot(pca, X, names=X.index).get_xlabel()
    'PC1 (62%)'
    """
    indices = _get_component_indices(pca, pcs)
    ax = get_or_create_axes(ax, (7, 5.5))
    scores(pca, X, groups, pcs=pcs, names=names, ellipses=False, ax=ax)
    tips, note = _select_longest(loadings(pca).iloc[:, indices], top)
    radius = np.quantile(np.hypot(*np.asarray(pca.transform(X))[:, indices].T), 0.9)
    max_length = np.hypot(*tips.iloc[0])
    scale = float(f"{radius / max_length:.2g}") if radius and max_length else 1.0
    arrows(scale * tips, tips.index, color=COLORS[3] if groups is None else "black", ax=ax)
    return _add_footnote(ax, f"arrows: loadings × {scale:g}", note)


def correlation_circle(
    pca: Any, *, pcs: tuple[int, int] = (1, 2), top: int = 15, ax: Axes | None = None
) -> Axes:
    """Draw each feature's correlations with two components as an arrow in the unit circle.

    An arrow reaches the circle if the two components explain all of that feature's variance.

    Parameters
    ----------
    pca : PCA
        A fitted model.
    pcs : tuple of two ints, default (1, 2)
        Components on the horizontal and vertical axes, counted from 1.
    top : int, default 15
        Maximum number of features to draw. Those with the longest arrows are selected.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on. By default, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcalib import PCA, datasets, plots
    >>> X = datasets.us_arrests()
    >>> pca = PCA(standardize=True).fit(X)
    >>> plots.correlation_circle(pca).get_ylabel()
    'PC2 (25%)'
    """
    indices = _get_component_indices(pca, pcs)
    tips, note = _select_longest(correlations(pca).iloc[:, indices], top)
    ax = get_or_create_axes(ax, (5.5, 5.5))
    ax.add_patch(Circle((0, 0), 1, fill=False, color="0.6"))
    ticks = [-1, -0.5, 0, 0.5, 1]
    ax.set(aspect="equal", xticks=ticks, yticks=ticks, xlim=(-1.35, 1.35), ylim=(-1.35, 1.35))
    arrows(tips, tips.index, color=COLORS[0], ax=ax)
    return _add_footnote(_label_axes(ax, pca, indices), note)


def _get_component_indices(pca: Any, pcs: tuple[int, int]) -> list[int]:
    check_is_fitted(pca)
    k = len(pca.components_)
    if len(pcs) != 2 or not all(1 <= pc <= k for pc in pcs):
        raise ValueError(
            f"pcs must be two component numbers from 1 to {k}, got {pcs}. "
            "For later components, fit again with a larger n_components."
        )
    return [pc - 1 for pc in pcs]


def _select_longest(tips: pd.DataFrame, top: int) -> tuple[pd.DataFrame, str]:
    """Return the `top` longest rows, longest first, and a note if any row is omitted."""
    check_integer("top", top)
    order = np.argsort(-np.hypot(*tips.to_numpy().T), kind="stable")[:top]
    return tips.iloc[order], f"longest {top} of {len(tips):,} features" if len(tips) > top else ""


def _label_axes(ax: Axes, pca: Any, indices: list[int]) -> Axes:
    ax.axhline(0, color="0.85", linewidth=0.8, zorder=0.5)
    ax.axvline(0, color="0.85", linewidth=0.8, zorder=0.5)
    ax.set(
        xlabel=format_component_label(pca, indices[0]),
        ylabel=format_component_label(pca, indices[1]),
    )
    return ax


def _add_footnote(ax: Axes, *notes: str) -> Axes:
    text = "; ".join(filter(None, notes))
    ax.text(0.01, 0.01, text, transform=ax.transAxes, fontsize=8, color="0.35", va="bottom")
    return ax
