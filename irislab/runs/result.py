"""What a run yields."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from irislab.errors import Unavailable
from irislab.intervals import UNLEARNT, Scores
from irislab.runs.description import Run


@dataclass(frozen=True, eq=False)
class Result:
    run: Run
    outputs: NDArray[np.float32] = field(repr=False)  # attack logits (N,), or log-probabilities (N, classes)
    record: dict[str, Any] = field(repr=False)  # the training's settings, log and provenance
    source: str  # "shipped", "cached" or "trained"

    @property
    def test(self) -> pd.DataFrame:
        """The manifest rows that `outputs` belongs to."""
        return self.run.split.test

    @property
    def log(self) -> pd.DataFrame:
        return pd.DataFrame(self.record["log"])

    @property
    def provenance(self) -> dict[str, Any]:
        return self.record["provenance"]

    @property
    def identity(self) -> list[Any]:
        """Names the trained weights. Two trainings of one run can differ, and then so do their logs."""
        return [self.run.key, self.record["log"]]

    @property
    def has_learnt(self) -> bool:
        """Whether the last epoch's accuracy was at least halfway from chance to perfect."""
        return self.record["log"][-1]["accuracy"] >= (1 + 1 / len(self.run.classes)) / 2

    def scores(self, where: ArrayLike | None = None) -> Scores:
        """Positive and negative scores of the test images, or of those that the mask `where` picks.

        A detector gives each image a probability of attack. A recogniser gives each one genuine log-probability,
        and an impostor one for every other eye.
        """
        picked = np.ones(len(self.test), bool) if where is None else np.asarray(where, bool)
        if not picked.any():
            raise Unavailable("the test set has no such images")
        outputs, labels = self.outputs[picked], self.run.labels(self.test)[picked]
        if self.run.detects_attacks:
            outputs, positive = expit(outputs.astype(np.float64)), labels == 1  # in float32, sure answers tie at 1
        else:
            positive = labels[:, None] == np.arange(outputs.shape[1])
        note = "; ".join(filter(None, [self.run.note, UNLEARNT * (not self.has_learnt)]))
        return Scores.of(outputs, positive, self.test["subject"][picked], note)
