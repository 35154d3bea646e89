"""The outline of a pupil or an iris."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Ellipse(NamedTuple):
    """In pixels, with (0, 0) at the centre of the top-left pixel.

    `rx` and `ry` are semi-axes. `theta` turns the `rx` axis from the image's x axis towards its y axis, in radians.
    """

    cx: float
    cy: float
    rx: float
    ry: float
    theta: float

    @property
    def shape(self) -> NDArray:
        """The symmetric matrix that stretches the unit circle into this ellipse without turning it."""
        cos, sin = math.cos(self.theta), math.sin(self.theta)
        turn = np.array([[cos, -sin], [sin, cos]])
        return (turn * [self.rx, self.ry]) @ turn.T

    def points(self, angles: NDArray) -> NDArray:
        """(N, 2) points of the outline, clockwise on screen from 3 o'clock, however the axes are named."""
        return np.c_[np.cos(angles), np.sin(angles)] @ self.shape + [self.cx, self.cy]

    def level(self, x: NDArray, y: NDArray) -> NDArray:
        """The left side of the ellipse's equation: below 1 inside, 1 on the outline."""
        cos, sin = math.cos(self.theta), math.sin(self.theta)
        dx, dy = x - self.cx, y - self.cy
        return ((dx * cos + dy * sin) / self.rx) ** 2 + ((dx * sin - dy * cos) / self.ry) ** 2

    def mask(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """The pixels of an image of this shape that lie inside."""
        return self.level(np.arange(shape[1], dtype=np.float32), np.arange(shape[0], dtype=np.float32)[:, None]) < 1

    def scaled(self, factor: float) -> "Ellipse":
        """The same outline after the image is resized by `factor`."""
        cx, cy = ((centre + 0.5) * factor - 0.5 for centre in self[:2])
        return Ellipse(cx, cy, self.rx * factor, self.ry * factor, self.theta)

    @classmethod
    def from_shape(cls, centre: NDArray, shape: NDArray) -> Self:
        """The inverse of `shape`. The axis nearer the horizontal is called `rx`."""
        radii, axes = np.linalg.eigh(shape)
        across = int(abs(axes[0, 1]) > abs(axes[0, 0]))
        theta = math.atan(axes[1, across] / axes[0, across])
        return cls(float(centre[0]), float(centre[1]), float(radii[across]), float(radii[1 - across]), theta)

    @classmethod
    def fit(cls, points: NDArray) -> Self | None:
        """The least-squares conic through (N, 2) points, or None if that is no ellipse."""
        mean = points.mean(axis=0)
        x, y = (points - mean).T
        a, b, c, d, e = np.linalg.lstsq(np.c_[x * x, 2 * x * y, y * y, x, y], np.ones(len(x)))[0]
        if a <= 0 or a * c - b * b <= 1e-6 * a * a:
            return None
        form = np.array([[a, b], [b, c]])
        centre = np.linalg.solve(form, [-d / 2, -e / 2])
        values, axes = np.linalg.eigh(form / (1 + centre @ form @ centre))
        return cls.from_shape(mean + centre, (axes / np.sqrt(values)) @ axes.T)
