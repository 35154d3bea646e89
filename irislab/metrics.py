"""Error rates and separability of two sets of scores.

A higher score means positive (an attack, or a genuine pair), and a score equal to the threshold counts as positive.
Every rate is a fraction.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from irislab.errors import InputError

type Floats = NDArray[np.float64]

FDR = 0.002  # the false detection rate at which Fang et al. report the TDR
THRESHOLD = 0.5  # the score from which they call an image an attack


class Roc(NamedTuple):
    fpr: Floats
    tpr: Floats
    thresholds: Floats


class Det(NamedTuple):
    fpr: Floats
    fnr: Floats
    thresholds: Floats


class PadErrors(NamedTuple):
    apcer: float
    bpcer: float
    hter: float
    ccr: float

    @classmethod
    def of(cls, missed: Any, attacks: Any, refused: Any, bona_fide: Any) -> "PadErrors":
        """From counts of images, or from arrays of such counts."""
        apcer, bpcer = missed / attacks, refused / bona_fide
        return cls(apcer, bpcer, (apcer + bpcer) / 2, 1 - (missed + refused) / (attacks + bona_fide))


def as_scores(values: ArrayLike, name: str) -> Floats:
    """`values` as a flat array, refusing what no metric can use."""
    scores = np.asarray(values, dtype=np.float64).ravel()
    if scores.size == 0:
        raise InputError(f"The {name} scores are empty: each class needs at least one score.")
    if bad := np.count_nonzero(~np.isfinite(scores)):
        raise InputError(f"{bad} of the {scores.size} {name} scores are NaN or infinite.")
    return scores


def _both(positive: ArrayLike, negative: ArrayLike) -> tuple[Floats, Floats]:
    return as_scores(positive, "positive"), as_scores(negative, "negative")


def roc(positive: ArrayLike, negative: ArrayLike) -> Roc:
    """Every operating point, from accepting nothing to accepting everything."""
    first, second = map(np.sort, _both(positive, negative))
    thresholds = np.unique(np.concatenate([first, second, [np.inf]]))
    tpr, fpr = ((side.size - side.searchsorted(thresholds)) / side.size for side in (first, second))
    return Roc(fpr[::-1], tpr[::-1], thresholds[::-1])


def det(positive: ArrayLike, negative: ArrayLike) -> Det:
    """The ROC's operating points, as one error rate against the other."""
    fpr, tpr, thresholds = roc(positive, negative)
    return Det(fpr, 1 - tpr, thresholds)


def mean_where_closest(fpr: Floats, fnr: Floats) -> Floats:
    """The mean of two error rates where they are closest along the last axis. A tie goes to the first point."""
    closest = np.abs(fpr - fnr).round(12).argmin(axis=-1, keepdims=True)
    return np.take_along_axis((fpr + fnr) / 2, closest, axis=-1)[..., 0]


def eer(positive: ArrayLike, negative: ArrayLike) -> float:
    """Equal error rate: the mean of the two error rates at the threshold where they are closest."""
    fpr, fnr, _ = det(positive, negative)
    return float(mean_where_closest(fpr, fnr))


def auc(positive: ArrayLike, negative: ArrayLike) -> float:
    """Area under the ROC curve. A tie counts half."""
    first, second = map(np.sort, _both(positive, negative))
    return float((second.searchsorted(first, "left") + second.searchsorted(first, "right")).mean() / (2 * second.size))


def fisher_ratio(positive: ArrayLike, negative: ArrayLike) -> float:
    """(m1 - m2)^2 / (v1 + v2), with population variances. NaN if neither class varies."""
    first, second = _both(positive, negative)
    if np.ptp(first) == 0 and np.ptp(second) == 0:
        return math.nan
    return float((first.mean() - second.mean()) ** 2 / (first.var() + second.var()))


def d_prime(positive: ArrayLike, negative: ArrayLike) -> float:
    """Decidability: abs(m1 - m2) / sqrt((v1 + v2) / 2)."""
    return math.sqrt(2 * fisher_ratio(positive, negative))


def tdr_at_fdr(attack: ArrayLike, bona_fide: ArrayLike, fdr: float = FDR) -> float:
    """The best true detection rate whose false detection rate does not exceed `fdr`."""
    if not 0 <= fdr <= 1:
        raise InputError(f"fdr is a fraction from 0 to 1, not {fdr}.")
    fpr, tpr, _ = roc(attack, bona_fide)
    return float(tpr[fpr <= fdr].max())


def fdr_caveat(bona_fide_images: int, fdr: float = FDR) -> str:
    """What a table must say if one false detection already exceeds `fdr`; otherwise an empty string."""
    if bona_fide_images * fdr >= 1:
        return ""
    return (
        f"{bona_fide_images} bona fide images cannot resolve an FDR of {100 * fdr:g}% "
        f"({math.ceil(1 / fdr)} can): this is the TDR with no false detection"
    )


def pad_errors(attack: ArrayLike, bona_fide: ArrayLike, threshold: float = THRESHOLD) -> PadErrors:
    """APCER over all attacks pooled, BPCER, their mean, and the share of all images classified correctly."""
    if math.isnan(threshold):
        raise InputError("The threshold is NaN.")
    missed = as_scores(attack, "attack") < threshold
    refused = as_scores(bona_fide, "bona fide") >= threshold
    return PadErrors.of(int(missed.sum()), missed.size, int(refused.sum()), refused.size)


def apcer_by_type(attack: ArrayLike, attack_type: ArrayLike, threshold: float = THRESHOLD) -> dict[str, float]:
    """APCER for each kind of attack, as ISO/IEC 30107-3 reports it."""
    missed = as_scores(attack, "attack") < threshold
    kinds = np.asarray(attack_type, dtype=str)
    if kinds.shape != missed.shape:
        raise InputError(f"There are {missed.size} attack scores but {kinds.size} attack types.")
    return {str(kind): float(missed[kinds == kind].mean()) for kind in np.unique(kinds)}
