"""Finding the iris's outer edge, given the pupil."""

from itertools import product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from irislab.ellipse import Ellipse
from irislab.fields import ramp
from irislab.iriscode.edges import adjust, peaks, rays

AROUND = np.arange(360) * (2 * np.pi / 360)
STEP = 0.01  # in the logarithm of the radius, so that an iris of any size is searched alike
RATIOS = (1.25, 6.0)  # of the iris's radius to the pupil's
RADII = (35, 330)  # pixels
UNSEEN = 0.12  # the evidence granted where the frame's edge cuts the iris off
# Lids hide the top, and often the bottom. Angles run clockwise, so a positive sine is below the centre.
TRUST = ramp(np.sin(AROUND), -0.65, -0.3) * (1 - 0.8 * ramp(np.sin(AROUND), 0.65, 0.9))


def find_limbus(image: NDArray[np.uint8], pupil: Ellipse) -> tuple[Ellipse, float]:
    """The outline, and how clear an edge it follows, from 0 to 1."""
    grey = np.log(image.astype(np.float32) + 40)
    iris, clarity = _search(grey, pupil)
    factors = np.exp(np.arange(-20, 21) * STEP)
    for leeway in (0.06, 0.04):
        rise = _rise(rays(grey, iris, AROUND, factors), 2.0)
        found, strength = peaks(rise * np.exp(-0.5 * (np.log(factors) / leeway) ** 4), factors)
        weights = TRUST * np.minimum(strength, np.quantile(strength[TRUST > 0.5], 0.4) + 1e-4)
        iris = adjust(iris, AROUND, found, weights, tolerance=0.035, stiffness=0.03)[0]
    return iris, clarity


def _rise(polar: NDArray, sigma: float) -> NDArray:
    """The outward gradient. A median first removes lashes and fine texture, but keeps a step."""
    unseen = np.isnan(polar)
    wrapped = np.pad(np.nan_to_num(polar), ((6, 6), (0, 0)), mode="wrap")
    smooth = cv2.blur(cv2.medianBlur(cv2.medianBlur(wrapped, 5), 5), (1, 3))[6:-6]
    rise = gaussian_filter1d(smooth, sigma, axis=1, order=1, mode="nearest")
    return rise * (cv2.dilate(unseen.astype(np.uint8), np.ones((5, 15), np.uint8)) == 0)


def _search(grey: NDArray, pupil: Ellipse) -> tuple[Ellipse, float]:
    """Try every size, offset and foreshortening, and keep the one with an edge on both sides."""
    radius = max(pupil.rx, pupil.ry)
    low, high = max(RATIOS[0], RADII[0] / radius), min(RATIOS[1], RADII[1] / radius)
    margin = 110
    logs = np.arange(np.log(low) - margin * STEP, np.log(max(high, low * 1.1)) + margin * STEP, STEP)
    circle = Ellipse(pupil.cx, pupil.cy, radius, radius, 0)
    polar = rays(grey, circle, AROUND, np.exp(logs))
    # A long faint edge should beat a short strong one, and the pupil's own edge must not count.
    evidence = np.tanh(_rise(polar, 2.5) / 0.012)
    x, y = np.cos(AROUND)[:, None], np.sin(AROUND)[:, None]
    from_pupil = np.sqrt(pupil.level(pupil.cx + radius * np.exp(logs) * x, pupil.cy + radius * np.exp(logs) * y))
    evidence = (evidence * ramp(from_pupil, 1.1, 1.4)).astype(np.float32)
    evidence[np.isnan(polar)] = UNSEEN
    # The collarette can look like the limbus of a wide pupil, which is the rarer of the two.
    unlikely = 0.2 * ramp(np.exp(logs[margin:-margin]), 1.8, 1.25)

    used = np.flatnonzero(TRUST > 0.05)[::4]
    directions = np.c_[np.cos(AROUND[used]), np.sin(AROUND[used])]
    sides = np.array([directions[:, 0] > 0, directions[:, 0] <= 0]) * TRUST[used]
    sides /= sides.sum(axis=1, keepdims=True)
    windows = sliding_window_view(evidence[used], len(logs) - 2 * margin, axis=1)
    offsets = np.array(list(product(np.linspace(-0.27, 0.27, 19), np.linspace(-0.15, 0.15, 9))))

    best, found = -np.inf, circle
    # Refraction makes the pupil look rounder than the limbus. A nearly round pupil says little about either.
    aspect = min(pupil.rx, pupil.ry) / radius
    for power in (0, 1.0, 1.3) if aspect > 0.85 else (0.5, 1.0, 1.2, 1.4):
        shape = Ellipse(0, 0, (pupil.rx / radius) ** power, (pupil.ry / radius) ** power, pupil.theta)
        # Where each ray leaves the unit ellipse whose centre is moved by `offsets` in its own units.
        warped = directions @ np.linalg.inv(shape.shape)
        length = np.linalg.norm(warped, axis=1)
        along = offsets @ (warped / length[:, None]).T
        reach = (along + np.sqrt(1 - (offsets**2).sum(axis=1, keepdims=True) + along**2)) / length
        start = np.clip(margin + np.round(np.log(reach) / STEP).astype(int), 0, 2 * margin)
        right, left = (sides.astype(np.float32) @ windows[np.arange(len(used)), start]).swapaxes(0, 1)
        score = 0.35 * (right + left) + 0.3 * np.minimum(right, left) - unlikely
        score -= 1.5 * aspect**4 * (offsets**2 @ [[1], [2.5]]) + 0.02 * (power > 0 and aspect > 0.85)
        if score.max() > best:
            offset, size = np.unravel_index(score.argmax(), score.shape)
            best, scale = float(score.max()), radius * float(np.exp(logs[margin + size]))
            found = Ellipse.from_shape(scale * shape.shape @ offsets[offset] + pupil[:2], scale * shape.shape)
    return found, best
