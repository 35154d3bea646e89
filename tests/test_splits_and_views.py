from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irislab import read_manifest
from irislab.datasets import splits
from irislab.datasets.views import VIEWS, make_view
from irislab.ellipse import Ellipse
from irislab.errors import InputError, Unavailable
from irislab.grid import grid
from irislab.profiles import BUILT_IN, load_profile
from irislab.report.tables import published

FULL = pd.MultiIndex.from_product(
    [[f"{n:03}" for n in range(52)], range(-50, 51, 10), range(10)], names=["subject", "gaze_deg", "shot"]
).to_frame(index=False)


def test_the_eight_splits_have_the_papers_sizes():
    for name, theirs in published("karakaya/table1").set_index("train_set")["paper"].items():
        # The paper's set lacks 33 of its 5,720 images.
        assert 0 <= len(splits.gaze_split(FULL, name).train) - theirs <= 35


@pytest.mark.parametrize("name", [*splits.SPLITS, splits.FRONTAL_HOLD_OUT])
@pytest.mark.parametrize("seed", range(3))
def test_no_image_is_on_both_sides(name, seed):
    rows = FULL.sample(frac=[1, 0.8, 0.4][seed], random_state=seed)
    train, test = splits.gaze_split(rows, name)
    assert len(train) and len(test) and train.index.intersection(test.index).empty
    assert set(test["subject"]) <= set(train["subject"])


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), max_size=60), st.integers(0, 99))
def test_folds_are_subject_disjoint_and_balancing_is_even(extra, seed):
    pairs = [(n, n % 2 == 0) for n in range(5)] + extra
    rows = pd.DataFrame([(str(n), "attack" if a else "bona_fide") for n, a in pairs], columns=["subject", "label"])
    folds = splits.subject_folds(rows, seed=seed)
    assert all(not set(train["subject"]) & set(test["subject"]) for train, test in folds)
    assert sorted(i for fold in folds for i in fold.test.index) == list(rows.index)
    assert set(splits.balance(rows, seed)["label"].value_counts()) == {rows["label"].value_counts().min()}


def test_what_the_london_photographs_support(reference):
    rows = read_manifest(reference / "london" / "manifest.csv")
    cases = grid(lambda name: splits.gaze_split(rows, name), name=["F", "O-s1", "O-s2", "O-o3"])
    assert [tuple(map(len, split)) for split in cases.values()] == [(208, 208), (104, 104)]
    with pytest.raises(Unavailable, match="-30, 30 degrees"):
        cases["O-o3"]


def test_views_keep_the_right_parts():
    pupil, iris = Ellipse(700, 500, 60, 70, 0), Ellipse(700, 500, 150, 205, 0)
    image = np.select([pupil.mask((1024, 1280)), iris.mask((1024, 1280))], [60, 120], 240).astype(np.uint8)
    views = {view: make_view(image, view, 227, (pupil, iris)) for view in VIEWS}
    tones = {view: [tone for tone in (0, 60, 120, 240) if np.mean(v == tone) > 0.005] for view, v in views.items()}
    for region in ("Periocular", "Ocular"):
        assert [tones[region + part] for part in ("", "Iris", "NoIris")] == [[60, 120, 240], [0, 120], [0, 240]]
    assert np.mean(views["NormalizedIris"] == 120) > 0.98
    assert np.sum(views["Ocular"][:, 113] < 180) == pytest.approx(205, abs=1)


def test_the_strip_runs_clockwise_from_three_o_clock():
    image = np.zeros((200, 200), np.uint8)
    image[100:, 100:] = 255
    strip = make_view(image, "NormalizedIris", 64, (Ellipse(100, 100, 20, 20, 1.0), Ellipse(100, 100, 80, 80, 0)))
    assert strip[:, 2:14].min() > 200 > strip[:, 18:62].max()


def test_profiles(tmp_path):
    assert [load_profile(name).name for name in BUILT_IN] == ["paper", "quick", "study"]
    (file := tmp_path / "mine.toml").write_text('extends = "paper"\n[pad]\nrate = 1')
    assert load_profile(file).pad == replace(load_profile("paper").pad, rate=1.0)
    for text, message in [
        ("[pad]\nepoch = 1", "Did you mean 'epochs'"),
        ("[pad]\nepochs = 0", "from 1"),
        ("[pad", "mine"),
        ("[design]\nslow_views = ['ocular']", "Did you mean 'Ocular'"),
        ("[design]\nslow_views = 'Ocular'", "of type list"),
        ("[design]\nfast_models = ['googlenet']", "Did you mean 'GoogLeNet'"),
    ]:
        file.write_text(text)
        with pytest.raises(InputError, match=message):
            load_profile(file)


def test_only_a_slow_view_gets_twice_the_updates(tmp_path):
    (file := tmp_path / "mine.toml").write_text(
        "[design]\nslow_views = ['Ocular']\n[recognition]\nmin_steps = 7\n[random_start]\nmin_steps = 9"
    )
    profile = load_profile(file)
    assert profile.recognition_from("imagenet", "OcularIris") == profile.recognition
    assert profile.recognition_from("imagenet", "Ocular") == replace(profile.recognition, min_steps=14)
    assert profile.recognition_from("random", "Ocular").min_steps == 18


def test_only_a_fast_model_from_random_weights_gets_half_the_updates(tmp_path):
    (file := tmp_path / "mine.toml").write_text("[design]\nfast_models = ['GoogLeNet']\n[random_start]\nmin_steps = 9")
    profile = load_profile(file)
    assert profile.recognition_from("imagenet", "Ocular", "GoogLeNet") == profile.recognition
    for model, updates in [("GoogLeNet", 5), ("AlexNet", 9), ("", 9)]:
        assert profile.recognition_from("random", "Ocular", model).min_steps == updates
