"""From an image to its pupil, its iris and the mask of usable texture."""

__lazy_modules__ = ["scipy.stats"]  # stored distances do not need it

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.stats import median_abs_deviation

from irislab.ellipse import Ellipse
from irislab.errors import InputError, IrislabError
from irislab.iriscode.glints import without_glints
from irislab.iriscode.limbus import find_limbus
from irislab.iriscode.occlusion import iris_mask
from irislab.iriscode.pupil import pupil_candidates, refine_pupil
from irislab.rubbersheet import unwrap

LARGEST = 1280  # longer images are searched at this size
LEAST_CLARITY = 0.14
LEAST_LIKENESS = 1.3  # clear eyes score 5 and more, half-shut ones about 2, and skin or brow below 1
LEAST_VISIBLE = 0.15  # of the ring


class NoIris(IrislabError):
    """The image shows no iris that could be encoded."""


class Segmentation(NamedTuple):
    pupil: Ellipse
    iris: Ellipse
    mask: NDArray[np.bool_]


def segment(image: NDArray[np.uint8], outline: tuple[Ellipse, Ellipse] | None = None) -> Segmentation:
    """Segment a grey near-infrared image. A pupil and iris given as `outline` are used as they are."""
    if image.ndim != 2 or image.dtype != np.uint8:
        raise InputError(f"Segmentation needs an (H, W) uint8 image, not {image.dtype} of shape {image.shape}.")
    pupil, iris = outline or _find(image)
    mask = iris_mask(image, pupil, iris)
    if mask.sum() <= LEAST_VISIBLE * np.pi * max(iris.rx * iris.ry - pupil.rx * pupil.ry, 0):
        raise NoIris("too little of the iris is visible")
    return Segmentation(pupil, iris, mask)


def _find(image: NDArray) -> tuple[Ellipse, Ellipse]:
    factor = min(1, LARGEST / max(image.shape))
    if min(image.shape) * factor < 32:
        raise NoIris("the image is too small")
    image = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    darkest, lightest = np.quantile(image[::3, ::3], [0.001, 0.98])
    if lightest - darkest < 12:
        raise NoIris("the image is blank")
    stretched = cv2.LUT(image, np.interp(np.arange(256), [darkest, lightest + 20], [0, 255]).astype(np.uint8))
    clean = without_glints(stretched, max(17, max(image.shape) // 28))

    found = []
    candidates = pupil_candidates(clean)
    for rough, contrast in candidates:
        if contrast < 0.5 * candidates[0][1]:
            break
        pupil, roundness = refine_pupil(clean, rough)
        if min(pupil.rx, pupil.ry) < 0.35 * max(pupil.rx, pupil.ry):
            continue
        iris, clarity = find_limbus(clean, pupil)
        encloses = (iris.level(*pupil.points(np.arange(16) * np.pi / 8).T) < 1).all()
        likeness = contrast * roundness * _separation(clean, pupil, iris)
        if encloses and clarity > LEAST_CLARITY and likeness > LEAST_LIKENESS:
            found.append((contrast * roundness * clarity, pupil, iris))
    if not found:
        raise NoIris("nothing looks like a pupil within an iris")
    _, pupil, iris = max(found)
    return pupil.scaled(1 / factor), iris.scaled(1 / factor)


def _separation(image: NDArray, pupil: Ellipse, iris: Ellipse) -> float:
    """An eye has two even tones, a darker within a lighter. This is their gap over their spreads, in the lower half."""
    inner = unwrap(image, pupil._replace(rx=0.1, ry=0.1), pupil, (16, 64))[4:14, :32]
    ring = unwrap(image, pupil, iris, (16, 64))[2:11, :32]
    framed = unwrap(np.ones_like(image), pupil, iris, (16, 64))[2:11, :32] > 0
    if not framed.any():
        return 0
    (dark, darker), (light, lighter) = (
        (np.median(part), median_abs_deviation(part, None)) for part in (inner, ring[framed])
    )
    return float((light - dark) / (darker + lighter + 1))
