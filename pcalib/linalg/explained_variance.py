"""The number of components that reaches an explained variance ratio."""

import numpy as np
from numpy.typing import ArrayLike

from pcalib._utils.parameters import check_interval
from pcalib._utils.rounding import VARIANCE_TOLERANCE
from pcalib._utils.validation import validate_vector


def components_for_share(variances: ArrayLike, share: float) -> int:
    """Return the smallest k whose cumulative explained variance ratio is at least `share`.

    Parameters
    ----------
    variances : array-like of shape (r,)
        The variances of all components, in descending order.
    share : float
        The explained variance ratio to reach, in (0, 1]. A shortfall within rounding error
        is ignored, so 0.7 + 0.1 reaches 0.8.

    Returns
    -------
    int
        The number of components, from 1 to r.

    Examples
    --------
    >>> from pcalib import components_for_share
    >>> components_for_share([7, 1, 1, 1], 0.8)
    2
    """
    check_interval("share", share, 0, 1, "(]")
    cumulative = np.cumsum(validate_vector(variances, name="variances"))
    return int(np.argmax(cumulative >= (share - VARIANCE_TOLERANCE) * cumulative[-1])) + 1
