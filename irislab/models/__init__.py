"""The three attack detectors of Fang et al., and the three recognisers of Karakaya."""

from irislab.models.pad import APBS, DETECTORS, LEVELS, PBS, DenseNetPAD, PadOutput, SpatialAttention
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
