"""Widget: a manual varimax rotation of two components."""

import numpy as np
import pandas as pd
from ipywidgets import IntSlider
from matplotlib.figure import Figure

from pcacourse.widgets.explorer import Explorer
from pcalib.plots import COLORS
from pcalib.rotation import simplicity, turned


def turning_axes(loadings: pd.DataFrame) -> Explorer:
    """Plot the (d, 2) `loadings` on a rotating pair of axes, with the varimax criterion.

    The features must be standardized, and their names short enough for tick labels.
    """
    points, positions = loadings.to_numpy(), np.arange(len(loadings))
    max_criterion = max(simplicity(turned(points, angle)) for angle in range(90))

    figure = Figure(figsize=(8.4, 3.6))
    scatter_ax, bar_ax = figure.subplots(1, 2, width_ratios=(1, 1.4))
    scatter_ax.plot(*points.T, "o", color="0.25", markersize=4)
    scatter_ax.set(xlim=(-1, 1), ylim=(-1, 1), xticks=(-1, 0, 1), yticks=(-1, 0, 1), aspect="equal")
    scatter_ax.set(xlabel="loading on PC1", ylabel="loading on PC2")
    scatter_ax.set_title("The features do not move")
    lines = [scatter_ax.plot([], [], color=color)[0] for color in COLORS[:2]]
    bar_groups = [
        bar_ax.bar(positions + offset, 0, 0.4, color=color, label=name)
        for offset, color, name in zip((-0.2, 0.2), COLORS, ("axis 1", "axis 2"), strict=False)
    ]
    bar_ax.set_xticks(positions, loadings.index)
    bar_ax.set(ylim=(-1, 1), yticks=(-1, 0, 1), xlabel="feature", ylabel="loading")
    bar_ax.set_title("Their loadings depend on the axes")
    bar_ax.legend(loc="lower right")

    def update(angle: int) -> str:
        rotated, directions = turned(points, angle), turned(np.eye(2), angle).T
        for line, direction in zip(lines, directions, strict=True):
            line.set_data(*np.outer(direction, [-2, 2]))
        for bars, column in zip(bar_groups, rotated.T, strict=True):
            for bar, loading in zip(bars, column, strict=True):
                bar.set_height(loading)
        first, second = np.sum(rotated**2, axis=0)
        criterion = simplicity(rotated)
        is_optimal = criterion > 0.99 * max_criterion
        return (
            f"Sums of squares: {first:.2f} and {second:.2f}, total {first + second:.2f}. "
            f"Varimax criterion: {criterion:.3f}. "
            + ("This is near the maximum." if is_optimal else "Try another angle.")
        )

    alt = "Features in the plane of two components, and bars that show most loading on both axes."
    return Explorer(figure, update, alt, angle=IntSlider(0, 0, 90, description="angle"))
