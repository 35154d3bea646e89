from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest

from irislab import iriscode, metrics
from irislab.datasets.images import load_image, save_image
from irislab.datasets.splits import Split
from irislab.ellipse import Ellipse
from irislab.iriscode.pipeline import NoIrisWarning
from irislab.profiles import load_profile
from irislab.synthetic import collections, render

CODES = pytest.mark.parametrize("code", [iriscode.PAPER, iriscode.DENSE], ids=["paper", "dense"])


def overlap(a, b, shape):
    return (a.mask(shape) & b.mask(shape)).sum() / (a.mask(shape) | b.mask(shape)).sum()


def osiris_images(reference):
    return [reference / "osiris" / f"synthetic{n}{kind}.png" for kind in ("", "_rot3", "_cos30") for n in (1, 2, 3)]


def test_outlines_agree_with_osiris(reference):
    for file in osiris_images(reference)[:6]:  # OSIRIS fits circles, so the squeezed copies are no yardstick
        counts, points = np.split(np.array(file.with_name(f"{file.stem}_para.txt").read_text().split(), float), [2])
        pupil, iris = map(Ellipse.fit, np.split(points.reshape(-1, 3)[:, :2], [int(counts[0])]))
        found = iriscode.segment(load_image(file))
        assert overlap(found.pupil, pupil, (480, 640)) > 0.9 and overlap(found.iris, iris, (480, 640)) > 0.88


@CODES
def test_turned_and_squeezed_copies_match_and_other_eyes_do_not(reference, code):
    matrix = iriscode.distance_matrix(pd.DataFrame({"path": list(map(str, osiris_images(reference)))}), code)
    same = np.equal.outer(np.arange(9) % 3, np.arange(9) % 3)
    assert matrix[same].max() < 0.3 and matrix[~same].min() > 0.38


def test_the_outline_follows_the_eye_through_the_clip(reference):
    clip, frames = cv2.VideoCapture(str(reference / "nir_samples" / "deepvog_clip.mp4")), []
    while (read := clip.read())[0]:
        frames.append(read[1][..., 0].copy())
    followed, centres = [], []
    for frame in frames[30:1050:16]:  # the clip starts in the dark, and ends in a blink
        pupil, iris, _ = iriscode.segment(frame)
        darkest = cv2.minMaxLoc(cv2.blur(frame, (35, 35)))[2]
        followed.append(pupil.level(*np.array(darkest)) < 1 and 85 < max(iris.rx, iris.ry) < 150)
        centres.append(pupil.cx)
    assert np.mean(followed) > 0.93 and np.ptp(centres) > 120


@pytest.mark.parametrize(
    "options",
    [{"width": 320}, {"width": 1280}, {"gaze_deg": -50}, {"gaze_deg": 40}, {"sensor": "ring"}, {"sensor": "handheld"}],
    ids=str,
)
def test_rendered_eyes_are_segmented(options):
    frames = [render(**{"subject": subject, "gaze_deg": 0} | options) for subject in range(3)]
    assert np.median([overlap(iriscode.segment(f.image).iris, f.iris, f.image.shape) for f in frames]) > 0.94


def test_an_iris_cut_by_the_frame_with_a_faint_limbus():
    frame = render(1, 0, sensor="ring")
    level, left = np.median(frame.image[frame.mask]), round(frame.iris.cx - 0.75 * frame.iris.rx)
    image = np.interp(frame.image, [0, level, 250, 255], [20, 150, 185, 255]).astype(np.uint8)[:, left:]
    found = iriscode.segment(image)
    assert overlap(found.iris, frame.iris._replace(cx=frame.iris.cx - left), image.shape) > 0.9
    assert frame.mask[:, left:][found.mask].mean() > 0.9


@pytest.mark.parametrize("kind", ["flat", "noise", "skin", "tiny"])
def test_no_iris_is_not_guessed_at(kind):
    noise = np.random.default_rng(0).integers(0, 255, (240, 320), dtype=np.uint8)
    image = {"flat": noise * 0, "noise": noise, "skin": render(0, 0).image[420:], "tiny": noise[:3, :3]}[kind]
    with pytest.raises(iriscode.NoIris):
        iriscode.segment(image)


def test_images_without_a_code_are_counted_and_never_match(tmp_path):
    save_image(np.zeros((100, 100), np.uint8), tmp_path / "blank.png")
    paths = ["synthetic:subject=0", "synthetic:subject=1", "synthetic:subject=1&shot=1", str(tmp_path / "blank.png")]
    rows = pd.DataFrame({"path": paths, "subject": list("0110")})
    with pytest.warns(NoIrisWarning, match="1 of 4"):
        matrix = iriscode.distance_matrix(rows)
    assert np.isnan(matrix[3]).all() and np.isnan(matrix[:, 3]).all() and (matrix.diagonal()[:3] == 0).all()
    with pytest.warns(NoIrisWarning):
        scores = iriscode.gallery_scores(Split(rows[:2], rows[2:]))
    assert scores.positive[0] > 0.65 and scores.positive[1] == 0 and "1 of 4" in scores.note


@CODES
def test_the_compiled_matcher_equals_the_definition_in_both_orders(code):
    rng = np.random.default_rng(0)
    made = [iriscode.Template(*rng.integers(0, 2**48, (2, code.positions), dtype=np.uint64), code) for _ in range(19)]
    plain = replace(code, full_overlap=0)
    made = [template._replace(code=plain) for template in made]
    turns, stride = code.shift // code.shift_step, code.positions // code.columns

    def at_turn(a, b, turn):
        (x, mask_x), (y, mask_y) = np.roll(a[:2], turn, 1)[:, ::stride], np.roll(b[:2], -turn, 1)[:, ::stride]
        return np.bitwise_count((x ^ y) & mask_x & mask_y).sum() / np.bitwise_count(mask_x & mask_y).sum()

    both_orders = iriscode.distances(made, list(made))
    assert (both_orders == both_orders.T).all() and (both_orders == iriscode.distances(made)).all()
    assert both_orders[18] == pytest.approx(
        [min(at_turn(made[18], b, t) for t in range(-turns, turns + 1)) for b in made]
    )


def test_distances_on_the_rig_resemble_the_papers():
    assert iriscode.PAPER.bits == 1536
    rows = collections.rig(replace(load_profile("quick").rig, shots=2), 6)
    matrix = iriscode.distance_matrix(rows, iriscode.PAPER)
    scores = iriscode.pair_scores(rows, matrix)
    assert scores.positive.mean() == pytest.approx(0.2735, abs=0.06)
    assert 0.45 < scores.negative.mean() < 0.49 and 0.012 < scores.negative.std() < 0.03
    assert metrics.auc(-scores.positive, -scores.negative) > 0.95
    apart = np.abs(np.subtract.outer(*[rows["gaze_deg"].to_numpy()] * 2))
    means = [iriscode.pair_scores(rows, matrix, apart == step).positive.mean() for step in (0, 20, 50, 100)]
    assert means == sorted(means)
