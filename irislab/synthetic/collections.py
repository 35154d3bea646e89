"""Karakaya's rig, and a stand-in for each row of Fang's Table 1, as manifests.

A stand-in copies a database's structure: its proportions, and what the test set holds that training does not.
It holds none of that database's images, and says nothing about how a method would fare on them.
"""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from irislab.datasets.databases import LIVDET
from irislab.datasets.manifest import OUTLINES
from irislab.errors import unknown
from irislab.profiles import Attacks, Profile, Rig
from irislab.stored import stored
from irislab.synthetic.capture import PATTERNS, VERSION, Capture, seeded
from irislab.synthetic.pose import pose
from irislab.synthetic.renderer import frame_outlines

RIG = "synthetic-rig"
ANGLES = range(-50, 51, 10)
IMAGES_PER_SUBJECT = 12


class Kind(NamedTuple):
    """Images that share a label: how many the real database has, and what each may show."""

    images: int
    lenses: tuple[str, ...] = ("",)
    printouts: tuple[str, ...] = ("",)


class Part(NamedTuple):
    split: str
    sensors: tuple[str, ...]
    kinds: tuple[Kind, ...]


class StandIn(NamedTuple):
    name: str
    parts: tuple[Part, ...]


_BARE_OR_CLEAR = ("", "clear")
_KNOWN, _UNKNOWN = ("lattice", "speckle", "two_tone"), ("streaks", "limbal_ring", "mesh")
_PAPER = ("laser", "inkjet")


