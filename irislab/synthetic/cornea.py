"""What shows within the cornea: the iris and pupil behind it, a lens on it, and the lamps mirrored in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irislab.fields import Field, bell, length, mix, ramp, sample
from irislab.synthetic import lenses
from irislab.synthetic.optics import PUPIL_ASPECT, ROOT, Rays, trace
from irislab.synthetic.pose import Pose
from irislab.synthetic.stroma import SHAPE, give, stroma

PUPIL_REFLECTANCE = 0.018
REACH = 7.8  # mm around the apex, enough for a decentred lens


class Patch(NamedTuple):
    window: tuple[slice, slice]
    colour: Field
    glints: Field
    iris: NDArray[np.bool_]


def cornea(pose: Pose, sclera: Field) -> Patch:
    """Paint over the part of the canvas `sclera` that the cornea and a lens can cover."""
    centre = pose.pixels(pose.eye_to_camera @ [0, 0, -3])
    reach = np.array([REACH * (0.35 + 0.65 * pose.eye_to_camera[0, 0]), REACH]) * pose.scale
    (left, top), (right, bottom) = np.maximum([centre - reach, centre + reach], 0).astype(int)
    window = np.s_[top:bottom, left:right]
    u, v = pose.millimetres()
    rays = trace(pose, u[window[1]], v[window[0]])

    across, down = pose.body.limbus
    if pose.capture.has("limbus"):  # the limbus is half transparent, and stands in front of the iris
        radius = length(rays.cornea_x / across, rays.cornea_y / down)
        clear = ramp(radius, 1.075, 0.925)
    else:
        clear = ramp(length(rays.iris_x / across, rays.iris_y / down) / ROOT, 1.01, 0.99)
    iris, pupil = _iris(pose, rays)
    if pose.capture.printout == "visible":  # melanin absorbs visible light
        iris = iris * 0.55
    colour = mix(sclera[window], mix(iris, PUPIL_REFLECTANCE, pupil), clear)
    if pose.capture.lens:
        colour = lenses.wear(colour, pose, rays)
    return Patch(window, colour, _glints(pose, rays) * clear, (clear > 0.5) & (pupil < 0.5))


def _iris(pose: Pose, rays: Rays) -> tuple[Field, Field]:
    """The iris's brightness, and the pupil's share of each pixel."""
    sheet = stroma(pose.body)
    x, y = (rays.iris_x - pose.pupil_centre[0]) / PUPIL_ASPECT, rays.iris_y - pose.pupil_centre[1]
    beyond_pupil = length(x, y) - pose.pupil_radius
    found = _look_up(pose, sheet, x, y)
    brightness = found[..., 0]
    if pose.capture.has("relief"):
        for _ in range(2):  # a raised point meets the slanting ray sooner
            found = _look_up(pose, sheet, x + rays.slope_x * found[..., 1], y + rays.slope_y * found[..., 1])
        # The lamp is beside the camera, so slopes that face the ray are brighter.
        facing = found[..., 2] * (rays.slope_x * x + rays.slope_y * y) + found[..., 3] * (
            rays.slope_y * x - rays.slope_x * y
        )
        brightness = found[..., 0] * np.clip(1 - 0.45 * facing / (beyond_pupil + pose.pupil_radius + 1e-3), 0.5, 1.5)
    return brightness, ramp(beyond_pupil * pose.scale, 0.8, -0.8)


def _look_up(pose: Pose, sheet: Field, x: NDArray, y: NDArray) -> Field:
    """The texture at points given from the pupil's centre. It is stretched between the pupil's edge and the root."""
    radius = length(x, y) + 1e-6
    root = pose.body.limbus[0] + 0.1 - (x * pose.pupil_centre[0] + y * pose.pupil_centre[1]) / radius
    rho = np.clip((radius - pose.pupil_radius) / (root - pose.pupil_radius), 0, 1.5)
    column = (np.arctan2(y, x) / (2 * np.pi) + 0.5) * SHAPE[1]
    if not pose.capture.has("nonlinear_dilation"):
        return sample(sheet, column, rho * (SHAPE[0] - 1))
    # The pupillary zone gives way most, and no two sectors are equally stiff.
    row = rho ** ((pose.body.pupil_radius / pose.pupil_radius) ** 0.45) * (SHAPE[0] - 1)
    stray = sample(give(pose.body), column, row) * (pose.pupil_radius - pose.body.pupil_radius)
    column += stray[..., 1]
    return sample(sheet, column - SHAPE[1] * np.floor(column / SHAPE[1]), row + stray[..., 0])


def _glints(pose: Pose, rays: Rays) -> Field:
    """A lamp shows where the normal lies halfway between it and the camera."""
    light = np.zeros_like(rays.normal_u)
    if not pose.capture.has("glints"):
        return light
    halfway = pose.lamps + np.array([0, 0, 1])
    for u, v, _ in (halfway / np.linalg.norm(halfway, axis=1, keepdims=True)).tolist():
        off = length(rays.normal_u - u, rays.normal_v - v)
        light += 2.5 * ramp(off, 0.032, 0.012) + 0.12 * bell(off, 0.055)
    if pose.sensor.daylight:
        u, v, strength = pose.capture.rng("window").uniform([-0.45, -0.4, 0], [0.45, 0.1, 1]).tolist()
        pane = ramp(np.abs(rays.normal_u - u), 0.16, 0.11) * ramp(np.abs(rays.normal_v - v), 0.11, 0.07)
        light += 0.6 * pose.sensor.daylight * strength * pane
    return light
