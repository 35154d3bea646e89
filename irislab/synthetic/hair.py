"""Lashes and brow: curves in space, rooted in the skin, that turn with the head."""

import math

import numpy as np
from numpy.typing import NDArray

from irislab.fields import Field
from irislab.jit import compiled
from irislab.synthetic.face import on_grid
from irislab.synthetic.pose import Pose

ALONG = np.linspace(0, 1, 7)[:, None, None]


def hair(pose: Pose, z: Field, nearness: Field) -> Field:
    """The share of each pixel's light that gets past the hairs."""
    passed = np.ones(pose.shape, np.float32)
    for (x, y, heading, curl), width in [
        (_lashes(pose, True), 0.14),
        (_lashes(pose, False), 0.08),
        (_brow(pose), 0.085),
    ]:
        roots = np.c_[x, y, on_grid(z, x[None], y[None])[0]]
        curves = (roots + ALONG * heading + ALONG**2 * curl).swapaxes(0, 1) @ pose.head_to_camera.T
        _draw(passed, pose.pixels(curves), curves[..., 2].copy(), nearness, width * pose.scale)
    return passed


def _lashes(pose: Pose, upper: bool) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    body = pose.body
    rng = body.rng(f"lashes {upper}")
    count = int(rng.integers(90, 170) if upper else rng.integers(30, 65))
    t = rng.uniform(0.0, 0.84, count)
    x = body.outer_corner[0] + t * (body.inner_corner[0] - body.outer_corner[0])
    away = -1 if upper else 1
    y = body.lids(x, pose.opening)[not upper] + away * rng.uniform(*((0.25, 1.0) if upper else (0.9, 1.5)), count)

    length = rng.uniform(*((5, 7.5) if upper else (3, 4.5))) * rng.uniform(0.55, 1.1, count) * (1.1 - 0.6 * t**2)
    clumps = np.interp(t, np.linspace(0, 1, 26), rng.normal(0, 0.18, 26))
    fan = 1.15 * (t - 0.52) + clumps + rng.normal(0, 0.13, count)
    droop = rng.uniform(*((-0.15, 0.5) if upper else (-0.45, -0.2))) + rng.normal(0, 0.13, count)
    droop += 1.2 * (1 - pose.opening) * upper + pose.capture.rng(f"lashes {upper}").normal(0, 0.03, count)
    heading = np.c_[0.7 * fan, -away * droop, np.full(count, 0.9)]
    curl = np.c_[
        0.25 * fan + 0.8 * clumps + rng.normal(0, 0.16, count),
        away * rng.normal(rng.uniform(0.25, 0.6), 0.08, count),
        np.full(count, -0.2),
    ]
    return x, y, heading * length[:, None], curl * length[:, None]


def _brow(pose: Pose) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    rng = pose.body.rng("brow")
    count = int(rng.integers(250, 650))
    x = rng.uniform(-25, rng.uniform(13, 18), count)
    off = rng.normal(0, rng.uniform(1.1, 1.8), count)
    y = -pose.body.brow_height + rng.uniform(0.008, 0.016) * (x + 4) ** 2 + off
    rise = -0.25 - 0.022 * x - 0.1 * off + rng.normal(0, 0.15, count)
    length = rng.uniform(2.5, 5.5, (count, 1))
    return x, y, np.c_[np.full(count, -0.9), rise, np.full(count, 0.35)] * length, length * [-0.1, 0.2, -0.15]


@compiled
def _draw(passed: NDArray, curves: NDArray, near: NDArray, nearness: NDArray, width: float) -> None:
    """Darken along each curve, which tapers to its tip, except where the head hides it."""
    segments = curves.shape[1] - 1
    for hair in range(len(curves)):
        for i in range(segments):
            x0, y0, x1, y1 = curves[hair, i, 0], curves[hair, i, 1], curves[hair, i + 1, 0], curves[hair, i + 1, 1]
            dx, dy, reach = x1 - x0, y1 - y0, width / 2 + 1
            length = math.sqrt(dx * dx + dy * dy) + 1e-9
            cos, sin, per_pixel = dx / length, dy / length, 1 / length
            for row in range(max(0, int(min(y0, y1) - reach)), min(passed.shape[0], int(max(y0, y1) + reach) + 1)):
                for col in range(max(0, int(min(x0, x1) - reach)), min(passed.shape[1], int(max(x0, x1) + reach) + 1)):
                    t = ((col - x0) * cos + (row - y0) * sin) * per_pixel
                    off = abs((col - x0) * sin - (row - y0) * cos)
                    if 0 <= t < 1 and off < reach and near[hair, i] > nearness[row, col] - 1:
                        along = (i + t) / segments
                        thickness = width * (1 - 0.8 * along)
                        cover = min(max(thickness / 2 + 0.5 - off, 0.0), thickness, 1.0)
                        passed[row, col] *= 1 - 0.8 * cover * min(1.0, 0.35 + 6 * along)
