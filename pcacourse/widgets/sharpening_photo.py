"""Widget: the quality and storage of a photograph reconstructed from k patch components."""

import numpy as np
from ipywidgets import IntSlider
from matplotlib.figure import Figure
from numpy.typing import NDArray

import pcalib
from pcacourse.widgets.explorer import Explorer
from pcalib import images

TARGET_PSNR = 30  # dB
MAX_COMPONENTS = 32
CROP = np.s_[96:224, 176:304]


def sharpening_photo(photo: NDArray[np.uint8]) -> Explorer:
    """Show a crop of the grayscale `photo` reconstructed from k components, and RMSE by patch."""
    patches = images.to_patches(photo)
    pca = pcalib.PCA(MAX_COMPONENTS).fit(patches)
    scores = pca.transform(patches)

    def reconstruct_patches(k: int) -> NDArray[np.uint8]:
        return images.to_uint8(scores[:, :k] @ pca.components_[:k] + pca.mean_)

    figure = Figure(figsize=(7, 3.2))
    crop_ax, error_ax = figure.subplots(1, 2, subplot_kw={"xticks": [], "yticks": []})
    crop_image = crop_ax.imshow(photo[CROP], cmap="gray", vmin=0, vmax=255, interpolation="nearest")
    grid_shape = (len(photo) // 8, -1)
    zeros = np.zeros(len(patches)).reshape(grid_shape)
    error_image = error_ax.imshow(zeros, cmap="gray_r", vmin=0, vmax=40)
    figure.colorbar(error_image, label="root mean squared error")
    crop_ax.set_title("The reconstruction, enlarged")
    error_ax.set_title("The error of each patch")

    def update(k: int) -> str:
        reconstruction = reconstruct_patches(k)
        crop_image.set_data(images.from_patches(reconstruction, photo.shape)[CROP])
        patch_errors = np.sqrt(np.mean((patches - reconstruction) ** 2, axis=1))
        error_image.set_data(patch_errors.reshape(grid_shape))
        psnr = images.psnr(patches, reconstruction)
        if psnr < TARGET_PSNR:
            feedback = "Add components."
        elif images.psnr(patches, reconstruct_patches(k - 1)) < TARGET_PSNR:
            feedback = f"This is the smallest k that reaches {TARGET_PSNR} dB."
        else:
            feedback = "Fewer components are enough."
        storage_ratio = images.stored_numbers(len(patches), patches.shape[1], k) / photo.size
        return f"{psnr:.2f} dB from {storage_ratio:.1%} as many numbers as pixels. {feedback}"

    alt = "A close-up of the reconstructed photograph, and a map of its error, largest at edges."
    return Explorer(figure, update, alt, k=IntSlider(3, 1, MAX_COMPONENTS, description="k"))
