"""One frame, stage by stage: pose, face, cornea, hair, printout, camera."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from irislab.ellipse import Ellipse
from irislab.fields import bell, mix, ramp
from irislab.synthetic import face, optics, skin
from irislab.synthetic.camera import photograph
from irislab.synthetic.capture import Capture
from irislab.synthetic.cornea import cornea
from irislab.synthetic.hair import hair
from irislab.synthetic.pose import Pose, pose
from irislab.synthetic.printouts import printed


class Frame(NamedTuple):
    image: NDArray[np.uint8]
    pupil: Ellipse
    iris: Ellipse
    mask: NDArray[np.bool_]  # the iris, where no lid, lash or glint hides it


def render_capture(capture: Capture) -> Frame:
    shot = pose(capture)
    z, outside = face.heights(shot)
    seen = face.look(shot, z, outside)
    reflectance, shine, white = skin.markings(shot.body)
    sparkle = skin.at(shine, seen.x, seen.rest_y) * seen.gloss * capture.has("glints")
    lids = skin.at(reflectance, seen.x, seen.rest_y) * seen.diffuse + sparkle
    if capture.printout == "visible":  # skin is darker in visible light
        lids *= 0.7

    eye = skin.at(white, seen.x, seen.y) * (0.25 + 0.75 * seen.diffuse)
    patch = cornea(shot, eye)
    eye[patch.window] = patch.colour
    upper = ramp(seen.y, 2.5, -1)
    eye *= 1 - (0.1 + 0.25 * upper) * ramp(seen.outside, -1.6, 0.2)  # the lids' shadow
    eye[patch.window] += patch.glints
    scene = mix(eye, lids, ramp(seen.outside, -0.08, 0.08))
    # The upper lid's edge is in shade, and a line of tears shines along the lower.
    scene *= 1 - (0.08 + 0.45 * upper) * bell(seen.outside - 0.05, 0.26)
    scene += 6 * sparkle * (1 - upper) * bell(seen.outside + 0.08, 0.09)
    passed = hair(shot, z, seen.nearness)
    scene *= 0.07 + 0.93 * passed

    mask = np.zeros(shot.shape, np.uint8)
    mask[patch.window] = patch.iris & (patch.glints < 0.2)
    mask &= (seen.outside < 0) & (passed > 0.6)

    nearness = seen.nearness
    if capture.printout:  # a page is flat
        scene, nearness = printed(scene, shot, optics.outlines(shot)[0]), np.full_like(nearness, -2.5)
    image = photograph(scene, nearness, shot)
    visible = cv2.resize(mask, image.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT).astype(bool)
    if capture.eye == "left":
        image, visible = image[:, ::-1].copy(), visible[:, ::-1].copy()
    return Frame(image, *frame_outlines(shot), visible)


def frame_outlines(shot: Pose) -> tuple[Ellipse, Ellipse]:
    """The pupil and the iris in the finished frame."""
    width = shot.capture.width
    pupil, iris = (outline.scaled(width / shot.shape[1]) for outline in optics.outlines(shot))
    if shot.capture.eye == "left":
        pupil, iris = (e._replace(cx=width - 1 - e.cx, theta=-e.theta) for e in (pupil, iris))
    return pupil, iris


def frame_shape(capture: Capture) -> tuple[int, int]:
    """The finished frame's height and width, without rendering it."""
    height, width = pose(capture).shape
    return round(height * (capture.width / width)), capture.width
