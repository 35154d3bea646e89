"""From light to grey levels: focus, exposure, noise and the sensor's own processing."""

import cv2
import numpy as np
from numpy.typing import NDArray

from irislab.fields import Field, blur, noise
from irislab.synthetic.pose import LEAST_WIDTH, Pose

# A 40 mm lens at f/5.6 and this magnification blurs a point 1 mm out of focus into a disc 0.028 mm wide,
# whose deviation is a quarter of that.
DEFOCUS = 0.007
DEFOCUS_STEP = 7.0  # mm between the blurred copies that are blended


def photograph(scene: Field, nearness: Field, pose: Pose) -> NDArray[np.uint8]:
    sensor, rng = pose.sensor, pose.capture.rng("camera")
    if (smear := pose.smear * pose.scale) > 1:
        scene = np.asarray(cv2.blur(scene, (int(smear) | 1, 1)), np.float32)
    light = blur(scene, sensor.softness_mm * pose.scale)
    if pose.capture.has("blur"):
        steps = np.abs(nearness - pose.focus) / DEFOCUS_STEP
        for step in range(1, 1 + min(4, int(np.ceil(steps[::8, ::8].max())))):
            softer = blur(scene, float(np.hypot(sensor.softness_mm, DEFOCUS * DEFOCUS_STEP * step)) * pose.scale)
            light += (softer - light) * np.clip(steps - (step - 1), 0, 1)

    y, x = (np.linspace(-1, 1, n, dtype=np.float32) for n in pose.shape)
    tilt_x, tilt_y = rng.normal(0, 0.04 + sensor.daylight / 2, 2).clip(-0.3, 0.3).tolist()
    light *= sensor.gain * pose.exposure * (1 + tilt_x * x - 0.6 * sensor.vignette * x**2)
    light *= (1 + tilt_y * y - 0.4 * sensor.vignette * y**2)[:, None]
    if sensor.daylight:
        light *= 1 + 0.3 * sensor.daylight * noise(rng, pose.shape, pose.shape[0] / 3)

    grey: NDArray = 255 * np.maximum(light, 1e-6) ** sensor.gamma
    spread = sensor.noise * pose.shape[1] / LEAST_WIDTH * float(np.exp(rng.normal(0, 0.15)))
    grey += spread * np.sqrt(0.3 + grey * (0.7 / 128)) * rng.standard_normal(pose.shape, dtype=np.float32)
    if sensor.sharpen:
        grey += sensor.sharpen * (grey - blur(grey, 0.08 * pose.scale))
    if (factor := pose.capture.width / pose.shape[1]) < 1:
        grey = cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    return np.clip(grey + 0.5, 0, 255).astype(np.uint8)
