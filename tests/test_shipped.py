"""What the package ships is what the code makes today."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from irislab import hardware, iriscode, stored, training
from irislab.baselines import lbp_svm
from irislab.datasets.databases import LENS_STUDIES, LIVDET
from irislab.datasets.splits import (
    FRONTAL_HOLD_OUT,
    SPLITS,
    Split,
    attack_split,
    balanced,
    first_subjects,
    gaze_split,
    group_sizes,
    subject_folds,
)
from irislab.datasets.views import FRAME, VIEWS, stream_views, supports
from irislab.lesson import Lesson
from irislab.models import DETECTORS, LEVELS, RECOGNISERS
from irislab.runs import Run, embedding_scores, execute, load_network, score_cam_maps
from irislab.storage import SHIPPED
from irislab.synthetic import VERSION, collections


@pytest.fixture
def lesson(tmp_path, cache):
    """With an empty cache, so that every frame is rendered afresh."""
    return Lesson("study", out=tmp_path)


def shipped(function, *arguments):
    value, source = stored.stored(function, *arguments)
    assert source == "shipped"
    return value


def converged(run, accuracy):
    result = execute(run)
    assert result.source == "shipped" and result.log["accuracy"].iloc[-1] > accuracy
    return result


def test_it_is_small():
    assert 0 < sum(file.stat().st_size for file in SHIPPED.rglob("*.*")) <= 30e6


def test_shipped_scores_are_measured_without_the_slowest_imports(tmp_path):
    program = """
import sys
from irislab.datasets.splits import attack_split
from irislab.grid import grid
from irislab.lesson import Lesson
from irislab.models import DETECTORS
from irislab.report.tables import measure
from irislab.runs import Result, Run

lesson = Lesson("study")
split = attack_split(lesson.attacks("IIITD-WVU"))
runs = grid(lambda model: Run(split, model, lesson.profile.pad), model=DETECTORS)
measure(lesson.run(runs).map(Result.scores), "EER")
print({"torch", "sklearn", "scipy.stats"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.split("\n")[:2] == ["  Runs: 3 shipped with the package.", "set()"]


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


def detector(lesson, model):
    return execute(Run(attack_split(lesson.attacks("IIITD-WVU")), model, lesson.profile.pad))


def ledger_rows(result):
    """The images whose Score-CAM maps notebook 41 measures."""
    shuffled = result.test[supports(result.test, "Ocular")].sample(frac=1, random_state=0)
    return shuffled.drop_duplicates(["subject", "label"]).groupby("label").head(6)


@pytest.fixture
def no_training(monkeypatch, cache):
    """Float32 too, so that the tolerances need not allow for two machines' rounding."""
    monkeypatch.setattr(training, "fit", lambda *_: pytest.fail("a shipped run was trained"))
    monkeypatch.setenv("IRISLAB_PRECISION", "float32")


@pytest.mark.parametrize("model", DETECTORS)
def test_a_shipped_network_gives_the_shipped_scores_on_fresh_renders(model, no_training, lesson):
    result = detector(lesson, model)
    images = stream_views(result.test[:16], FRAME, result.run.recipe.size)
    assert result.source == "shipped" and result.outputs[:16].std() > 0.5
    assert training.predict(load_network(result), images, hardware.detect()) == pytest.approx(
        result.outputs[:16], abs=0.1
    )


def test_the_studys_ocular_recognisers_are_shipped_and_converged(no_training, lesson):
    for name in {*SPLITS, FRONTAL_HOLD_OUT} - {"O"}:
        converged(Run(gaze_split(lesson.eyes(), name), "ResNet50", lesson.profile.recognition, "Ocular"), 0.99)


@pytest.mark.parametrize(("seed", "accuracy"), [(0, 0.98), (1, 0.98), (2, 0.97)])
def test_the_studys_livdet_detectors_are_shipped_and_converged(seed, accuracy, no_training, lesson):
    splits = [attack_split(lesson.attacks(database), seed) for database in LIVDET]
    for source, target, model in product(splits, splits, DETECTORS):
        converged(Run(Split(source.train, target.test), model, lesson.profile.pad, seed=seed), accuracy)


@pytest.mark.parametrize("train_set", ["F", "O-s1"])
def test_the_studys_groups_views_and_random_starts_are_shipped_and_converged(train_set, no_training, lesson):
    profile = lesson.profile
    everyone, split = lesson.eyes(profile.rig.most_subjects), gaze_split(lesson.eyes(), train_set)
    for size in (50, 75, 90):
        group = gaze_split(first_subjects(everyone, size), train_set)
        converged(Run(group, "ResNet50", profile.recognition, "Ocular"), 0.99)
    for view in VIEWS:
        converged(Run(split, "ResNet50", profile.recognition_from("imagenet", view), view), 0.98)
    for model in RECOGNISERS:
        recipe = profile.recognition_from("random", "Periocular", model)
        converged(Run(split, model, recipe, "Periocular", "random"), 0.98)


def test_the_studys_ablations_are_shipped_and_converged(no_training, lesson):
    split, recipe = attack_split(lesson.attacks("IIITD-WVU")), lesson.profile.pad
    runs = [Run(split, "A-PBS", recipe, attend=attend) for attend in [(), *combinations(LEVELS, 2)]]
    runs += [Run(split, "A-PBS", replace(recipe, pixel_weight=weight)) for weight in (0.0, 0.8)]
    for run in runs:
        converged(run, 0.98)


@pytest.mark.parametrize("database", LENS_STUDIES)
def test_the_studys_lens_detectors_are_shipped_and_converged(database, no_training, lesson):
    for fold, model in product(subject_folds(lesson.attacks(database)), DETECTORS):
        converged(Run(balanced(fold), model, lesson.profile.pad), 0.98)


def test_the_studys_newcomers_are_shipped(no_training, lesson):
    eyes = lesson.eyes(lesson.profile.rig.most_subjects)
    known = first_subjects(eyes, group_sizes(eyes)[50])
    newcomers = gaze_split(eyes.drop(known.index), "F")
    result = converged(Run(gaze_split(known, "O-s1"), "ResNet50", lesson.profile.recognition, "Ocular"), 0.99)
    shipped(embedding_scores, result, gaze_split(known, "F").train, result.test)
    embeddings = shipped(embedding_scores, result, *newcomers)
    gabor = shipped(iriscode.gallery_scores, newcomers, iriscode.PAPER)
    assert len(embeddings.positive) == len(gabor.positive) == len(newcomers.test)


def test_a_shipped_network_gives_the_shipped_score_cam_map(no_training, lesson):
    result = detector(lesson, "A-PBS")
    rows = ledger_rows(result)
    assert rows["label"].value_counts().tolist() == [6, 6]
    maps = shipped(score_cam_maps, result, rows)
    assert maps[0].any() and np.abs(score_cam_maps(result, rows[:1])[0] - maps[0]).mean() < 0.01


def test_the_shipped_outlines_are_the_renderers(lesson):
    eyes = lesson.eyes()
    outlines = shipped(collections.outlines, eyes["path"].tolist(), VERSION)
    assert np.abs(collections.outlines(eyes["path"][::20].tolist(), VERSION) - outlines[::20]).max() <= 1
