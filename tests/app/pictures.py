"""Reading the pictures that commands write."""

import numpy as np
from PIL import Image

BACKGROUND = (41, 46, 56, 255)


def read(path):
    with Image.open(path) as image:
        assert (image.format, image.mode) == ("PNG", "RGBA")
        return np.asarray(image)


def covered(pixels):
    """Where something other than the default background shows."""
    return (pixels != BACKGROUND).any(axis=2)


def color_count(pixels):
    return len(np.unique(pixels.reshape(-1, pixels.shape[2]), axis=0))
