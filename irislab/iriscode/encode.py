"""Gabor phase codes: two bits, the signs of an even and an odd filter, at each point of the unwrapped iris."""

__lazy_modules__ = ["scipy.signal"]  # stored distances do not need it

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.signal import resample

from irislab.fields import blur
from irislab.iriscode.segment import Segmentation
from irislab.rubbersheet import unwrap

STRIP = (64, 512)


@dataclass(frozen=True)
class Code:
    """An encoder and its matching rule. Lengths are pixels of the 512 x 64 strip."""

    kernels: tuple[tuple[int, int], ...]  # each filter's height and width
    wavelengths: tuple[float, ...]
    rows: tuple[int, ...]
    columns: int  # compared around the iris
    shift: int  # the largest rotation tried, each way
    shift_step: int
    detrend: float = 0  # remove shading that is smoother than this
    fragile: float = 0  # the share of bits, those nearest to flipping, that is masked
    full_overlap: float = 0  # comparing less than this share of the bits draws a distance towards 0.5

    @property
    def bits(self) -> int:
        return 2 * len(self.kernels) * len(self.rows) * self.columns

    @property
    def positions(self) -> int:
        """How many columns are stored. Each iris of a pair turns by half a step, so there is one every half step."""
        return 2 * STRIP[1] // self.shift_step


# The sizes of OSIRIS 4.1, which Karakaya used: 1,536 bits.
PAPER = Code(((9, 15), (9, 27), (9, 51)), (12, 22, 41), tuple(range(6, 49, 6)), 32, shift=10, shift_step=1)
DENSE = Code(
    ((11, 31), (11, 59)), (18, 36), tuple(range(4, 52, 3)), 256, 20, 2, detrend=18, fragile=0.2, full_overlap=0.8
)


class Template(NamedTuple):
    """One 64-bit word for each position around the iris."""

    bits: NDArray[np.uint64]
    valid: NDArray[np.uint64]
    code: Code

    def unpacked(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The bits and their validity as pictures: one column per compared column, one row per filter and ring."""
        place = np.arange(self.code.bits // self.code.columns, dtype=np.uint64)[:, None]
        stride = self.code.positions // self.code.columns
        return (self.bits[::stride] >> place) & 1 == 1, (self.valid[::stride] >> place) & 1 == 1


def encode(image: NDArray[np.uint8], found: Segmentation, code: Code = DENSE) -> Template:
    """The template of a segmented image."""
    smooth = blur(image.astype(np.float32), max(found.iris.rx, found.iris.ry) / 200)
    strip = np.log(unwrap(smooth, found.pupil, found.iris, STRIP) + 20)
    usable = (unwrap(found.mask.astype(np.float32), found.pupil, found.iris, STRIP) > 0.5).astype(np.float32)
    if code.detrend:  # lids and lamps shade all irises alike, which would make strangers agree
        wrapped = np.tile(np.dstack([strip * usable, usable]), (1, 3, 1))
        shading = cv2.GaussianBlur(wrapped, (0, 1), code.detrend)[:, STRIP[1] : -STRIP[1]]
        strip = strip - shading[..., 0] / np.maximum(shading[..., 1], 1e-3)

    planes, valid = [], []
    for (height, width), wavelength in zip(code.kernels, code.wavelengths, strict=True):
        down, envelope = (cv2.getGaussianKernel(n, n / 5)[:, 0] for n in (height, width))
        wave = envelope * np.exp(2j * np.pi * (np.arange(width) - width // 2) / wavelength)
        texture, weight = (
            cv2.sepFilter2D(part, -1, np.ones(1), down)[list(code.rows)] for part in (strip * usable, usable)
        )
        # Filter only the usable pixels, less their own local mean, so that a lid's edge leaves no ripple in the code.
        cover = _filter(weight, envelope, code).real
        mean = _filter(texture, envelope, code).real / np.maximum(cover, 1e-3)
        response = _filter(texture, wave, code) - mean * _filter(weight, wave, code)
        seen = (cover > 0.6) & (usable[list(code.rows)][:, np.arange(code.positions) * STRIP[1] // code.positions] > 0)
        for part in (response.real, response.imag):
            floor = np.quantile(np.abs(part[seen]), code.fragile) if code.fragile and seen.any() else 0
            planes.append(part > 0)
            valid.append(seen & (np.abs(part) > max(floor, 1e-6)))
    return Template(_pack(np.vstack(planes)), _pack(np.vstack(valid)), code)


def _filter(rings: NDArray, kernel: NDArray, code: Code) -> NDArray:
    """Convolve around the iris, and read the result at each of the code's positions."""
    centred = np.roll(np.pad(kernel, (0, STRIP[1] - len(kernel))), -(len(kernel) // 2))
    spectrum = np.fft.fft(rings.astype(float)) * np.fft.fft(centred)
    return np.asarray(resample(spectrum, code.positions, axis=1, domain="freq"))


def _pack(rows: NDArray[np.bool_]) -> NDArray[np.uint64]:
    return np.bitwise_or.reduce(rows.astype(np.uint64) << np.arange(len(rows), dtype=np.uint64)[:, None], axis=0)
