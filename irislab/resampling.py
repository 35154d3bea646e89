"""A metric's value in every bootstrap resample. The common metrics sort or sum their scores once, not once each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irislab import metrics
from irislab.metrics import Floats

type Metric = Callable[[Floats, Floats], float]
type Owners = tuple[NDArray, NDArray]  # for each positive and each negative score, its subject's number


class Moments(NamedTuple):
    mean: Any
    sd: Any


@dataclass(frozen=True)
class OfMoments:
    """A metric that needs only the mean and the deviation of the positive and of the negative scores."""

    formula: Callable[[Moments, Moments], Any]

    def __call__(self, positive: Floats, negative: Floats) -> float:
        return float(self.formula(*(Moments(side.mean(), side.std()) for side in (positive, negative))))


@dataclass(frozen=True)
class PadError:
    """One field of `metrics.pad_errors`, which needs only each subject's count of mistakes."""

    name: str

    def __call__(self, attack: Floats, bona_fide: Floats) -> float:
        return getattr(metrics.pad_errors(attack, bona_fide), self.name)


def resampled(metric: Metric, positive: Floats, negative: Floats, owners: Owners, draws: NDArray) -> Floats:
    """`draws[r, s]` says how often resample r picked subject s."""
    if isinstance(metric, OfMoments):
        return metric.formula(_moments(positive, owners[0], draws), _moments(negative, owners[1], draws))
    if isinstance(metric, PadError):
        missed = _sums(owners[0], draws, positive < metrics.THRESHOLD, None)
        refused = _sums(owners[1], draws, negative >= metrics.THRESHOLD, None)
        return getattr(metrics.PadErrors.of(*missed, *refused), metric.name)
    shortcuts: dict[Metric, Callable[..., Floats]] = {metrics.eer: _eers, metrics.auc: _aucs, metrics.tdr_at_fdr: _tdrs}
    if metric in shortcuts:
        return shortcuts[metric](positive, negative, owners, draws)
    return np.array([metric(positive.repeat(draw[owners[0]]), negative.repeat(draw[owners[1]])) for draw in draws])


def _sums(owner: NDArray, draws: NDArray, *terms: NDArray | None) -> list[Floats]:
    """Each term's sum over the scores of each resample. None counts them."""
    return [draws @ np.bincount(owner, term, draws.shape[1]) for term in terms]


def _moments(scores: Floats, owner: NDArray, draws: NDArray) -> Moments:
    centred = scores - (centre := scores.mean())
    count, first, second = _sums(owner, draws, None, centred, centred**2)
    return Moments(centre + first / count, np.sqrt(np.maximum(second / count - (first / count) ** 2, 0)))


def _tdrs(positive: Floats, negative: Floats, owners: Owners, draws: NDArray) -> Floats:
    """An attack is caught if it outscores the first bona fide image that would take the FDR past its limit."""
    order, values = (-negative).argsort(), []
    owner = owners[1][order]
    for draw in draws:
        false, weights = draw[owner].cumsum(), draw[owners[0]]
        bar = negative[order[(false / false[-1]).searchsorted(metrics.FDR, "right")]]
        values.append(weights @ (positive > bar) / weights.sum())
    return np.array(values)


def _aucs(positive: Floats, negative: Floats, owners: Owners, draws: NDArray) -> Floats:
    """A subject's negatives between the same two positives merge. A resample counts those below each positive."""
    levels, at = np.unique(positive, return_inverse=True)
    places = levels.searchsorted(negative, "left") + levels.searchsorted(negative, "right")  # level i lies at 2i + 1
    keys, sizes = np.unique(places * draws.shape[1] + owners[1], return_counts=True)
    places, owner = np.divmod(keys, draws.shape[1])
    below, up_to, values = places.searchsorted(2 * at + 1, "left"), places.searchsorted(2 * at + 1, "right"), []
    for draw in draws:
        count = np.r_[0, (sizes * draw[owner]).cumsum()]
        values.append(np.average(count[below] + count[up_to], weights=draw[owners[0]]) / (2 * count[-1]))
    return np.array(values)


def _eers(positive: Floats, negative: Floats, owners: Owners, draws: NDArray) -> Floats:
    """The EER of every resample at once. The scores are ranked once; each resample then bisects for its crossing."""
    levels, rank = np.unique(-np.concatenate([positive, negative]), return_inverse=True)
    starts = np.arange(draws.shape[1]) * levels.size

    def acceptance(owner: NDArray, ranks: NDArray) -> Callable[[NDArray], Floats]:
        keys = np.sort(starts[owner] + ranks)
        before = keys.searchsorted(starts)
        (total,) = _sums(owner, draws, None)
        return lambda cut: (draws * (keys.searchsorted(starts + cut[:, None]) - before)).sum(axis=1) / total

    # Both take, for each resample, how many of the highest score levels are accepted.
    tpr, fpr = acceptance(owners[0], rank[: positive.size]), acceptance(owners[1], rank[positive.size :])
    low, high = np.zeros(len(draws), int), np.full(len(draws), levels.size)
    while (high - low).max() > 1:
        middle = (low + high) // 2
        crossed = fpr(middle) >= 1 - tpr(middle)
        low, high = np.where(crossed, low, middle), np.where(crossed, middle, high)
    return metrics.mean_where_closest(np.c_[fpr(low), fpr(high)], 1 - np.c_[tpr(low), tpr(high)])
