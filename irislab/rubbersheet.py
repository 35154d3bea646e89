"""Daugman's rubber sheet: the ring between two ellipses, laid flat."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irislab.ellipse import Ellipse


def unwrap(image: NDArray, pupil: Ellipse, iris: Ellipse, shape: tuple[int, int] = (64, 512)) -> NDArray:
    """Rows run from pupil to limbus, and columns clockwise from 3 o'clock. What lies outside the frame is 0."""
    angles = np.arange(shape[1]) * (2 * np.pi / shape[1])
    inner, outer = (outline.points(angles).astype(np.float32) for outline in (pupil, iris))
    across = (np.arange(shape[0], dtype=np.float32)[:, None] + 0.5) / shape[0]
    x, y = (inner[:, axis] + across * (outer - inner)[:, axis] for axis in (0, 1))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR)
