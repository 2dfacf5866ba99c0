"""Grids of images."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pcalib.plots.axes import check_length, escape_mathtext, get_or_create_axes

MAX_IMAGES = 400
MAX_SIDE_INCHES = 9
TITLE_LINE_INCHES = 0.18


def image_grid(
    images: Any,
    titles: Any = None,
    *,
    shape: tuple[int, ...] | None = None,
    columns: int = 8,
    signed: bool = False,
    limits: tuple[float, float] | None = None,
    cmap: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw images of equal size in a grid, row by row.

    Parameters
    ----------
    images : array-like of shape (n, height, width), (n, height, width, 3) or (n, d)
        At most 400 images. Flattened images require `shape`.
    titles : array-like of shape (n,), optional
        Text above each image.
    shape : tuple of int, optional
        Shape of one image, such as ``(8, 8)``.
    columns : int, default 8
        Number of images per row.
    signed : bool, default False
        Scale each image separately and symmetrically, with blue for negative and red for positive
        values. Use this for components.
    limits : tuple of two floats, optional
        Range of the color scale that all images share. The default is 0 to 255 for uint8, and
        the range of the values for other dtypes.
    cmap : str, optional
        Matplotlib colormap. The default is "gray", or "RdBu_r" if `signed` is true.
    ax : matplotlib.axes.Axes, optional
        Axes to draw on. By default, a new figure is created.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from pcalib import datasets, plots
    >>> X, y = datasets.digits()
    >>> len(plots.image_grid(X[:4], y[:4], shape=(8, 8)).images)
    4
    """
    stack = _stack_images(images, shape)
    if titles is not None:
        check_length("titles", titles, len(stack))
    captions = [] if titles is None else [escape_mathtext(title) for title in titles]
    columns = min(columns, len(stack))
    row_count = math.ceil(len(stack) / columns)
    height = stack.shape[1] / stack.shape[2]  # the unit of length is one image's width
    natural_inches = max(stack.shape[2] / 60, 1)
    inches = min(MAX_SIDE_INCHES / columns, MAX_SIDE_INCHES / row_count / height, natural_inches)
    line_count = max((caption.count("\n") + 1 for caption in captions), default=0)
    cell_width, cell_height = 1.05, height + 0.05 + line_count * TITLE_LINE_INCHES / inches
    figsize = max(columns * cell_width * inches, 4), row_count * cell_height * inches + 0.4
    ax = get_or_create_axes(ax, figsize)
    low, high = limits or ((0, 255) if stack.dtype == np.uint8 else (stack.min(), stack.max()))
    for index, image in enumerate(stack.astype(float)):
        left, bottom = index % columns * cell_width, (index // columns + 1) * cell_height
        if signed:
            high = np.abs(image).max() or 1
            low = -high
        ax.imshow(
            np.clip((image - low) / ((high - low) or 1), 0, 1),
            cmap=cmap or ("RdBu_r" if signed else "gray"),
            vmin=0,
            vmax=1,
            extent=(left, left + 1, bottom, bottom - height),
        )
        if captions:
            ax.text(left + 0.5, bottom - height, captions[index], ha="center", va="bottom", size=9)
    ax.set(xlim=(0, columns * cell_width - 0.05), ylim=(row_count * cell_height, 0))
    ax.set_axis_off()
    return ax


def _stack_images(images: Any, shape: tuple[int, ...] | None) -> np.ndarray:
    if not 1 <= len(images) <= MAX_IMAGES:
        raise ValueError(f"images must hold 1 to {MAX_IMAGES} images, got {len(images)}.")
    stack = np.asarray(images) if shape is None else np.reshape(images, (len(images), *shape))
    if stack.ndim < 3 or stack.shape[3:] not in [(), (3,)]:
        raise ValueError(
            f"images must have shape (n, height, width) or (n, height, width, 3), got {stack.shape}"
            ". Put a single image in a list; for flattened images, pass shape=(height, width)."
        )
    return stack
