import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT, TINY
from test_runs import run_on

from irislab import iriscode, storage, stored
from irislab.datasets.splits import gaze_split
from irislab.lesson import Lesson
from irislab.runs import execute, load_network


@pytest.fixture
def lesson(tmp_path, cache):
    return Lesson(str(TINY), out=tmp_path)


def test_a_computation_is_made_again_only_if_something_changed(lesson, cache):
    eyes = lesson.eyes()[:3]

    def source(rows=eyes, code=iriscode.PAPER, since=0):
        return stored.stored(iriscode.distance_matrix, rows, code, since=since)[1]

    assert [source(), source()] == ["computed", "cached"]
    moved = eyes.assign(iris_cx=eyes["iris_cx"] + 1)
    assert {source(moved), source(eyes[::-1]), source(code=iriscode.DENSE), source(since=np.inf)} == {"computed"}
    for file in cache.glob("computed/*"):
        file.write_bytes(file.read_bytes()[:100])
    assert source() == "computed"


def test_nothing_is_stored_of_a_users_images(pictures, cache, tmp_path):
    lesson = Lesson(str(TINY), pictures, tmp_path / "out")
    with pytest.warns(UserWarning, match="No iris"):
        assert lesson.stored(iriscode.distance_matrix, lesson.rows[:2]).shape == (2, 2)
    assert not list(cache.glob("computed/*"))


def test_what_is_shipped_reads_back_and_can_be_retrained(lesson, pictures, cache, tmp_path, monkeypatch, capsys):
    split = gaze_split(lesson.eyes().query("gaze_deg in (0, 10)"), "F")

    def everything():
        result, matrix = execute(run_on(pictures)), stored.stored(iriscode.distance_matrix, split.train)
        gallery = stored.stored(iriscode.gallery_scores, split)
        return [result.source, matrix[1], gallery[1]], np.r_[result.outputs, matrix[0].ravel(), gallery[0].negative]

    _, made = everything()
    subprocess.run([sys.executable, ROOT / "scripts" / "ship.py", cache, "--out", tmp_path / "shipped"], check=True)
    monkeypatch.setattr(storage, "SHIPPED", tmp_path / "shipped")
    sources, loaded = everything()
    assert sources == ["shipped"] * 3 and loaded == pytest.approx(made, rel=1 / 4000)
    monkeypatch.setenv(
        "IRISLAB_PRECISION", "float32" if execute(run_on(pictures)).provenance["precision"] == "bf16" else "bf16"
    )
    assert execute(run_on(pictures), trained_since=9e9).source == "trained"
    load_network(execute(run_on(pictures)))
    assert "stands in" in capsys.readouterr().out
