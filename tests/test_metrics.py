import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

from irislab import metrics
from irislab.datasets.scorefile import read_scores
from irislab.errors import InputError
from irislab.intervals import Estimate, Scores, bootstrap, difference
from irislab.report.claims import verdict
from irislab.report.tables import MEASURES

tied = st.lists(st.integers(0, 6), min_size=1, max_size=25)
ALL = [metrics.eer, metrics.auc, metrics.fisher_ratio, metrics.d_prime, metrics.tdr_at_fdr, metrics.pad_errors]


def test_every_reference_value(reference):
    expected = json.loads((reference / "scores" / "expected.json").read_text())
    assert len(expected) == 8
    for name, values in expected.items():
        s = read_scores(reference / "scores" / f"{name}.csv")
        errors = metrics.pad_errors(s.positive, s.negative)._asdict()
        for metric, value in values.items():
            ours = errors[metric] if metric in errors else getattr(metrics, metric)(s.positive, s.negative)
            assert ours == pytest.approx(math.nan if value is None else value, abs=5e-4, nan_ok=True), (name, metric)


@given(tied, tied)
def test_rates_equal_a_search_over_thresholds(positive, negative):
    positive, negative = np.array(positive), np.array(negative)
    points = [(np.mean(negative >= t), np.mean(positive < t)) for t in range(7, -1, -1)]
    closest = min(points, key=lambda p: round(abs(p[0] - p[1]), 12))
    assert metrics.eer(positive, negative) == pytest.approx(np.mean(closest))
    assert metrics.tdr_at_fdr(positive, negative, 0.25) == pytest.approx(max(1 - m for f, m in points if f <= 0.25))
    assert metrics.auc(positive, negative) == pytest.approx((np.sign(positive[:, None] - negative).mean() + 1) / 2)


@given(tied, tied)
def test_the_roc_is_scikit_learns(positive, negative):
    theirs = roc_curve([1] * len(positive) + [0] * len(negative), positive + negative, drop_intermediate=False)
    assert np.array_equal(metrics.roc(positive, negative), theirs)


def test_a_score_at_the_threshold_is_an_attack():
    assert metrics.pad_errors([0.5, 0.4], [0.5, 0.1, 0.1, 0.1]) == pytest.approx((0.5, 0.25, 0.375, 4 / 6))
    assert metrics.apcer_by_type([0.5, 0.4, 0.1], ["lens", "lens", "print"]) == {"lens": 0.5, "print": 1}


@pytest.mark.parametrize("metric", ALL)
@pytest.mark.parametrize(("bad", "message"), [([], "empty"), ([0.1, math.nan], "NaN")])
def test_unusable_scores(metric, bad, message):
    for pair in ([bad, [0.5]], [[0.5], bad]):
        with pytest.raises(InputError, match=message):
            metric(*pair)


def test_the_fdr_caveat_ends_at_500_images():
    assert "499 bona fide" in metrics.fdr_caveat(499)
    assert metrics.fdr_caveat(500) == ""


def clustered(seed, copies=1):
    rng = np.random.default_rng(seed)
    subject, positive = np.arange(240) // 20, np.arange(240) % 2 == 0
    values = np.round(rng.normal(positive * rng.uniform(0, 3, 12)[subject]), 1)
    return Scores.of(*(np.tile(part, copies) for part in (values, positive, subject)))


@pytest.mark.parametrize("name", ["EER", "AUC", "TDR", "genuine mean", "impostor sd", "APCER", "BPCER", "HTER", "CCR"])
@pytest.mark.parametrize("seed", range(2))
def test_fast_resampling_equals_the_plain_way(name, seed):
    metric, scores = MEASURES[name].function, clustered(seed)
    assert bootstrap(metric, scores) == pytest.approx(bootstrap(lambda p, n: metric(p, n), scores))


def test_more_images_of_the_same_people_do_not_narrow_the_interval():
    few = bootstrap(metrics.eer, clustered(0))
    assert few.low < few.value < few.high
    assert bootstrap(metrics.eer, clustered(0, copies=10)) == pytest.approx(few)


def test_differences_are_paired():
    a, b = clustered(0), clustered(1)
    assert difference(metrics.eer, a, a) == (0, 0, 0)
    forth, back = difference(metrics.eer, a, b), difference(metrics.eer, b, a)
    assert (forth.value, forth.low) == pytest.approx((-back.value, -back.high))


@pytest.mark.parametrize(
    ("low", "high", "word"),
    [(-3, -1, "holds"), (1, 3, "does not hold"), (-1, 1, "inconclusive"), (0, 0, "inconclusive")],
)
def test_verdicts(low, high, word):
    assert verdict(Estimate(0, low, high), -math.inf, 0) == word
