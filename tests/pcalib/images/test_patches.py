import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.fft import dctn

from pcalib import images
from tests.pcalib.images.support import GRAY, parametrize_image


@parametrize_image
def test_to_patches_is_row_major_and_inverted_by_from_patches(image):
    patches = images.to_patches(image)
    assert_array_equal(patches[1], image[:8, 8:16].ravel())
    assert_array_equal(images.from_patches(patches, image.shape), image)


def test_dct_basis_matches_scipy_in_frequency_order():
    basis, patch = images.dct_basis(), GRAY[40:48, 80:88].astype(float)
    expected = dctn(patch, norm="ortho")
    assert_allclose(basis @ basis.T, np.eye(64), atol=1e-14)
    assert_allclose(np.sort(basis @ patch.ravel()), np.sort(expected.ravel()), atol=1e-10)
    assert_allclose(basis[:3] @ patch.ravel(), expected[[0, 0, 1], [0, 1, 0]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        pytest.param(
            lambda: images.to_patches(np.zeros((8, 8, 4))), "read_photo", id="four channels"
        ),
        pytest.param(
            lambda: images.to_patches(np.broadcast_to(0, (5000, 5000))),
            "downscale",
            id="too many pixels",
        ),
        pytest.param(
            lambda: images.from_patches(np.zeros((3, 64)), (16, 16)),
            "do not tile",
            id="wrong patch count",
        ),
    ],
)
def test_patch_functions_reject_invalid_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
