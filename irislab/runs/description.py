"""What a run is, and the keys that name it."""

__lazy_modules__ = ["irislab.models", "torch"]  # stored scores need no torch

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from torch import nn

from irislab.datasets.images import fingerprint
from irislab.datasets.manifest import OUTLINES, identities
from irislab.datasets.splits import Split
from irislab.datasets.views import FRAME, NO_OUTLINES, needs_outlines, supports
from irislab.errors import InputError, Unavailable, unknown
from irislab.models import APBS, DETECTORS, LEVELS, RECOGNISERS, recogniser, weights
from irislab.profiles import Recipe
from irislab.storage import digest

# Raise this when a change to the views, the models or the training loop changes what a run yields.
METHOD = 1


@dataclass(frozen=True, eq=False)
class Run:
    """One network, trained on `split.train` and scored on `split.test`, less any copies of training images."""

    split: Split = field(repr=False)
    model: str
    recipe: Recipe
    view: str = FRAME
    weights: str = "imagenet"  # or "random"
    seed: int = 0
    attend: tuple[str, ...] = LEVELS  # A-PBS only
    note: str = field(init=False, repr=False)  # what a table must say about the images used
    _fingerprints: tuple[list[str], list[str]] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if self.model not in {*DETECTORS, *RECOGNISERS}:
            raise unknown("model", self.model, [*DETECTORS, *RECOGNISERS])
        if self.weights not in {"imagenet", "random"}:
            raise unknown("initial weights", self.weights, ["imagenet", "random"])
        for level in set(self.attend) - set(LEVELS):
            raise unknown("attention level", level, LEVELS)
        if type(self.seed) is not int or not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {self.seed!r}.")
        train, test = (side[supports(side, self.view)] for side in self.split)
        if not self.detects_attacks:
            test = test[identities(test).isin(identities(train))]
        if train.empty or test.empty:
            raise Unavailable(
                f"this view {NO_OUTLINES}" if needs_outlines(self.view) else "no test image is of a trained eye"
            )
        trained, tested = (pd.Index([fingerprint(path) for path in side["path"].tolist()]) for side in (train, test))
        unseen = ~tested.isin(trained)
        if not unseen.any():
            raise Unavailable("every test image is also a training image")
        caveats = {
            "image(s) left out, for want of outlines or of a trained eye": sum(map(len, self.split))
            - len(train)
            - len(test),
            "copies of training images not scored": (~unseen).sum(),
            "test subject(s) also in the training set": self.detects_attacks
            * len({*train["subject"].unique()} & {*test["subject"].unique()}),
        }
        object.__setattr__(self, "note", "; ".join(f"{n} {what}" for what, n in caveats.items() if n))
        object.__setattr__(self, "split", Split(train, test[unseen]))
        object.__setattr__(self, "_fingerprints", (list(trained), list(tested[unseen])))

    @property
    def detects_attacks(self) -> bool:
        return self.model in DETECTORS

    @cached_property
    def classes(self) -> pd.Index:
        """What the network's outputs stand for. Eyes are numbered as they appear, whatever they are called."""
        return pd.Index(["bona_fide", "attack"] if self.detects_attacks else identities(self.split.train).unique())

    def labels(self, rows: pd.DataFrame) -> NDArray[np.int64]:
        """Each row's position in `classes`."""
        labels = self.classes.get_indexer(pd.Index(rows["label"] if self.detects_attacks else identities(rows)))
        if (labels < 0).any():
            raise InputError(f"{(labels < 0).sum()} image(s) belong to no class that this network is trained on.")
        return labels.astype(np.int64)

    def build(self, pretrained: bool) -> nn.Module:
        if self.model == "A-PBS":
            return APBS(pretrained, self.attend)
        if self.detects_attacks:
            return DETECTORS[self.model](pretrained)
        return recogniser(self.model, len(self.classes), pretrained)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All but the data that decides the trained weights."""
        start = self.weights
        if start == "imagenet":
            start += ":" + weights.checksum("DenseNet121" if self.detects_attacks else self.model)
        elif self.model == "AlexNet":
            start += ":he"
        return {"method": METHOD, "model": self.model, "weights": start, "view": self.view, "seed": self.seed} | {
            "recipe": asdict(self.recipe),
            "attend": sorted(self.attend) if self.model == "A-PBS" else [],
        }

    @cached_property
    def key(self) -> str:
        """Names the trained network. The test set is left out, so testing on another set trains nothing."""
        train = self.split.train
        return digest([self.settings, self._fingerprints[0], self._outlines(train), self.labels(train).tolist()])

    @cached_property
    def test_key(self) -> str:
        """Names the test images."""
        return digest([self._fingerprints[1], self._outlines(self.split.test)])

    def _outlines(self, rows: pd.DataFrame) -> list[Any]:
        return (rows[OUTLINES].to_numpy(float).round(4) + 0.0).tolist() if needs_outlines(self.view) else []
