"""The figures of a `Study`, with limits that keep them legible for a table of any shape."""

import math
from collections.abc import Callable
from functools import wraps

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import pcalib
from pcacourse._utils.figures import can_display_images, display_current_figure
from pcalib import plots
from pcalib.plots.axes import escape_mathtext
from pcalib.selection.noise import ParallelAnalysis

MAX_HISTOGRAMS, MAX_FEATURES, MAX_COMPONENTS, MAX_SCREE_POINTS = 12, 15, 6, 30


def _skip_without_display[**P](plot: Callable[P, None]) -> Callable[P, None]:
    @wraps(plot)
    def plot_if_visible(*args: P.args, **kwargs: P.kwargs) -> None:
        if can_display_images():
            plot(*args, **kwargs)

    return plot_if_visible


def _truncate_label(name: object) -> str:
    text = str(name)
    return text if len(text) <= 24 else f"{text[:14]}…{text[-9:]}"


def _format_label(name: object) -> str:
    return escape_mathtext(_truncate_label(name))


@_skip_without_display
def plot_histograms(X: pd.DataFrame) -> None:
    """Display histograms of the `MAX_HISTOGRAMS` most skewed columns of `X`."""
    Z = pd.DataFrame(pcalib.standardize(X), columns=X.columns)
    skewness = (Z**3).mean().abs().nlargest(MAX_HISTOGRAMS)
    names = X.columns[X.columns.isin(skewness.index)]
    column_count = min(len(names), 4)
    row_count = math.ceil(len(names) / column_count)
    figure = plt.figure(figsize=(9, 0.5 + 1.7 * row_count))
    for index, name in enumerate(names):
        ax = figure.add_subplot(row_count, column_count, index + 1)
        counts, edges = np.histogram(Z[name], 20)  # In raw units, rounding can merge the edges.
        ax.stairs(counts, X[name].mean() + edges * X[name].std(), fill=True)
        ax.set(xlabel=_format_label(name), ylabel="" if index % column_count else "rows")
        ax.locator_params(nbins=3)
    suffix = f" ({len(names)} of {X.shape[1]:,} shown)" if len(names) < X.shape[1] else ""
    figure.suptitle(f"The most skewed column is {_format_label(skewness.index[0])}{suffix}")
    display_current_figure(
        "A histogram of each prepared column, to show skew, clusters and outliers."
    )


@_skip_without_display
def plot_scree(analysis: ParallelAnalysis) -> None:
    """Display the component variances with the noise thresholds of a parallel analysis."""
    variances = analysis.variances[:MAX_SCREE_POINTS]
    thresholds = analysis.thresholds[:MAX_SCREE_POINTS]
    component_numbers = np.arange(1, len(variances) + 1)
    ax = plt.subplots(figsize=(6.4, 3))[1]
    ax.plot(component_numbers, variances, "o-", label="this table")
    ax.plot(component_numbers, thresholds, "--", color="0.3", label="noise, 95th percentile")
    ax.set(xlabel="component", ylabel="explained variance")
    ax.set_ylim(0, 1.08 * max(variances[0], thresholds[0]))
    ax.locator_params("x", integer=True)
    ax.legend()
    prefixes = {0: "PC1 is not above", 1: "Only PC1 is above"}
    ax.set_title(prefixes.get(analysis.k, f"PC1 to PC{analysis.k} are above") + " noise")
    display_current_figure(
        "The variance of each component beside the variance that noise of this shape reaches."
    )


@_skip_without_display
def plot_components(pca: pcalib.PCA, X: pd.DataFrame, k: int, groups: pd.Series | None) -> None:
    """Display feature correlations with the first `k` components, and the scores by `groups`."""
    correlations = pcalib.correlations(pca).iloc[:, : min(k, MAX_COMPONENTS)]
    # Select features by their best rank in any component, so that each component is represented.
    best_ranks = correlations.abs().rank(ascending=False).min(axis=1)
    top_features = best_ranks.nsmallest(MAX_FEATURES).index
    figure, (heatmap_ax, score_ax) = plt.subplots(1, 2, figsize=(10, 4), width_ratios=[2, 3])
    selected = correlations[correlations.index.isin(top_features)].rename(_truncate_label)
    plots.heatmap(selected, label="correlation", limit=1, ax=heatmap_ax)
    heatmap_ax.set_title(f"{len(top_features)} of {len(correlations):,} columns")
    labels = None if groups is None else groups.map(_truncate_label, na_action="ignore")
    plots.scores(pca, X, labels, ellipses=False, ax=score_ax)
    suffix = "" if groups is None else f", by {_format_label(groups.name)}"
    score_ax.set_title(f"Scores{suffix}")
    top_feature = _format_label(correlations["PC1"].abs().idxmax())
    variance_ratio = pca.explained_variance_ratio_[0]
    figure.suptitle(f"PC1 explains {variance_ratio:.0%}, and correlates most with {top_feature}")
    display_current_figure(
        "Correlations of the columns with the kept components, and the rows on PC1 and PC2."
    )


@_skip_without_display
def plot_stability(observed: pd.Series, shuffled: pd.Series) -> None:
    """Display each component's mean cosine with its refits, for observed and shuffled data."""
    component_numbers = np.arange(1, len(observed) + 1)
    ax = plt.subplots(figsize=(6.4, 2.8))[1]
    ax.bar(component_numbers - 0.2, observed, 0.4, label="this table")
    ax.bar(component_numbers + 0.2, shuffled, 0.4, color="0.7", label="columns shuffled")
    ax.set(xlabel="component", ylabel="mean cosine with a refit")
    ax.set(ylim=(0, 1.03), xticks=component_numbers)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    stable_count = (observed >= 0.95).sum()
    ax.set_title(f"{stable_count} of {len(observed)} components have a mean cosine of 0.95 or more")
    display_current_figure(
        "Each component's mean cosine with refits on half of the rows, and the shuffled baseline."
    )
