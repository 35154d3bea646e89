"""Which pixels between the two outlines are iris, and not lid, lash or glint."""

from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from irislab.ellipse import Ellipse
from irislab.fields import blur, ramp

SIDE = 192  # the iris is redrawn as a disc this wide, so that every size below holds for any camera
AXIS = (np.arange(SIDE, dtype=np.float32) + 0.5) / (SIDE / 2) - 1
X, Y = np.meshgrid(AXIS, AXIS)
# Each possible lid: a parabola's height at the middle, its tilt and its bend. Its cell in every 4th column.
_SHAPES = np.array(list(product(np.arange(-1.04, 0.1, 0.02), np.linspace(-0.3, 0.3, 9), (0.03, 0.1, 0.18, 0.27, 0.38))))
_LIDS = np.clip((_SHAPES @ AXIS[2::4] ** np.arange(3)[:, None] + 1) * SIDE / 2, 0, SIDE - 1).astype(int)
_LIDS = _LIDS * (SIDE // 4) + np.arange(SIDE // 4)


def iris_mask(image: NDArray[np.uint8], pupil: Ellipse, iris: Ellipse) -> NDArray[np.bool_]:
    """True where the image shows iris texture."""
    stretch = iris.shape / (SIDE / 2)
    to_image = np.c_[stretch, iris[:2] - stretch.sum(axis=1) * (SIDE - 1) / 2]
    x, y = (row[0] * np.arange(SIDE) + row[1] * np.arange(SIDE)[:, None] + row[2] for row in to_image)
    source = blur(image.astype(np.float32), max(0.5, 0.5 * float(stretch.max())))
    disc = cv2.warpAffine(source, to_image, (SIDE, SIDE), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    from_pupil, from_centre = np.sqrt(pupil.level(x, y)), np.hypot(X, Y)
    ring = (
        (from_pupil > 1) & (from_centre < 1) & (x > 0) & (y > 0) & (x < image.shape[1] - 1) & (y < image.shape[0] - 1)
    )
    if ring.sum() < 200:
        return np.zeros(image.shape, bool)

    inner = from_centre * (1 - 1 / np.maximum(from_pupil, 1))
    rho = np.clip(inner / (inner + 1 - np.minimum(from_centre, 1) + 1e-6), 0, 1)
    deviation = _deviation(np.log(disc + 20), rho, ring)
    core = ring & (rho > 0.06) & (rho < 0.92)
    visible = ring & _below_lid(deviation, core) & _below_lid(deviation[::-1], core[::-1])[::-1]

    # Lashes are thin and far darker than what is beside them. Glints are far lighter.
    lashes = (cv2.morphologyEx(deviation, cv2.MORPH_BLACKHAT, np.ones((3, 9), np.uint8)) > 3.5) & (deviation < -3)
    spoilt = (lashes | (deviation < -6)) & (rho > 0.08) | (deviation > 6) & (rho < 0.92) | (disc > 250)
    visible &= cv2.dilate(spoilt.astype(np.uint8), np.ones((3, 3), np.uint8)) == 0
    return cv2.warpAffine(visible.astype(np.uint8) * 255, to_image, image.shape[::-1]) > 127


def _deviation(light: NDArray, rho: NDArray, ring: NDArray) -> NDArray:
    """How far each pixel is from this iris's usual brightness, in deviations.

    That brightness depends on the distance from the pupil and on the lighting. It is learnt from the band that lids
    seldom reach, then from all that agrees with it.
    """
    knots = np.array([0, 0.06, 0.2, 0.45, 0.7, 0.88, 1])
    tents = [np.interp(rho, knots, row) for row in np.eye(len(knots))]
    basis = np.dstack([*tents, X, X * X, Y]).astype(np.float32)
    known, values = basis[::3, ::3][ring[::3, ::3]].astype(float), light[::3, ::3][ring[::3, ::3]]
    safe = (known[:, -1] > -0.15) & (known[:, -1] < 0.5)
    safe = safe if safe.sum() > 20 else np.ones_like(safe)
    middle = np.median(values[safe])
    residual = values - middle
    for among in (safe, safe, True):
        spread = max(1.48 * float(np.median(np.abs(residual[safe]))), 0.03)
        kept = among & (np.abs(residual) < 2.5 * spread)
        ridge = np.diag([0.1] * len(knots) + [2, 20, 20])
        terms = np.linalg.solve(known[kept].T @ known[kept] + ridge, known[kept].T @ (values[kept] - middle))
        residual = values - middle - known @ terms
    return ((light - middle - basis @ terms) / max(spread, 0.04)).astype(np.float32)


def _below_lid(deviation: NDArray, core: NDArray) -> NDArray[np.bool_]:
    """Everything under the parabola with the most unlikely pixels above it, and the clearest edge along it."""
    gain = (ramp(np.abs(deviation), 1.5, 3.5) - 0.4) * core
    step = np.clip(np.roll(deviation, 3, axis=0) - np.roll(deviation, -3, axis=0), -3, 3) * core
    gain, step, length = (part.reshape(SIDE, -1, 4).sum(axis=2, dtype=np.float32) for part in (gain, step, core))
    above, step, length = (part.ravel()[_LIDS].sum(axis=1) for part in (gain.cumsum(axis=0), step, length))
    best = (above + 6 * np.maximum(np.abs(step) - 1.1 * length, 0)).argmax()
    return np.polynomial.polynomial.polyval(X, _SHAPES[best]) + 0.02 < Y
