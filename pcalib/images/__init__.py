"""Image compression by PCA, measured in bytes, with JPEG as the baseline.

An image is an array of values from 0 to 255: (height, width) if gray, (height, width, 3) if color.
It may have up to 16 million pixels.
"""

from pcalib.images.codec import compress, decompress
from pcalib.images.files import jpeg, read_photo
from pcalib.images.patches import dct_basis, from_patches, to_patches
from pcalib.images.pixels import psnr, quantize, stored_numbers, to_uint8

__all__ = [
    "compress",
    "dct_basis",
    "decompress",
    "from_patches",
    "jpeg",
    "psnr",
    "quantize",
    "read_photo",
    "stored_numbers",
    "to_patches",
    "to_uint8",
]
