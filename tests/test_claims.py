from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from irislab.datasets.splits import gaze_split
from irislab.grid import grid
from irislab.intervals import UNLEARNT, Scores
from irislab.lesson import Lesson
from irislab.report import plots
from irislab.report.claims import Ledger
from irislab.report.tables import measure
from irislab.runs import Result, Run


def scores(margin):
    positive = np.tile([True, False], 200)
    return Scores.of(np.random.default_rng(0).normal(margin * positive), positive, np.arange(400) // 10)


def judged(first, second):
    ledger = Ledger()
    ledger.add("1", "the first is better", "none", "first - second", lambda: (first, second))
    return ledger.table().iloc[0]


@pytest.mark.parametrize(
    ("first", "second", "expected"), [(4, 1, "holds"), (1, 4, "does not hold"), (2, 2, "inconclusive")]
)
def test_a_verdict_follows_the_paired_difference(first, second, expected):
    assert judged(scores(first), scores(second))["verdict"] == expected


def test_beating_a_network_that_has_not_learnt_proves_nothing():
    row = judged(scores(4), [scores(0), replace(scores(0), note=UNLEARNT)])
    assert row["ci_high"] < 0 and (row["verdict"], row["note"]) == ("inconclusive", UNLEARNT)


@pytest.mark.parametrize(("accuracy", "note"), [(0.5, UNLEARNT), (0.6, "")])
def test_a_table_marks_a_seed_that_has_not_learnt(accuracy, note, tmp_path):
    lesson = Lesson("quick", out=tmp_path)  # ten eyes, so chance is 0.1
    run = Run(gaze_split(lesson.eyes(), "F"), "AlexNet", lesson.profile.recognition, "Periocular", "random")
    outputs = np.random.default_rng(0).normal(size=(len(run.split.test), len(run.classes)))
    seeds = [Result(run, outputs, {"log": [{"accuracy": last}]}, "trained").scores() for last in (1, accuracy)]
    assert measure(grid(lambda model: seeds, model=["AlexNet"]), "EER")["note"].tolist() == [note]


def test_a_roc_legend_marks_a_network_that_has_not_learnt():
    axes = Figure().subplots()
    plots.roc(axes, grid(lambda note: replace(scores(0), note=note), note=["another caveat", UNLEARNT]))
    assert [text.get_text().endswith("(not learnt)") for text in axes.get_legend().texts] == [False, True]
