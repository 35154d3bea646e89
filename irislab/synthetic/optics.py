"""Rays through the cornea, treated as one conic refracting surface, and the outlines that they give."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irislab.ellipse import Ellipse
from irislab.jit import compiled
from irislab.synthetic.anatomy import ASPHERICITY, INDEX
from irislab.synthetic.pose import Pose

PUPIL_ASPECT = 0.99  # width over height
ROOT = 0.945  # the iris's radius that shows at the limbus from the front, as a share of the limbus's radius
AROUND = np.arange(32) * (2 * np.pi / 32)


class Rays(NamedTuple):
    """In the eye's frame. A ray that misses the cornea's surface is given a far-off point."""

    cornea_x: NDArray
    cornea_y: NDArray
    iris_x: NDArray  # where it meets the plane of the iris
    iris_y: NDArray
    slope_x: NDArray  # how far that point moves per millimetre of relief
    slope_y: NDArray
    normal_u: NDArray  # the cornea's normal, in the camera's frame
    normal_v: NDArray


def trace(pose: Pose, u: NDArray, v: NDArray) -> Rays:
    """Follow the rays through these points of the camera's frame."""
    u, v = np.broadcast_arrays(u, v)
    traced = _trace(u.astype(float).ravel(), v.astype(float).ravel(), *_eye(pose))
    return Rays(*traced.astype(np.float32).reshape(-1, *u.shape))


def outlines(pose: Pose) -> tuple[Ellipse, Ellipse]:
    """The pupil and the iris on the canvas, whether or not the lids hide them. No pixel is rendered."""
    circle = np.c_[np.cos(AROUND), np.sin(AROUND)]
    pupil = _apparent(pose, circle * pose.pupil_radius * [PUPIL_ASPECT, 1] + pose.pupil_centre)
    limbus = circle * pose.body.limbus
    iris = _limbus(pose, limbus) if pose.capture.has("limbus") else _apparent(pose, limbus * ROOT)
    inner, outer = Ellipse.fit(pose.pixels(pupil)), Ellipse.fit(pose.pixels(iris))
    assert inner and outer
    return inner, outer


def _eye(pose: Pose) -> tuple[NDArray, float, float, float]:
    index = INDEX if pose.capture.has("refraction") else 1.0
    return pose.eye_to_camera, pose.body.cornea_radius, pose.body.iris_depth, index


def _limbus(pose: Pose, ring: NDArray) -> NDArray:
    """The limbus as the camera sees it. Where the cornea's bulge hides it, the bulge's edge takes its place."""
    x, y = (ring.T[:, :, None] * np.linspace(1, 0.5, 60)).astype(float)
    z = -pose.body.sag(np.hypot(x, y))
    normals = np.stack([x, y, pose.body.cornea_radius + (1 + ASPHERICITY) * z], axis=-1)
    outermost = (normals @ pose.eye_to_camera[2] > 0).argmax(axis=1)
    return np.stack([x, y, z], axis=-1)[np.arange(len(ring)), outermost] @ pose.eye_to_camera.T


def _apparent(pose: Pose, points: NDArray) -> NDArray:
    """Where points of the iris plane appear. Those that no ray reaches are left out."""
    seen, error = _aim(points, *_eye(pose))
    return seen[error < 1e-3]


@compiled
def _aim(targets: NDArray, to_camera: NDArray, radius: float, depth: float, index: float) -> tuple[NDArray, NDArray]:
    """Newton's method, from the middle of the pupil outwards, halving any step that leaves the cornea."""
    seen, error = np.empty_like(targets), np.empty(len(targets))
    for i, (x, y) in enumerate(targets):
        u, v, du, dv = -2.5 * to_camera[0, 2], -2.5 * to_camera[1, 2], 0.0, 0.0
        error[i] = np.inf
        for _ in range(40):
            hit = _trace(
                np.array([u, u + 1e-5, u]) + du, np.array([v, v, v + 1e-5]) + dv, to_camera, radius, depth, index
            )
            ex, ey = x - hit[2, 0], y - hit[3, 0]
            if math.hypot(ex, ey) >= error[i]:
                du, dv = du / 2, dv / 2
                continue
            u, v, error[i] = u + du, v + dv, math.hypot(ex, ey)
            if error[i] < 1e-10:
                break
            a, b = (hit[2, 1] - hit[2, 0]) / 1e-5, (hit[2, 2] - hit[2, 0]) / 1e-5
            c, d = (hit[3, 1] - hit[3, 0]) / 1e-5, (hit[3, 2] - hit[3, 0]) / 1e-5
            du, dv = (d * ex - b * ey) / (a * d - b * c), (a * ey - c * ex) / (a * d - b * c)
        seen[i, 0], seen[i, 1] = u, v
    return seen, error


@compiled
def _trace(u: NDArray, v: NDArray, to_camera: NDArray, radius: float, depth: float, index: float) -> NDArray:
    out = np.zeros((8, len(u)))
    m, k = to_camera, 1 + ASPHERICITY
    dx, dy, dz = -m[2, 0], -m[2, 1], -m[2, 2]
    a = dx * dx + dy * dy + k * dz * dz
    for i in range(len(u)):
        # The surface is x^2 + y^2 + k z^2 + 2 R z = 0.
        x, y, z = u[i] * m[0, 0] + v[i] * m[1, 0], u[i] * m[0, 1] + v[i] * m[1, 1], u[i] * m[0, 2] + v[i] * m[1, 2]
        b = x * dx + y * dy + (k * z + radius) * dz
        discriminant = b * b - a * (x * x + y * y + k * z * z + 2 * radius * z)
        t = (-b - math.sqrt(max(discriminant, 0.0))) / a
        x, y, z = x + t * dx, y + t * dy, z + t * dz
        if not discriminant > 0 or k * z + radius <= 0:
            out[:4, i] = 99.0
            continue
        length = math.sqrt(x * x + y * y + (k * z + radius) ** 2)
        nx, ny, nz = x / length, y / length, (k * z + radius) / length
        # Snell's law
        cosine = -(dx * nx + dy * ny + dz * nz)
        bend = cosine / index - math.sqrt(1 - (1 - cosine * cosine) / index**2)
        rz = dz / index + bend * nz
        sx, sy = (dx / index + bend * nx) / rz, (dy / index + bend * ny) / rz
        out[0, i], out[1, i], out[4, i], out[5, i] = x, y, sx, sy
        out[2, i], out[3, i] = x - sx * (depth + z), y - sy * (depth + z)
        out[6, i], out[7, i] = m[0, 0] * nx + m[0, 1] * ny + m[0, 2] * nz, m[1, 0] * nx + m[1, 1] * ny + m[1, 2] * nz
    return out
