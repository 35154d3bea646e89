"""The cameras. All are invented: none is a model of a commercial sensor."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sensor:
    aspect: float  # height over width
    field_mm: float  # the width of the scene
    lamps: tuple[tuple[float, float], ...]  # degrees to the right of and above the camera
    softness_mm: float  # the deviation of its point spread at best focus
    focus_mm: float  # the deviation of its focusing error
    noise: float  # grey levels, at mid-grey and 640 pixels across
    gain: float
    gamma: float
    vignette: float
    sharpen: float = 0
    daylight: float = 0  # uneven ambient light, and a window mirrored in the cornea


SENSORS = {
    # Karakaya's geometry: an 11.8 mm iris spans 410 of 1280 pixels.
    "rig": Sensor(0.8, 36.9, ((4, -9),), 0.03, 3.0, 2.3, 1.0, 0.8, 0.15),
    "desk": Sensor(0.75, 32.0, ((-16, -3), (16, -3)), 0.03, 2.0, 2.0, 1.05, 0.85, 0.1, sharpen=0.5),
    "wall": Sensor(0.75, 35.0, ((0, -18),), 0.045, 3.0, 3.0, 0.9, 0.95, 0.3),
    "visor": Sensor(0.75, 33.0, ((-8, -12), (8, -12)), 0.035, 2.0, 2.4, 1.0, 0.75, 0.2, sharpen=0.25),
    "ring": Sensor(
        0.75,
        31.0,
        ((13, 0), (9, 9), (0, 13), (-9, 9), (-13, 0), (-9, -9), (0, -13), (9, -9)),
        *(0.03, 2.0, 1.8, 1.05, 0.9, 0.25),
    ),
    "handheld": Sensor(0.75, 34.0, ((2, -20), (2, -28)), 0.04, 3.0, 3.0, 1.0, 0.8, 0.25, sharpen=0.3, daylight=0.2),
}
