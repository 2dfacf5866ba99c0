import numpy as np
import pytest

from pcalib import plots


def test_image_grid_shares_scale_and_uses_row_major_order():
    ax = plots.image_grid([[0, 2], [4, 8], [1, 1]], "abc", shape=(1, 2), columns=2)
    assert [image.get_array().tolist()[0] for image in ax.images[:2]] == [[0, 0.25], [0.5, 1]]
    (left, _, low, _), second, third = (image.get_extent() for image in ax.images)
    assert second[0] > left == third[0] and third[2] > low == second[2]
    assert [text.get_text() for text in ax.texts] == ["a", "b", "c"]
    signed = plots.image_grid([[[-1, 0, 2]]], signed=True)
    assert signed.images[0].get_array().tolist() == [[0.25, 0.5, 1]]


def test_image_grid_rejects_flattened_images_without_shape():
    with pytest.raises(ValueError, match="shape="):
        plots.image_grid(np.eye(8))
