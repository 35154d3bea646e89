"""The lids, the eyeball and the face around them as one height field, and what the camera sees of it."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from irislab.fields import Field, ramp, sample
from irislab.jit import compiled
from irislab.synthetic.anatomy import SCLERA_RADIUS
from irislab.synthetic.pose import Pose

STEP = 0.25  # mm
X = np.arange(-66, 50, STEP, dtype=np.float32)
Y = np.arange(-21, 19, STEP, dtype=np.float32)[:, None]


class Surface(NamedTuple):
    """For each pixel, the point of the head that it shows."""

    x: Field
    y: Field
    nearness: Field  # mm towards the camera
    outside: Field  # mm from the lids' edge; negative between the lids
    rest_y: Field  # where this bit of skin is when the lids are at rest
    diffuse: Field
    gloss: Field


def heights(pose: Pose) -> tuple[Field, Field]:
    """The head's z over the grid X, Y; and the distance from the lids' edge."""
    body = pose.body
    upper, lower = body.lids(X, pose.opening)
    above, below = ((Y - lid) / np.hypot(1, np.gradient(lid, STEP)) for lid in (upper, lower))
    beyond = np.maximum(np.maximum(body.outer_corner[0] - X, X - body.inner_corner[0]), 0)
    outside = np.maximum(-above, below)
    outside = np.where(beyond > 0, np.sqrt(outside**2 + beyond**2), outside)

    def ball(radius: float, depth: float) -> NDArray:
        cx, cy, cz = (-depth * pose.head_to_eye[2]).tolist()
        inside = radius**2 - (X - cx) ** 2 - (Y - cy) ** 2
        return cz + inside / np.sqrt(np.abs(inside) + 1e-3)

    limbus, sag = body.limbus[0], float(body.sag(body.limbus[0]))
    cornea = (limbus**2 + sag**2) / (2 * sag)
    globe = ball(SCLERA_RADIUS, sag + math.sqrt(SCLERA_RADIUS**2 - limbus**2))
    globe = np.maximum(globe, ball(cornea, cornea))

    brow, cheek, nose = body.relief
    socket = -8 + 0.16 * np.maximum(X, -34) + nose * ramp(X, 13, 39)
    socket = socket + brow * ramp(-Y, 6, 21) + cheek * ramp(Y, 7, 21)
    lidded = globe + 1.0 * ramp(outside, 0, 0.9) + 0.5 * ramp(outside, 0.5, 5)
    # A smooth maximum drapes the skin from the eyeball to the socket.
    z = np.maximum(lidded, socket) + np.maximum(5 - np.abs(lidded - socket), 0) ** 2 / 20 * ramp(outside, -2, 1.5)
    return z.astype(np.float32), outside.astype(np.float32)


def on_grid(values: NDArray, x: NDArray, y: NDArray) -> Field:
    return sample(values, (x - X[0]) / STEP, (y - Y[0, 0]) / STEP, cv2.BORDER_REPLICATE)


def look(pose: Pose, z: Field, outside: Field) -> Surface:
    """Find what each pixel shows, and how it is lit."""
    u, v = pose.millimetres()
    # The camera circles a vertical axis, so each row of pixels sees one horizontal slice of the rolled head.
    cos, sin = math.cos(pose.roll), math.sin(pose.roll)
    slices = on_grid(z, cos * X - sin * v, sin * X + cos * v)
    along, nearness = _nearest(slices, X, u, math.radians(pose.capture.gaze_deg))
    x, y = cos * along - sin * v, sin * along + cos * v

    slope_y, slope_x = np.gradient(cv2.GaussianBlur(z, (0, 0), 1.5), STEP)
    length = np.sqrt(1 + slope_x**2 + slope_y**2)

    def facing(direction: NDArray) -> NDArray:
        dx, dy, dz = (direction @ pose.head_to_camera / np.linalg.norm(direction)).tolist()
        return np.maximum((dz - slope_x * dx - slope_y * dy) / length, 0.05)

    lamp = pose.lamps.mean(axis=0)
    # Infrared light scatters under the skin, which softens the shading. Hollows get less of it.
    hollow = np.clip(cv2.blur(z, (25, 25)) - z, -0.3, 1.5)
    diffuse = (0.38 + 0.62 * facing(lamp)) * (1 - 0.12 * hollow) * (1 - 0.3 * ramp(X, -14, -45))
    gloss = facing(lamp + np.array([0, 0, 1])) ** 22

    (upper, lower), (rest_upper, rest_lower) = pose.body.lids(X, pose.opening), pose.body.lids(X)
    rest_y = Y + np.where((upper + lower) / 2 > Y, rest_upper - upper, rest_lower - lower) * ramp(outside, 8, 0)
    maps = cv2.merge([outside, *(part.astype(np.float32) for part in (rest_y, diffuse, gloss))])
    return Surface(x, y, nearness, *(np.asarray(part, np.float32) for part in cv2.split(on_grid(maps, x, y))))


@compiled
def _nearest(slices: NDArray, x: NDArray, u: NDArray, gaze: float) -> tuple[NDArray, NDArray]:
    """Project each slice's profile on to its row of pixels, keeping the point nearest the camera."""
    along = np.full((len(slices), len(u)), x[0], np.float32)
    nearness = np.full((len(slices), len(u)), -99, np.float32)
    cos, sin, per_mm = math.cos(gaze), math.sin(gaze), (len(u) - 1) / (u[-1] - u[0])
    for row, z in enumerate(slices):
        for i in range(len(x) - 1):
            start = (x[i] * cos - z[i] * sin - u[0]) * per_mm
            end = (x[i + 1] * cos - z[i + 1] * sin - u[0]) * per_mm
            for column in range(max(0, math.ceil(start)), min(len(u), math.ceil(end))):
                t = (column - start) / (end - start)
                here = x[i] + t * (x[i + 1] - x[i])
                near = here * sin + (z[i] + t * (z[i + 1] - z[i])) * cos
                if near > nearness[row, column]:
                    along[row, column], nearness[row, column] = here, near
    return along, nearness
