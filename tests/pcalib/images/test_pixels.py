import numpy as np
import pytest

from pcalib import images
from tests.pcalib.images.support import GRAY


def test_psnr_does_not_overflow_uint8():
    black = np.zeros((4, 4), np.uint8)
    assert images.psnr(black, black + 255) == 0
    assert images.psnr(black, black + 1) == pytest.approx(48.1308, abs=1e-4)
    assert images.psnr(black, black) == np.inf


def test_stored_numbers_counts_scores_components_and_mean():
    assert images.stored_numbers(1797, 64, 20) == 37_284


def test_quantize_rounds_to_nearest_step():
    assert images.quantize([-13, 4.9, 5.1], 10).tolist() == [-1, 0, 1]


def test_to_uint8_rounds_and_clips():
    assert images.to_uint8([-3, 1.6, 256]).tolist() == [0, 2, 255]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        pytest.param(lambda: images.psnr(GRAY, GRAY[:1]), "differ in shape", id="psnr"),
        pytest.param(lambda: images.quantize([1], 0), r"step must be in \(0, inf\)", id="quantize"),
    ],
)
def test_pixel_functions_reject_invalid_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
