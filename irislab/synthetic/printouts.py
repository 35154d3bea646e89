"""A picture of an eye, printed life-size and held up to the sensor."""

import cv2
import numpy as np

from irislab.ellipse import Ellipse
from irislab.fields import Field, blur, mix, noise
from irislab.synthetic.pose import Pose

OVERSAMPLE = 2  # the dots are drawn on a finer canvas and filtered down, so that aliasing is no cue


def printed(scene: Field, pose: Pose, pupil: Ellipse) -> Field:
    """The page's brightness. Half of the pages have the pupil cut out, so that a live one shows through."""
    rng = pose.capture.rng("printout")
    black, paper, gamma, softness = rng.uniform([0.03, 0.75, 0.8, 0.02], [0.12, 0.95, 1.1, 0.06]).tolist()
    if pose.capture.printout == "visible":  # colour dyes let much infrared through
        black += 0.08
    tone = np.clip(blur(scene, softness * pose.scale) / 0.9, 0, 1) ** gamma
    fine = cv2.resize(tone, None, fx=OVERSAMPLE, fy=OVERSAMPLE)
    per_mm = pose.scale * OVERSAMPLE
    if pose.capture.printout == "laser":  # a square screen near 45 degrees
        wave = 2 * np.pi * rng.choice([85, 106, 150]) / 25.4 / per_mm
        angle = np.radians(45 + rng.normal(0, 2))
        a, b = float(wave * np.cos(angle)), float(wave * np.sin(angle))
        y, x = (np.arange(n, dtype=np.float32) for n in fine.shape)
        screen = 0.5 + (np.cos(a * x + b * y[:, None]) + np.cos(a * y[:, None] - b * x)) / 4
    else:  # an inkjet dithers, and so has no sharp spectral peak
        screen = rng.random(fine.shape, dtype=np.float32)
        screen = np.clip(0.5 + 1.1 * (screen - blur(screen, 0.03 * per_mm)), 0.01, 0.99)
    # Dots spread, and paper scatters light, which evens out much of the pattern.
    dots = blur((fine > screen).astype(np.float32), 0.045 * per_mm)
    tone = mix(
        tone, cv2.resize(dots, pose.shape[::-1], interpolation=cv2.INTER_AREA), np.float32(rng.uniform(0.3, 0.7))
    )
    page = mix(black, paper, tone) * (1 + 0.012 * noise(rng, pose.shape, 0.25 * pose.scale))
    if rng.random() < 0.5:
        hole = pupil._replace(rx=0.92 * pupil.rx, ry=0.92 * pupil.ry).mask(pose.shape)
        page = mix(page, scene, blur(hole.astype(np.float32), 0.04 * pose.scale))
    return page.astype(np.float32)
