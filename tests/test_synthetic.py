import cv2
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, TINY

from irislab import read_manifest
from irislab.cli import main
from irislab.datasets.images import image_shape, load_image
from irislab.datasets.splits import shared_subjects
from irislab.errors import InputError
from irislab.profiles import load_profile
from irislab.report.tables import published
from irislab.synthetic import EFFECTS, PATTERNS, PRINTOUTS, VERSION, Capture, collections, render


def dark_blob(frame):
    """The pupil's pixels. The outline only says which blob that is."""
    x, y = round(frame.pupil.cx), round(frame.pupil.cy)
    dark = frame.image < frame.image[y, x] / 2 + np.median(frame.image[frame.mask]) / 2.2
    _, blobs = cv2.connectedComponents(cv2.morphologyEx(dark.astype(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7))))
    return blobs == blobs[y, x]


@pytest.mark.parametrize("gaze", [-50, -20, 0, 30, 50])
def test_the_pupil_follows_mathurs_curve_and_its_outline(gaze):
    ratios, overlaps = [], []
    for subject in range(5):
        frame = render(subject, gaze, without=["glints"])
        seen, exact = dark_blob(frame), frame.pupil.mask(frame.image.shape)
        ratios.append(np.sqrt(np.divide(*np.linalg.eigvalsh(np.cov(np.nonzero(seen))))))
        overlaps.append((seen & exact).sum() / (seen | exact).sum())
    assert np.median(ratios) == pytest.approx(0.99 * np.cos(np.radians((gaze + 5.3) / 1.121)), abs=0.02)
    assert np.median(overlaps) > 0.93


def test_the_cornea_magnifies():
    sizes = [render(s, 0).pupil.ry / render(s, 0, without=["refraction"]).pupil.ry for s in range(4)]
    assert 1.11 < np.mean(sizes) < 1.14


def test_changed_pixels_need_a_new_version():
    """If this fails on purpose, raise VERSION and record the new numbers, or stored runs would go stale unseen."""
    cases = [{"gaze_deg": 40}, {"gaze_deg": 0, "lens": "mesh", "sensor": "ring"}, {"gaze_deg": 0, "printout": "laser"}]
    sketch = []
    for case in cases:
        image = render(1, **case).image.astype(float)
        sketch += [np.mean(image * np.random.default_rng(k).choice([-100, 100], image.shape)) for k in range(3)]
    recorded = [-12.049, 4.275, 23.738, -0.437, -12.735, 22.963, -9.444, 2.082, 24.367]
    assert (VERSION, sketch) == (1, pytest.approx(recorded, abs=0.02))


def test_frames_are_deterministic_at_any_size():
    frame = render(2, 30, 1)
    assert (frame.image == render(2, 30.0, 1).image).all() and (frame.image != render(2, 30, 2).image).any()
    for width in (160, 1280):
        other = render(2, 30, 1, width=width)
        assert other.image.shape == other.mask.shape == (width * 0.8, width)
        assert list(other.iris) == pytest.approx(list(frame.iris.scaled(width / 640)), abs=0.01)
        small = [cv2.resize(f.image, (80, 64), interpolation=cv2.INTER_AREA).astype(int) for f in (frame, other)]
        assert np.abs(small[0] - small[1]).mean() < 3


@pytest.mark.parametrize(
    "change", [*({"without": [e]} for e in EFFECTS), *({"printout": p} for p in PRINTOUTS)], ids=str
)
def test_each_switch_changes_the_frame(change):
    assert np.sum(np.abs(render(1, 40).image.astype(int) - render(1, 40, **change).image) > 2) > 30


@pytest.mark.parametrize("lens", ["clear", *PATTERNS])
def test_a_lens_changes_nothing_outside_itself(lens):
    bare, worn = (render(4, 0, sensor="desk", eye="left", lens=name) for name in ("", lens))
    area = bare.iris._replace(rx=1.4 * bare.iris.rx, ry=1.4 * bare.iris.rx).mask(bare.image.shape)
    assert (bare.image == worn.image)[~area].all() and (bare.image != worn.image)[area].any()


@pytest.mark.parametrize(
    "bad", [{"gaze_deg": 75}, {"subject": -1}, {"width": 10**6}, {"lens": "x"}, {"without": ["y"]}]
)
def test_bad_captures_are_refused(bad):
    with pytest.raises(InputError):
        render(**{"subject": 0, "gaze_deg": 0} | bad)


def test_a_path_describes_its_capture():
    capture = Capture(3, -12.5, 2, "left", "ring", 320, "mesh", "laser", ("blur", "alpha"))
    assert Capture.parse(capture.path) == capture


@pytest.mark.parametrize("database", ["Clarkson", "Notre Dame", "NDCLD13 (AD100)"])
def test_stand_ins_have_the_papers_structure(database):
    rows = collections.stand_in(database, load_profile("paper").attacks)
    trained = rows["split"] == "train"
    assert [trained.sum(), (~trained).sum()] == published("fang/table1").query("database == @database")[
        "paper"
    ].tolist()
    assert not shared_subjects(rows) and rows["path"].is_unique and rows["database"].str.startswith("synthetic").all()
    lens = rows["path"].map(lambda path: Capture.parse(path).lens)
    assert bool(set(lens[~trained]) - set(lens[trained])) == (database != "NDCLD13 (AD100)")
    assert (rows["label"][lens == "clear"] == "bona_fide").all()


def test_the_committed_manifests_are_current(tmp_path):
    assert main(["synthesize", "--out", str(tmp_path), "--no-images", "--subjects", "90", "--profile", "quick"]) == 0
    for name in collections.NAMES:
        pd.testing.assert_frame_equal(
            *(read_manifest(folder / f"{name}.csv") for folder in (tmp_path, ROOT / "data_manifests"))
        )
    wvu = read_manifest(tmp_path / "synthetic-unknown-sensor.csv").groupby("split")["sensor"].agg(set)
    assert not wvu["train"] & wvu["test"]


def test_exported_images_are_the_rendered_ones(tmp_path):
    assert main(["synthesize", "synthetic-rig", "--out", str(tmp_path), "--profile", str(TINY), "--subjects", "1"]) == 0
    files = read_manifest(tmp_path / "synthetic-rig.csv")
    rows = collections.rig(load_profile(TINY).rig, 1)
    assert len(files) == 44 and (load_image(files["path"][9]) == load_image(rows["path"][9])).all()


@pytest.mark.parametrize(("sensor", "width"), [("rig", 640), ("rig", 701), ("desk", 82), ("desk", 86), ("wall", 333)])
def test_a_frames_shape_is_known_without_rendering(sensor, width):
    path = Capture(3, sensor=sensor, width=width).path
    assert image_shape(path) == load_image(path).shape
