"""Validation and quantization of pixels, and compression metrics."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pcalib._utils.parameters import check_interval

Pixels = NDArray[np.uint8]
MAX_PIXELS = 16_000_000


def psnr(original: ArrayLike, restored: ArrayLike) -> float:
    """Return the peak signal-to-noise ratio, for a peak value of 255.

    Parameters
    ----------
    original, restored : array-like
        Two images of equal shape.

    Returns
    -------
    float
        ``10 * log10(255**2 / mean_squared_error)``, in decibels. Infinite for equal images.

    Examples
    --------
    >>> from pcalib import images
    >>> round(images.psnr([[10, 20]], [[11, 19]]), 2)
    48.13
    """
    if np.shape(original) != np.shape(restored):
        raise ValueError(
            f"original and restored differ in shape: {np.shape(original)} and {np.shape(restored)}."
        )
    error = np.subtract(original, restored, dtype=np.float64)  # uint8 would wrap around
    mse = np.vdot(error, error) / error.size
    return float(10 * np.log10(255**2 / mse)) if mse else np.inf


def stored_numbers(n: int, d: int, k: int) -> int:
    """Count the values in a rank-k PCA representation: scores, components and mean.

    Parameters
    ----------
    n, d : int
        Shape of the data matrix.
    k : int
        Number of components.

    Returns
    -------
    int
        ``n * k + k * d + d``.

    Examples
    --------
    >>> from pcalib import images
    >>> images.stored_numbers(1000, 64, 10)
    10704
    """
    return n * k + k * d + d


def quantize(values: ArrayLike, step: float) -> NDArray[np.int64]:
    """Round values to the nearest integer number of steps.

    Parameters
    ----------
    values : array-like
        Values of any shape.
    step : float
        Positive quantization step.

    Returns
    -------
    ndarray of the shape of `values`
        Step counts, in int64. Multiply by `step` to approximate `values`.

    Examples
    --------
    >>> from pcalib import images
    >>> images.quantize([-13, 4.9, 5.1], 10)
    array([-1,  0,  1])
    """
    check_interval("step", step, 0, np.inf)
    return np.rint(np.divide(values, step, dtype=np.float64)).astype(np.int64)


def to_uint8(values: ArrayLike) -> Pixels:
    """Round values and clip them to the range 0 to 255, where ``astype`` would overflow.

    Parameters
    ----------
    values : array-like
        Values of any shape.

    Returns
    -------
    ndarray of the shape of `values`
        Pixel values, in uint8.

    Examples
    --------
    >>> from pcalib import images
    >>> images.to_uint8([-3, 1.6, 256])
    array([  0,   2, 255], dtype=uint8)
    """
    copy = np.array(values, dtype=np.float64)
    return np.rint(copy.clip(0, 255, out=copy), out=copy).astype(np.uint8)


def validate_image(image: ArrayLike) -> np.ndarray:
    """Return `image` as an array, after checking its shape and pixel count."""
    array = np.asarray(image)
    if array.ndim < 2 or array.shape[2:] not in [(), (3,)] or array.size == 0:
        raise ValueError(
            f"image must have shape (height, width) or (height, width, 3), got {array.shape}. "
            "Load a file with read_photo(path)."
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise ValueError(
            f"image of shape {array.shape} exceeds {MAX_PIXELS:,} pixels: downscale it."
        )
    return array


def validate_pixels(image: ArrayLike) -> Pixels:
    """Return `image` in uint8, after checking that its scale is 0 to 255."""
    array = validate_image(image)
    low, high = array.min(), array.max()
    if not 0 <= low <= high <= 255 or (array.dtype.kind == "f" and 0 < high <= 1):
        raise ValueError(
            f"image must be on a scale of 0 to 255, got values from {low:g} to {high:g}. "
            "Multiply a 0-to-1 image by 255; clip a reconstruction with to_uint8."
        )
    return array if array.dtype == np.uint8 else to_uint8(array)
