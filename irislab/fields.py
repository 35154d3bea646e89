"""Small tools for float images, shared by the renderer and the iris matcher."""

import cv2
import numpy as np
from numpy.typing import NDArray

type Field = NDArray[np.float32]


def noise(rng: np.random.Generator, shape: tuple[int, ...], grain: float, grain_across: float = 0) -> Field:
    """Smooth noise of unit variance that wraps sideways. A grain is `grain` rows by `grain_across` columns."""
    rows, columns = max(2, round(shape[0] / grain)), max(2, round(shape[1] / (grain_across or grain)))
    coarse = rng.standard_normal((rows, columns), dtype=np.float32)
    stretch = np.array([[columns / shape[1], 0, 0], [0, rows / shape[0], 0]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    field = cv2.warpAffine(coarse, stretch, (shape[1], shape[0]), flags=flags, borderMode=cv2.BORDER_WRAP)
    return np.asarray(field / field.std(), np.float32)


def ramp(value: NDArray, start: float, end: float) -> NDArray:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    t = np.clip((value - float(start)) / float(end - start), 0, 1)
    return t * t * (3 - 2 * t)


def bell(value: NDArray, width: float) -> NDArray:
    return np.exp(-np.minimum(np.square(value / float(width)), 30))


def length(x: NDArray, y: NDArray) -> NDArray:
    """As np.hypot, which is several times slower."""
    return np.sqrt(x * x + y * y)


def mix(under: NDArray | float, over: NDArray | float, cover: NDArray | np.floating) -> NDArray:
    return under + (over - under) * cover


def sample(texture: NDArray, column: NDArray, row: NDArray, border: int = cv2.BORDER_REFLECT) -> Field:
    """Bilinear look-up at fractional positions."""
    column, row = column.astype(np.float32, copy=False), row.astype(np.float32, copy=False)
    return np.asarray(cv2.remap(texture, column, row, cv2.INTER_LINEAR, borderMode=border), np.float32)


def blur(image: NDArray, sigma: float) -> Field:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), max(sigma, 0.01)), np.float32)
