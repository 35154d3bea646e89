"""The description of one synthetic frame. It alone decides every pixel."""

import zlib
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

import numpy as np

from irislab.errors import InputError, unknown
from irislab.synthetic.sensors import SENSORS

# Raise this whenever any frame's pixels change: cached frames and stored runs are keyed by it.
VERSION = 1

EFFECTS = ("refraction", "limbus", "alpha", "relief", "blur", "nonlinear_dilation", "glints")
PATTERNS = ("lattice", "speckle", "streaks", "two_tone", "limbal_ring", "mesh")
PRINTOUTS = ("laser", "inkjet", "visible")


@dataclass(frozen=True)
class Capture:
    subject: int
    gaze_deg: float = 0  # where the camera is; positive is towards the nose
    shot: int = 0
    eye: str = "right"
    sensor: str = "rig"
    width: int = 640  # of the frame; the sensor sets its shape and field of view
    lens: str = ""  # "clear", or one of PATTERNS
    printout: str = ""  # one of PRINTOUTS
    without: tuple[str, ...] = ()  # EFFECTS to switch off

    def __post_init__(self) -> None:
        for name, low, high in [("subject", 0, 2**32 - 1), ("shot", 0, 2**32 - 1), ("width", 80, 1280)]:
            if not isinstance(value := getattr(self, name), Integral) or not low <= int(value) <= high:
                raise InputError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
        if not abs(self.gaze_deg) <= 60:
            raise InputError(f"gaze_deg must be from -60 to 60, not {self.gaze_deg}.")
        without = [self.without] if isinstance(self.without, str) else self.without
        for kind, values, choices in [
            ("eye", [self.eye], ("left", "right")),
            ("sensor", [self.sensor], tuple(SENSORS)),
            ("lens", filter(None, [self.lens]), ("clear", *PATTERNS)),
            ("printout", filter(None, [self.printout]), PRINTOUTS),
            ("effect", without, EFFECTS),
        ]:
            for value in set(values) - set(choices):
                raise unknown(kind, value, choices)
        object.__setattr__(self, "without", tuple(sorted(set(without))))

    def has(self, effect: str) -> bool:
        return effect not in self.without

    def rng(self, purpose: str) -> np.random.Generator:
        """Chance that belongs to this shot. Lens, printout, width and effects never change what is drawn."""
        return seeded(purpose, self.subject, self.eye, f"{self.gaze_deg + 0.0:g}", self.shot, self.sensor)

    @property
    def path(self) -> str:
        """What a manifest's `path` column holds for this frame."""
        given = {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}
        if "gaze_deg" in given:
            given["gaze_deg"] = f"{self.gaze_deg:g}"
        return "synthetic:" + urlencode(given, doseq=True)

    @classmethod
    def parse(cls, path: str) -> Self:
        kinds = {"subject": int, "gaze_deg": float, "shot": int, "width": int}
        try:
            pairs = parse_qsl(path.partition(":")[2], strict_parsing=True)
            given: dict[str, Any] = {name: kinds.get(name, str)(value) for name, value in pairs}
            given["without"] = tuple(value for name, value in pairs if name == "without")
            return cls(**given)
        except (TypeError, ValueError) as error:
            raise InputError(f"{path!r} does not describe a synthetic frame: {error}") from error


def seeded(*parts: object) -> np.random.Generator:
    """A generator that depends on these parts and on nothing else."""
    return np.random.default_rng([int(p) if isinstance(p, Integral) else zlib.crc32(str(p).encode()) for p in parts])
