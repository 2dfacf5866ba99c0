"""The scree plot of explained variance ratios."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from sklearn.utils.validation import check_is_fitted

from pcalib.plots.axes import get_or_create_axes
from pcalib.plots.style import COLORS

MAX_BARS = 200  # each bar is a separate artist, so longer spectra are drawn as filled areas


def scree(
    pca: Any, *, keep: int | None = None, cumulative: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw each component's explained variance ratio as a bar, and the cumulative sum as a line.

    Parameters
    ----------
    pca : PCA or array-like of shape (k,)
        A fitted model, or the variances of all components.
    keep : int, optional
        Number of leading components to highlight. The other bars are gray.
    cumulative : bool, default True
        Draw the cumulative sum.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on. By default, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    References
    ----------
    Cattell, R. B. (1966). The scree test for the number of factors. Multivariate Behavioral
    Research, 1(2), 245-276.

    Examples
    --------
    >>> from pcalib import plots
    >>> ax = plots.scree([6, 3, 1], keep=2)
    >>> ax.lines[0].get_ydata().round(2)
    array([0.6, 0.9, 1. ])
    """
    if hasattr(pca, "fit"):
        check_is_fitted(pca)
        ratios = pca.explained_variance_ratio_
    else:
        variances = np.asarray(pca, dtype=float)
        if variances.ndim != 1 or not 0 < variances.sum() < np.inf:
            raise ValueError(
                "pca must be a fitted PCA, or a 1-D array of variances with a positive sum, got "
                f"shape {variances.shape} and sum {variances.sum():g}."
            )
        ratios = variances / variances.sum()
    numbers = np.arange(1, len(ratios) + 1)
    is_short = len(ratios) <= 40
    ax = get_or_create_axes(ax)
    is_kept = numbers <= (len(ratios) if keep is None else keep)
    if len(ratios) <= MAX_BARS:
        colors = np.where(is_kept, COLORS[0], "0.75").tolist()
        ax.bar(numbers, ratios, width=0.8 if is_short else 1, color=colors, label="each component")
    else:
        edges, heights = np.add.outer(numbers, [-0.5, 0.5]).ravel(), ratios.repeat(2)
        ax.fill_between(
            edges, heights, where=is_kept.repeat(2), fc=COLORS[0], label="each component"
        )
        ax.fill_between(edges, heights, where=~is_kept.repeat(2), fc="0.75")
        ax.set_ylim(bottom=0)
    if cumulative:
        ax.plot(
            numbers, ratios.cumsum(), "o-" if is_short else "-", c=COLORS[3], label="cumulative"
        )
        ax.set_ylim(0, 1.04)
        ax.legend(loc="center right")
    ax.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="Component", ylabel="Explained variance ratio", xlim=(0.4, len(ratios) + 0.6))
    ax.grid(axis="y", color="0.9")
    ax.set_axisbelow(True)
    return ax
