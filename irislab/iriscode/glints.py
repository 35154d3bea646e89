"""Painting over the lamps' reflections, whose edges are the strongest in the image."""

import cv2
import numpy as np
from numpy.typing import NDArray


def without_glints(image: NDArray, diameter: int) -> NDArray[np.uint8]:
    """Replace small spots that are far brighter than their surroundings with those surroundings."""
    surroundings = cv2.morphologyEx(image, cv2.MORPH_OPEN, np.ones((diameter | 1,) * 2, np.uint8))
    spots = cv2.subtract(image, surroundings) > (int(image.max()) - surroundings.astype(np.int16)) * 0.6 + 10
    halo = cv2.dilate(spots.astype(np.uint8), np.ones((diameter // 3 | 1,) * 2, np.uint8))
    return np.where(halo, surroundings, image)
