"""Contact lenses. They lie on the cornea, so their print is neither magnified nor stretched by dilation."""

from functools import lru_cache

import cv2
import numpy as np

from irislab.fields import Field, bell, blur, mix, noise, ramp, sample
from irislab.synthetic.capture import seeded
from irislab.synthetic.optics import Rays
from irislab.synthetic.pose import Pose

EDGE = 7.1  # mm
SIDE, STEP = 600, 0.025  # the print's texture: texels across, and mm a texel
DESIGNS = 6  # of each pattern family


def wear(colour: Field, pose: Pose, rays: Rays) -> Field:
    """Lay the capture's lens over the eye, a little off centre and at any turn."""
    rng = pose.capture.rng("lens")
    dx, dy, turn, edge = rng.uniform([-0.35, -0.25, 0, 0.03], [0.35, 0.35, 2 * np.pi, 0.14]).tolist()
    x, y = rays.cornea_x - dx, rays.cornea_y - dy
    radius = np.hypot(x, y)
    colour = colour * (1 - edge * bell(radius - EDGE, 0.07) + 0.5 * edge * bell(radius - EDGE + 0.15, 0.08))
    if pose.capture.lens == "clear":
        return colour
    design = _print(pose.capture.lens, int(pose.body.rng("lens design").integers(DESIGNS)))
    cos, sin = float(np.cos(turn)) / STEP, float(np.sin(turn)) / STEP
    cover, ink = cv2.split(
        sample(design, cos * x - sin * y + SIDE / 2, sin * x + cos * y + SIDE / 2, cv2.BORDER_CONSTANT)
    )
    return colour * (1 - cover) + ink


@lru_cache(maxsize=48)
def _print(pattern: str, design: int) -> Field:
    """Channels: how much the ink hides, and how much light it returns."""
    rng, shape = seeded("lens print", pattern, design), (SIDE, SIDE)
    y, x = (np.indices(shape, dtype=np.float32) - SIDE / 2) * STEP
    radius, column = np.hypot(x, y), (np.arctan2(y, x) / (2 * np.pi) + 0.5) * 1024

    def spokes(length: float, width: float) -> Field:
        return sample(noise(rng, (256, 1024), length, width), column, radius * 32, cv2.BORDER_WRAP)

    inner, outer, pitch = rng.uniform([2.6, 5.9, 0.2], [3.3, 6.5, 0.32]).tolist()
    zone = ramp(radius + 0.22 * spokes(200, 9), inner - 0.2, inner + 0.5) * ramp(radius, outer + 0.1, outer - 0.15)
    raster = 0.5 + (np.cos(2 * np.pi * x / pitch) + np.cos(2 * np.pi * y / pitch)) / 4
    scatter = 0.5 + 0.22 * noise(rng, shape, 0.6 * pitch / STEP)
    rim = ramp(radius, outer - 1.1, outer - 0.4)
    light, dark = rng.uniform([0.36, 0.06], [0.55, 0.15]).tolist()
    ink: Field | float = light if design % 2 else dark
    match pattern:
        case "lattice":
            dots = 0.55 * zone > raster
        case "speckle":
            dots = 0.5 * zone > scatter
        case "streaks":
            dots = zone * (0.5 + 0.3 * spokes(50, 4)) > 0.25 + 0.5 * scatter
        case "two_tone":
            dots = 0.62 * zone > raster
            ink = mix(light, dark, ramp(radius + 0.4 * spokes(200, 12), 4.5, 4.7))
        case "limbal_ring":
            dots, ink = zone * (0.2 + 0.8 * rim + 0.1 * spokes(80, 6)) > scatter, dark
        case _:  # a mesh of radiating lines
            dots = np.abs(spokes(30, 11)) < 0.45 * zone
    cover = (dots & (zone > 0.02)) * np.float32(rng.uniform(0.6, 0.9))
    return blur(np.dstack([cover, cover * ink]).astype(np.float32), 1.0)
