"""Finding the pupil: the dark, round patch that is lighter on nearly every side."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from irislab.ellipse import Ellipse
from irislab.fields import blur
from irislab.iriscode.edges import adjust, peaks, rays

AROUND = np.arange(96) * (2 * np.pi / 96)
LEVELS = (0.02, 0.04, 0.07, 0.1, 0.14, 0.19, 0.25, 0.32, 0.4)  # thresholds, from the darkest grey to the lightest
LEAST_CONTRAST = 0.12


def pupil_candidates(image: NDArray[np.uint8], most: int = 3) -> list[tuple[Ellipse, float]]:
    """Distinct rough outlines with their contrasts, best first. The image is stretched and free of glints."""
    factor = min(1, max(0.4, 320 / max(image.shape)))
    small = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    light = np.log(blur(small.astype(np.float32), 0.8) + 25)
    scored = sorted(((blob, _contrast(light, blob)) for blob in _dark_blobs(small)), key=lambda pair: -pair[1])
    distinct: list[tuple[Ellipse, float]] = []
    for blob, contrast in scored:
        if contrast > LEAST_CONTRAST and not any(_alike(blob, other) for other, _ in distinct):
            distinct.append((blob, contrast))
    # A dark iris is such a patch too, but has another one in its middle.
    pupils = [(a, score) for a, score in distinct if not any(s > 0.3 * score and _holds(a, b) for b, s in distinct)]
    return [(blob.scaled(1 / factor), contrast) for blob, contrast in pupils[:most]]


def refine_pupil(image: NDArray[np.uint8], pupil: Ellipse) -> tuple[Ellipse, float]:
    """Fit the outline to the edge at full resolution. Also says how much of the edge lies on it, from 0 to 1."""
    grey = blur(image.astype(np.float32), 0.8)
    for reach in (0.3, 0.12):
        radius = (pupil.rx + pupil.ry) / 2
        factors = 1 + np.linspace(-1, 1, 41) * min(0.6, reach + 2 / radius)
        profile = rays(grey, pupil, AROUND, factors)
        rise = gaussian_filter1d(profile, max(1, 1 / (radius * (factors[1] - factors[0]))), axis=1, order=1)
        # The pupil's edge starts from black, which a bright lid's or a glint's does not.
        found, strength = peaks(np.nan_to_num(rise / (profile + 40)), factors)
        weights = np.minimum(strength, np.median(strength) + 1e-9)
        pupil, support = adjust(pupil, AROUND, found, weights, tolerance=0.035 + 0.7 / radius, stiffness=0.005)
    return pupil, support


def _dark_blobs(small: NDArray) -> Iterator[Ellipse]:
    smooth = cv2.medianBlur(small, 3)
    darkest = float(cv2.blur(smooth, (7, 7)).min())
    for level in LEVELS:
        dark = (smooth <= darkest + level * (255 - darkest)).astype(np.uint8)
        outer, _ = cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        # Fill the holes that glints leave, unless the hole is the picture and the patch its dark border.
        for contour in outer:
            if 50 < cv2.contourArea(contour) < dark.size / 4:
                cv2.drawContours(dark, [contour], 0, (1,), cv2.FILLED)
        for lash in (5, 13):  # cut off lashes and shadows of up to this width
            cut = cv2.morphologyEx(dark, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (lash, lash)))
            contours, _ = cv2.findContours(cut, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            for contour in sorted(contours, key=cv2.contourArea, reverse=True)[:12]:
                hull = cv2.moments(cv2.convexHull(contour))
                if not 50 < hull["m00"] < min(dark.size / 4, cv2.contourArea(contour) / 0.7):
                    continue
                spread, axes = np.linalg.eigh([[hull["mu20"], hull["mu11"]], [hull["mu11"], hull["mu02"]]])
                if spread[0] > 0.4**2 * spread[1]:
                    radii = 2 * np.sqrt(spread / hull["m00"]) + 0.5
                    centre = np.array([hull["m10"], hull["m01"]]) / hull["m00"]
                    yield Ellipse.from_shape(centre, (axes * radii) @ axes.T)


def _contrast(light: NDArray, blob: Ellipse) -> float:
    """How much lighter it is just outside than just inside, on the weaker sides. Tiny blobs count for less."""
    radius = min(blob.rx, blob.ry)
    step = 0.06 + 1.8 / radius
    inside, outside = rays(light, blob, AROUND[::2], np.array([1 - step, 1 + step])).T
    rise = np.sort(np.nan_to_num(outside - inside))
    return float(rise[5:26].mean() * radius / (radius + 4))


def _alike(a: Ellipse, b: Ellipse) -> bool:
    return bool(b.level(np.array(a.cx), np.array(a.cy)) < 1) and 0.55 < a.rx * a.ry / (b.rx * b.ry) < 1.8


def _holds(outer: Ellipse, inner: Ellipse) -> bool:
    central = outer.level(np.array(inner.cx), np.array(inner.cy)) < 0.4**2
    return bool(central) and 0.03 < inner.rx * inner.ry / (outer.rx * outer.ry) < 0.55
