"""Widget: the direction that best separates two classes can have little variance."""

import numpy as np
import pandas as pd
from ipywidgets import IntSlider
from matplotlib.figure import Figure
from numpy.typing import NDArray

import pcalib
from pcacourse.widgets.explorer import Explorer
from pcacourse.widgets.geometry import make_unit_vector
from pcalib.plots import COLORS


def separating_line(X: pd.DataFrame, marked: NDArray[np.bool_], names: tuple[str, str]) -> Explorer:
    """Plot the (n, 2) `X` with a rotating line, and a histogram of each class's scores on it.

    `marked` is a boolean class mask. `names` label the False class and the True class.
    """
    centered = pcalib.center(X)
    directions = make_unit_vector(np.arange(181))
    scores = centered @ directions.T
    variance_ratios = scores.var(axis=0) / centered.var(axis=0).sum()
    separations = pcalib.separation(scores, marked)
    limit = 1.05 * np.abs(centered).max()
    bin_edges = np.linspace(-4, 4, 41)

    figure = Figure(figsize=(8.4, 3.8))
    scatter_ax, histogram_ax = figure.subplots(1, 2)
    class_masks, histograms = (~marked, marked), []
    for mask, name, color, marker in zip(class_masks, names, COLORS, "os", strict=False):
        scatter_ax.plot(*centered[mask].T, marker, color=color, markersize=2.5, label=name)
        histogram = histogram_ax.stairs(bin_edges[1:], bin_edges, fill=True, color=color, alpha=0.6)
        histograms.append(histogram)
    (line,) = scatter_ax.plot([], [], color="0.2", linewidth=1)
    scatter_ax.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    scatter_ax.set(xlabel=f"{X.columns[0]}, centered", ylabel=f"{X.columns[1]}, centered")
    scatter_ax.set_title("The classes are parallel bands")
    scatter_ax.legend(loc="lower right", markerscale=2)
    histogram_ax.set(xlim=(-4, 4), ylim=(0, 0.4), title="At most angles, the classes overlap")
    histogram_ax.set(
        xlabel="score on the line (standard deviations)", ylabel="fraction of the class"
    )
    for ax in (scatter_ax, histogram_ax):
        ax.locator_params(nbins=3)

    def update(angle: int) -> str:
        line.set_data(*np.outer(directions[angle], [-2 * limit, 2 * limit]))
        standardized = scores[:, angle] / scores[:, angle].std(ddof=1)
        for mask, histogram in zip(class_masks, histograms, strict=True):
            histogram.set_data(np.histogram(standardized[mask], bin_edges)[0] / mask.sum())
        is_optimal = separations[angle] > 0.99 * separations.max()
        return (
            f"This line explains {variance_ratios[angle]:.0%} of the variance. The class means are "
            f"{separations[angle]:.2f} standard deviations apart. "
            + ("No line does much better." if is_optimal else "Keep rotating.")
        )

    alt = "Two classes along a thin diagonal cloud, and overlapping histograms of their scores."
    return Explorer(figure, update, alt, angle=IntSlider(45, 0, 180, description="angle"))
