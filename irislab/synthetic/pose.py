"""Where the camera is and how the eye is held, in one shot."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from irislab.synthetic.anatomy import Anatomy, anatomy
from irislab.synthetic.capture import Capture
from irislab.synthetic.sensors import SENSORS, Sensor

LEAST_WIDTH = 640  # smaller frames are rendered at this width and filtered down


@dataclass(frozen=True)
class Pose:
    """The camera is orthographic, and circles the head while the eye keeps fixating straight ahead."""

    capture: Capture
    body: Anatomy
    sensor: Sensor
    shape: tuple[int, int]  # of the canvas
    scale: float  # pixels per millimetre
    origin: tuple[float, float]  # the pixel of the corneal apex
    roll: float  # of the head, in radians
    head_to_camera: NDArray  # its rows are image right, image down and towards the camera
    head_to_eye: NDArray
    pupil_radius: float
    pupil_centre: tuple[float, float]
    opening: float  # of the lids; 1 at rest
    focus: float  # the plane in focus, in mm towards the camera from the apex
    smear: float  # mm that the eye moves during the exposure
    exposure: float

    @property
    def eye_to_camera(self) -> NDArray:
        return self.head_to_camera @ self.head_to_eye.T

    @property
    def lamps(self) -> NDArray:
        """Unit vectors towards each lamp, in the camera's frame. The lamps travel with the camera."""
        slopes = np.tan(np.radians(self.sensor.lamps)) * [1, -1]
        towards = np.c_[slopes, np.ones(len(slopes))]
        return towards / np.linalg.norm(towards, axis=1, keepdims=True)

    def pixels(self, millimetres: NDArray) -> NDArray:
        """Points in the camera's frame, as canvas coordinates."""
        return millimetres[..., :2] * self.scale + self.origin

    def millimetres(self) -> tuple[NDArray, NDArray]:
        """The canvas's columns (W,) and rows (H, 1), in the camera's frame."""
        u, v = (
            (np.arange(n, dtype=np.float32) - at) / self.scale
            for n, at in zip(self.shape[::-1], self.origin, strict=True)
        )
        return u, v[:, None]


def _turn(axis: int, degrees: float) -> NDArray:
    """Coordinates in a frame turned about one axis."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix, plane = np.eye(3), [(axis + 1) % 3, (axis + 2) % 3]
    matrix[np.ix_(plane, plane)] = [[cos, sin], [-sin, cos]]
    return matrix


def pose(capture: Capture) -> Pose:
    """Every draw has the same distribution for all subjects, lenses and printouts."""
    body, sensor = anatomy(int(capture.subject), capture.eye), SENSORS[capture.sensor]
    draws = capture.rng("pose").standard_normal(11).clip(-2.2, 2.2).tolist()
    zoom, right, down, roll, torsion, dilation, opening, focus, exposure, *wander = draws
    # Now and then a shot catches the start of a blink, a flick of the eye or a head that has swayed out of focus.
    blink, flick, sway = (capture.rng("mishap").uniform(size=3) ** 15).tolist()
    width = max(capture.width, LEAST_WIDTH)
    shape = round(width * sensor.aspect), width
    scale = width / sensor.field_mm * (1 + 0.015 * zoom)
    camera = _turn(1, capture.gaze_deg) @ _turn(2, 1.2 * roll)
    alpha = body.alpha_deg if capture.has("alpha") else (0, 0)
    eye = _turn(2, 0.5 * torsion) @ _turn(0, -alpha[1]) @ _turn(1, -alpha[0])
    iris_centre = camera @ [0, 0, -2.5]  # the operator aims at the iris, not quite exactly
    shift = (width / LEAST_WIDTH - 1) / 2  # pixel centres, so that every width frames the eye alike
    origin = (
        float(width / 2 + shift + scale * (0.9 * right - iris_centre[0])),
        float(shape[0] / 2 + shift + scale * (0.7 * down + 1.0)),
    )
    radius = body.pupil_radius * float(np.exp(0.12 * dilation))
    # The pupil's centre moves towards the temple as it dilates.
    centre = (
        body.pupil_centre[0] - 0.13 * (radius - body.pupil_radius) + 0.015 * wander[0],
        body.pupil_centre[1] + 0.015 * wander[1],
    )
    return Pose(
        *(capture, body, sensor, shape, scale, origin, float(np.radians(1.2 * roll)), camera, eye, radius, centre),
        opening=(1 + 0.08 * opening) * (1 - 0.4 * blink),
        focus=float(iris_centre[2]) + sensor.focus_mm * focus + math.copysign(16 * sway, focus),
        smear=1.2 * flick,
        exposure=float(np.exp(0.09 * exposure)),
    )
