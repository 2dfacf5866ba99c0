"""Plots for PCA. Each function draws on `ax`, or on a new figure, and returns the axes."""

from pcalib.plots.biplots import biplot, correlation_circle, scores
from pcalib.plots.heatmaps import heatmap, loadings_heatmap
from pcalib.plots.image_grids import image_grid
from pcalib.plots.scatter import arrows, cloud, scatter_matrix
from pcalib.plots.scree_plots import scree
from pcalib.plots.style import COLORS, use_style

__all__ = [
    "COLORS",
    "arrows",
    "biplot",
    "cloud",
    "correlation_circle",
    "heatmap",
    "image_grid",
    "loadings_heatmap",
    "scatter_matrix",
    "scores",
    "scree",
    "use_style",
]
