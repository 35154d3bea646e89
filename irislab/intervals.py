"""Bootstrap intervals that resample subjects.

Images of one person succeed or fail together, so resampling images would give intervals that are too narrow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from irislab.errors import InputError, Unavailable
from irislab.metrics import Floats
from irislab.resampling import Metric, resampled

RESAMPLES = 500
UNLEARNT = "the network has not learnt its own training images"


@dataclass(frozen=True)
class Scores:
    """Positive and negative scores, each with the subject whose image earned it."""

    positive: Floats
    negative: Floats
    positive_subjects: NDArray
    negative_subjects: NDArray
    note: str = ""  # a caveat that tables repeat

    @classmethod
    def of(cls, values: ArrayLike, positive: ArrayLike, subjects: ArrayLike, note: str = "") -> Self:
        """From one score, or one row of scores, per image; a mask of the positive ones; and each image's subject."""
        values, positive = np.asarray(values), np.asarray(positive, bool)
        if positive.all() or not positive.any():
            raise Unavailable("these images give scores of one class only")
        names = pd.util.hash_array(np.asarray(subjects, str).astype(object)).astype(np.uint32)
        owners = np.broadcast_to(names, values.T.shape).T
        return cls(values[positive], values[~positive], owners[positive], owners[~positive], note)

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        """The scores of several folds as one set."""
        positive, negative, first, second, _ = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(np.concat(positive), np.concat(negative), np.concat(first), np.concat(second), caveats(*parts))


def as_sets(case: Scores | Sequence[Scores] | None) -> Sequence[Scores]:
    """One set of scores, several or none, as a sequence."""
    return [case] if isinstance(case, Scores) else case or []


def caveats(*cases: Scores | Sequence[Scores] | None) -> str:
    """What the notes of these scores say, each thing once."""
    notes = [one.note for case in cases for one in as_sets(case)]
    return "; ".join(dict.fromkeys(part for note in notes for part in note.split("; ") if part))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def bootstrap(metric: Metric, scores: Scores | Sequence[Scores], level: float = 0.95) -> Estimate:
    """`metric` with its percentile interval; of several sets, such as one per seed, their mean.

    The bounds are NaN if either class comes from a single subject.
    """
    return _weighted_sum(metric, _mean_of(scores, 1), level)


def difference(metric: Metric, first: Scores | Sequence[Scores], second: Scores | Sequence[Scores] | None) -> Estimate:
    """`first` minus `second`, paired: each resample draws the same subjects for both. None counts as 0."""
    return _weighted_sum(metric, _mean_of(first, 1) + ([] if second is None else _mean_of(second, -1)), 0.95)


def _mean_of(scores: Scores | Sequence[Scores], sign: int) -> list[tuple[float, Scores]]:
    sets = as_sets(scores)
    if not sets:
        raise Unavailable("the data gives no scores for this comparison")
    return [(sign / len(sets), one) for one in sets]


def _weighted_sum(metric: Metric, terms: list[tuple[float, Scores]], level: float) -> Estimate:
    value = float(sum(weight * metric(s.positive, s.negative) for weight, s in terms))
    if any(
        np.size(s.positive) != len(s.positive_subjects) or np.size(s.negative) != len(s.negative_subjects)
        for _, s in terms
    ):
        raise InputError("Each score needs exactly one subject.")
    sides = [pd.unique(side) for _, s in terms for side in (s.positive_subjects, s.negative_subjects)]
    if min(map(len, sides)) < 2:
        return Estimate(value, np.nan, np.nan)

    # draws[r, s]: how often resample r picked subject s. A resample that lost a whole class has no metric.
    names = np.unique(np.concatenate(sides))
    draws = np.random.default_rng(0).multinomial(names.size, np.full(names.size, 1 / names.size), RESAMPLES)
    draws = draws[np.all([draws[:, names.searchsorted(side)].any(axis=1) for side in sides], axis=0)]
    values = np.zeros(len(draws))
    for weight, s in terms:
        owners = names.searchsorted(s.positive_subjects), names.searchsorted(s.negative_subjects)
        values += weight * resampled(metric, np.ravel(s.positive), np.ravel(s.negative), owners, draws)
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return Estimate(value, float(low), float(high))
