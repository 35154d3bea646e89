"""Bootstrap intervals that resample subjects.

Images of one person succeed or fail together, so resampling images would give intervals that are too narrow.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irislab import metrics
from irislab.errors import InputError
from irislab.metrics import Floats

type Metric = Callable[[Floats, Floats], float]


@dataclass(frozen=True)
class Scores:
    """Positive and negative scores, each with the subject whose image earned it."""

    positive: Floats
    negative: Floats
    positive_subjects: NDArray
    negative_subjects: NDArray


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def bootstrap(metric: Metric, scores: Scores, resamples: int = 500, level: float = 0.95, seed: int = 0) -> Estimate:
    """`metric` with its percentile interval. The bounds are NaN if either class comes from a single subject."""
    positive = metrics.as_scores(scores.positive, "positive")
    negative = metrics.as_scores(scores.negative, "negative")
    if (len(scores.positive_subjects), len(scores.negative_subjects)) != (positive.size, negative.size):
        raise InputError("Each score needs exactly one subject.")
    value = metric(positive, negative)
    names, owner = np.unique(np.concatenate([scores.positive_subjects, scores.negative_subjects]), return_inverse=True)
    owners = owner[: positive.size], owner[positive.size :]
    if any(np.ptp(side) == 0 for side in owners):
        return Estimate(value, np.nan, np.nan)

    # draws[r, s]: how often resample r picked subject s. A resample that lost a whole class has no metric.
    draws = np.random.default_rng(seed).multinomial(names.size, np.full(names.size, 1 / names.size), resamples)
    draws = draws[np.all([draws[:, np.unique(side)].any(axis=1) for side in owners], axis=0)]
    if metric is metrics.eer:
        values = _resampled_eers(positive, negative, owners, draws)
    else:
        values = np.array([metric(positive.repeat(d[owners[0]]), negative.repeat(d[owners[1]])) for d in draws])
    low, high = np.quantile(values, [(1 - level) / 2, (1 + level) / 2])
    return Estimate(value, float(low), float(high))


def _resampled_eers(positive: Floats, negative: Floats, owners: tuple[NDArray, NDArray], draws: NDArray) -> Floats:
    """The EER of every resample at once. The scores are ranked once; each resample then bisects for its crossing."""
    levels, rank = np.unique(-np.concatenate([positive, negative]), return_inverse=True)
    starts = np.arange(draws.shape[1]) * levels.size

    def acceptance(owner: NDArray, ranks: NDArray) -> Callable[[NDArray], Floats]:
        keys = np.sort(starts[owner] + ranks)
        before = keys.searchsorted(starts)
        total = draws @ np.bincount(owner, minlength=starts.size)
        return lambda cut: (draws * (keys.searchsorted(starts + cut[:, None]) - before)).sum(axis=1) / total

    # Both take, for each resample, how many of the highest score levels are accepted.
    tpr, fpr = acceptance(owners[0], rank[: positive.size]), acceptance(owners[1], rank[positive.size :])
    low, high = np.zeros(len(draws), int), np.full(len(draws), levels.size)
    while (high - low).max() > 1:
        middle = (low + high) // 2
        crossed = fpr(middle) >= 1 - tpr(middle)
        low, high = np.where(crossed, low, middle), np.where(crossed, middle, high)
    return metrics.mean_where_closest(np.c_[fpr(low), fpr(high)], 1 - np.c_[tpr(low), tpr(high)])