def _lens_study(name: str, sensors: tuple[str, ...], patterns: tuple[str, ...], train: int, test: int) -> StandIn:
    """No lens, a clear lens and a textured lens, a third each."""

    def thirds(n: int) -> tuple[Kind, ...]:
        return Kind(n - 2 * (n // 3)), Kind(n // 3, ("clear",)), Kind(n // 3, patterns)

    return StandIn(name, (Part("train", sensors, thirds(train)), Part("test", sensors, thirds(test))))


STAND_INS = {
    "NDCLD15": _lens_study("synthetic-lenses-two-sensors", ("desk", "wall"), PATTERNS[:5], 6000, 1300),
    "NDCLD13 (LG4000)": _lens_study("synthetic-lenses-desk", ("desk",), _KNOWN, 3000, 1200),
    "NDCLD13 (AD100)": _lens_study("synthetic-lenses-wall", ("wall",), _KNOWN, 600, 300),
    "IIITD-CLI (Cogent)": _lens_study("synthetic-lenses-visor", ("visor",), PATTERNS[:4], 1723, 1785),
    "IIITD-CLI (Vista)": _lens_study("synthetic-lenses-ring", ("ring",), PATTERNS[:4], 1523, 1553),
    "Clarkson": StandIn(
        "synthetic-unknown-attacks",
        (
            Part("train", ("wall",), (Kind(2469), Kind(1122, _KNOWN), Kind(1346, printouts=_PAPER))),
            Part(
                "test",
                ("wall",),
                (
                    Kind(1486),
                    Kind(270, _KNOWN),
                    Kind(494, _UNKNOWN),
                    Kind(764, printouts=_PAPER),
                    Kind(144, printouts=("visible",)),
                ),
            ),
        ),
    ),
    "Notre Dame": StandIn(
        "synthetic-unknown-lenses",
        (
            Part("train", ("desk", "wall"), (Kind(600), Kind(600, _KNOWN))),
            Part("test_known", ("desk", "wall"), (Kind(900), Kind(900, _KNOWN))),
            Part("test_unknown", ("desk", "wall"), (Kind(900), Kind(900, _UNKNOWN))),
        ),
    ),
    "IIITD-WVU": StandIn(
        "synthetic-unknown-sensor",
        (
            Part(
                "train",
                ("visor", "ring"),
                (
                    Kind(2250, _BARE_OR_CLEAR),
                    Kind(1000, PATTERNS[:4]),
                    Kind(1500, printouts=_PAPER),
                    Kind(1500, PATTERNS[:4], _PAPER),
                ),
            ),
            Part(
                "test",
                ("handheld",),
                (Kind(702), Kind(701, PATTERNS), Kind(1404, printouts=_PAPER), Kind(1402, PATTERNS, _PAPER)),
            ),
        ),
    ),
}
NAMES = (RIG, *(stand_in.name for stand_in in STAND_INS.values()))


def collection(name: str, profile: Profile, subjects: int | None = None) -> pd.DataFrame:
    """The collection with this name. `subjects` resizes the rig."""
    if name not in NAMES:
        raise unknown("collection", name, NAMES)
    if name == RIG:
        return rig(profile.rig, subjects)
    return stand_in(list(STAND_INS)[NAMES.index(name) - 1], profile.attacks)


def rig(size: Rig, subjects: int | None = None, without: Iterable[str] = (), first: int = 0) -> pd.DataFrame:
    """The right eye of each subject, from -50 to +50 degrees in steps of 10."""
    shots = product(range(first, first + (subjects or size.subjects)), ANGLES, range(size.shots))
    without = tuple(without)
    return _manifest([Capture(*shot, width=size.width, without=without) for shot in shots], RIG)


def stand_in(database: str, size: Attacks, draw: int = 0) -> pd.DataFrame:
    """The stand-in for a database, named as in the paper. Another `draw` gives other people, for validation."""
    if database not in STAND_INS:
        raise unknown("database", database, STAND_INS)
    name, parts = STAND_INS[database]
    tested = sum(kind.images for part in parts[1:] for kind in part.kinds)
    tables = []
    for number, part in enumerate(parts):
        counts = np.array([kind.images for kind in part.kinds])
        share = min(1, size.test / tested if number else size.train / counts.sum())
        if database not in LIVDET:
            share = min(1, size.lenses / (tested + sum(kind.images for kind in parts[0].kinds)))
        counts = np.diff(np.round(counts.cumsum() * share), prepend=0).astype(int)
        # Kinds are shuffled over the subjects, so that who is shown says nothing about the label.
        rng = seeded(name, part.split, draw)
        first = 1_000_000 * draw + 10_000 * NAMES.index(name) + 1000 * number
        captures = []
        for index, kind in enumerate(rng.permutation(np.repeat(np.arange(len(counts)), counts))):
            subject, shot = divmod(index, IMAGES_PER_SUBJECT)
            sensor, lens, printout = (str(rng.choice(among)) for among in (part.sensors, *part.kinds[kind][1:]))
            eye = "left" if shot < IMAGES_PER_SUBJECT // 2 else "right"
            captures.append(Capture(first + subject, 0, shot, eye, sensor, lens=lens, printout=printout))
        attacks = pd.Series([_attack_type(capture) for capture in captures], dtype=str)
        table = _manifest(captures, name).assign(label=np.where(attacks.isna(), "bona_fide", "attack"))
        tables.append(table.assign(attack_type=attacks, split=part.split, stands_in_for=database))
    return pd.concat(tables, ignore_index=True)


def _attack_type(capture: Capture) -> str | None:
    textured = capture.lens in PATTERNS
    if capture.printout:
        return (
            "lens printout" if textured else "visible-light printout" if capture.printout == "visible" else "printout"
        )
    return "textured lens" if textured else None


def outlines(paths: list[str], version: int) -> NDArray[np.int32]:
    """In thousandths, which are stored exactly. `version` is the renderer's, and only enters the stored value's key."""
    found = [frame_outlines(pose(Capture.parse(path))) for path in paths]
    return np.rint(1000 * np.reshape(found, (-1, len(OUTLINES)))).astype(np.int32)


def _manifest(captures: list[Capture], name: str) -> pd.DataFrame:
    rows = [(c.path, f"S{c.subject:03}", c.eye, float(c.gaze_deg), name, c.sensor) for c in captures]
    table = pd.DataFrame(rows, columns=["path", "subject", "eye", "gaze_deg", "database", "sensor"])
    table[OUTLINES] = stored(outlines, table["path"].tolist(), VERSION)[0] / 1000
    return table
