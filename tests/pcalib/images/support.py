"""Sample images."""

import pytest

from pcalib import datasets

GRAY = datasets.camera()[60:261, 150:345]  # neither side is a multiple of 8
COLOR = datasets.coffee()[:150, 170:333]
parametrize_image = pytest.mark.parametrize("image", [GRAY, COLOR], ids=["gray", "color"])
