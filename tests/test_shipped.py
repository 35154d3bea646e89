"""What the package ships is what the code makes today."""

import numpy as np
import pytest

from irislab import iriscode, stored
from irislab.baselines import lbp_svm
from irislab.datasets.splits import balanced, first_subjects, gaze_split, subject_folds
from irislab.lesson import Lesson
from irislab.storage import SHIPPED


@pytest.fixture
def lesson(tmp_path, cache):
    """With an empty cache, so that every frame is rendered afresh."""
    return Lesson("study", out=tmp_path)


def shipped(function, *arguments):
    value, source = stored.stored(function, *arguments)
    assert source == "shipped"
    return value


def test_it_is_small():
    assert 0 < sum(file.stat().st_size for file in SHIPPED.rglob("*.*")) <= 30e6


def test_the_shipped_distances_are_the_matchers(lesson):
    eyes = lesson.eyes()
    matrix = shipped(iriscode.distance_matrix, eyes, iriscode.PAPER)
    assert np.abs(iriscode.distance_matrix(eyes[::60], iriscode.PAPER) - matrix[::60, ::60]).mean() < 0.002
    gallery = shipped(iriscode.gallery_scores, gaze_split(eyes, "F"), iriscode.PAPER)
    again = iriscode.gallery_scores(gaze_split(first_subjects(eyes, 2), "F"), iriscode.PAPER)
    assert np.abs(gallery.positive[:80] - again.positive).mean() < 0.002


def test_the_shipped_lbp_scores_are_the_detectors(lesson):
    split = balanced(subject_folds(lesson.attacks("NDCLD15"))[0])
    assert lbp_svm(split).positive == pytest.approx(shipped(lbp_svm, split).positive, abs=0.02)
