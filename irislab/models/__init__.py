"""The three attack detectors of Fang et al., and the three recognisers of Karakaya."""

__lazy_modules__ = ["irislab.models.pad", "irislab.models.recognisers"]  # stored scores need no torch

from collections.abc import Callable

from irislab.models.levels import LEVELS
from irislab.models.pad import APBS, PBS, DenseNetPAD, Detector, PadOutput, SpatialAttention
from irislab.models.recognisers import recogniser
from irislab.models.weights import WeightsUnavailable
from irislab.profiles import RECOGNISERS

__all__ = [
    "APBS",
    "DETECTORS",
    "LEVELS",
    "PBS",
    "RECOGNISERS",
    "DenseNetPAD",
    "PadOutput",
    "SpatialAttention",
    "WeightsUnavailable",
    "recogniser",
]

# Wrapped, so that naming a detector does not import it.
DETECTORS: dict[str, Callable[..., "Detector"]] = {
    "DenseNet": lambda *args, **options: DenseNetPAD(*args, **options),
    "PBS": lambda *args, **options: PBS(*args, **options),
    "A-PBS": lambda *args, **options: APBS(*args, **options),
}
