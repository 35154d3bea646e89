"""Profiles: TOML files that size the synthetic collections and hold the two training recipes."""

import math
import os
import tomllib
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, get_origin

from irislab.datasets.views import VIEWS
from irislab.errors import InputError, unknown

FORMAT = 1
DEFAULT = "study"
RECOGNISERS = ("AlexNet", "GoogLeNet", "ResNet50")  # named here, so that a profile is checked without torch
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
# How notebooks word a setting when they show what a profile reduces.
MEANINGS = {
    "most_subjects": "subjects in the largest group",
    "shots": "images per subject and angle",
    "width": "frame width (px)",
    "train": "training images per LivDet stand-in",
    "test": "test images per LivDet stand-in",
    "lenses": "images per contact-lens stand-in",
    "folds": "folds run, of five",
    "comparison_weights": "initial weights in notebook 22",
    "slow_views": "views given twice the updates",
    "fast_models": "random starts given half the updates",
    "size": "input size (px)",
    "rate": "learning rate",
    "halve_every": "epochs between halvings of the rate",
    "batch": "batch size",
    "min_steps": "least number of updates",
    "shift": "random shift (share of the side)",
}
UNREDUCED = dict.fromkeys(["train", "test", "lenses"], "as in Fang's Table 1")


def _between(low: float, high: float) -> Any:
    return field(metadata={"range": (low, high)})


def _one_of(*choices: object) -> Any:
    return field(metadata={"choices": choices})


@dataclass(frozen=True)
class _Section:
    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if setting.type is float and type(value) is int:
                object.__setattr__(self, setting.name, value := float(value))
            if type(value) is not (get_origin(setting.type) or setting.type):
                raise InputError(f"{setting.name} must be of type {setting.type.__name__}, not {value!r}.")  # type: ignore[union-attr]
            if (limits := setting.metadata.get("range")) and not limits[0] <= value <= limits[1]:
                raise InputError(f"{setting.name} must be from {limits[0]} to {limits[1]}, not {value}.")
            if (choices := setting.metadata.get("choices")) and value not in choices:
                raise unknown(setting.name, value, choices)


@dataclass(frozen=True)
class Recipe(_Section):
    """How a network is trained."""

    size: int = _between(32, 1024)  # side of the input, in pixels
    optimiser: str = _one_of("adam", "sgd")
    rate: float = _between(0, math.inf)
    weight_decay: float = _between(0, 1)
    schedule: str = _one_of("halve", "cosine")
    halve_every: int = _between(1, 10_000)  # epochs, under the "halve" schedule
    batch: int = _between(2, 4096)
    epochs: int = _between(1, 10_000)
    min_steps: int = _between(0, 1_000_000)  # unless 0, epochs are added to reach this many updates, and one a class
    flip: bool = _one_of(True, False)  # mirror half of the training images
    shift: float = _between(0, 0.5)  # move each training image by up to this share of its side
    pixel_weight: float = _between(0, 1)  # the lambda of the PBS loss


@dataclass(frozen=True)
class RandomStart(_Section):
    """What changes in the recognition recipe for a network that starts from random weights."""

    optimiser: str = _one_of("adam", "sgd")
    rate: float = _between(0, math.inf)
    min_steps: int = _between(0, 1_000_000)


@dataclass(frozen=True)
class Rig(_Section):
    """The size of the synthetic off-angle collection."""

    subjects: int = _between(2, 1000)
    most_subjects: int = _between(2, 1000)  # the largest group in Karakaya's Figure 13
    shots: int = _between(2, 100)  # per subject and angle
    width: int = _between(80, 1280)  # of a frame, in pixels


@dataclass(frozen=True)
class Attacks(_Section):
    """The most images in the synthetic attack collections. None exceeds the real database's count."""

    train: int = _between(12, 1_000_000)  # of a LivDet stand-in
    test: int = _between(12, 1_000_000)
    lenses: int = _between(60, 1_000_000)  # in all, of a contact-lens stand-in


@dataclass(frozen=True)
class Design(_Section):
    """How often an experiment is repeated, and what differs between its recognisers."""

    folds: int = _between(1, 5)  # how many of the five contact-lens folds are run
    seeds: int = _between(1, 100)  # for the LivDet tables
    comparison_weights: str = _one_of("imagenet", "random")  # in Karakaya's Table 2
    slow_views: list[str] = field(default_factory=list, hash=False)  # these get twice the recipe's min_steps
    fast_models: list[str] = field(default_factory=list, hash=False)  # from random weights, these get half

    def __post_init__(self) -> None:
        super().__post_init__()
        for view in self.slow_views:
            if view not in VIEWS:
                raise unknown("slow view", view, VIEWS)
        for model in self.fast_models:
            if model not in RECOGNISERS:
                raise unknown("fast model", model, RECOGNISERS)


@dataclass(frozen=True)
class Profile:
    name: str
    rig: Rig
    attacks: Attacks
    design: Design
    pad: Recipe
    recognition: Recipe
    random_start: RandomStart

    def recognition_from(self, weights: str, view: str = "", model: str = "") -> Recipe:
        """The recipe of a recogniser that starts from these weights, "imagenet" or "random", and sees this view."""
        recipe = self.recognition
        if weights == "random":
            recipe = replace(recipe, **asdict(self.random_start))
            if model in self.design.fast_models:
                recipe = replace(recipe, min_steps=math.ceil(recipe.min_steps / 2))
        return replace(recipe, min_steps=2 * recipe.min_steps) if view in self.design.slow_views else recipe


_SECTIONS: dict[str, Any] = {section.name: section.type for section in fields(Profile) if section.name != "name"}


def load_profile(name: str | Path = "") -> Profile:
    """A built-in profile by name, or a TOML file. With no name: `IRISLAB_PROFILE`, or else the default."""
    name = str(name or os.environ.get("IRISLAB_PROFILE") or DEFAULT)
    if name not in BUILT_IN and not Path(name).is_file():
        raise unknown("profile or profile file", name, BUILT_IN)
    try:
        settings = _settings(BUILT_IN.get(name, Path(name)))
        sections = {section: kind(**settings[section]) for section, kind in _SECTIONS.items()}
    except ValueError as error:
        raise InputError(f"Profile {name}: {error}") from error
    return Profile(Path(name).name, **sections)


def _settings(path: Path) -> dict[str, dict[str, Any]]:
    """A file's sections, laid over those of the built-in profile that it extends."""
    own = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if own.pop("format", FORMAT) != FORMAT:
        raise InputError(f"this release reads profile format {FORMAT} only.")
    if path == BUILT_IN["paper"]:
        return own
    if (parent := str(own.pop("extends", "quick"))) not in BUILT_IN:
        raise unknown("profile to extend", parent, BUILT_IN)
    settings = _settings(BUILT_IN[parent])
    for section, values in own.items():
        if section not in settings or not isinstance(values, dict):
            raise unknown("section", section, settings)
        for key in values.keys() - settings[section].keys():
            raise unknown(f"setting in [{section}]", key, settings[section])
        settings[section] |= values
    return settings
