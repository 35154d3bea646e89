import subprocess

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from conftest import ROOT

from irislab.errors import InputError, Unavailable
from irislab.grid import grid
from irislab.intervals import Scores
from irislab.lesson import Lesson
from irislab.report import plots, style
from irislab.report.tables import measure, published

SCORES = Scores.of([0.9, 0.1, 0.4, 0.6] * 2, [True, False] * 4, list("aabbccdd"))


def test_ours_stands_beside_the_papers_number(tmp_path):
    def scores(view, train_set):
        if view != "Ocular":
            raise Unavailable("no outlines")
        return SCORES

    table = measure(grid(scores, view=["Ocular", "OcularIris"], train_set=["F"]), "EER", "TDR")
    Lesson(out=str(tmp_path)).table("karakaya/table3", table, "a title")
    saved = pd.read_csv(tmp_path / "karakaya" / "table3.csv")
    assert list(saved)[-6:] == ["metric", "unit", "ours", "ci_low", "ci_high", "paper"]
    assert saved.loc[0, ["ours", "paper", "data", "profile"]].tolist() == [50, 8.25, "synthetic eyes", "study"]
    assert "cannot resolve an FDR of 0.2%" in saved["note"][1]
    assert pd.isna(saved["ours"][2]) and saved["note"][2] == "unavailable: no outlines"
    assert "*paper 8.25*" in (tmp_path / "karakaya" / "table3.md").read_text()


def test_users_text_stays_text(tmp_path):
    lesson, names = Lesson(out=str(tmp_path)), ["=1+1", "<b>|", r"$\x$"]
    figure, axes = plt.subplots()
    axes.set_title(names[2])  # as mathematics, this would not even draw
    lesson.figure("fang/fig2", figure, "names", measure(grid(lambda database: SCORES, database=names), "EER"))
    assert "\n'=1+1," in (tmp_path / "fang" / "fig2.csv").read_text()
    text = (tmp_path / "fang" / "fig2.md").read_text()
    assert r"&lt;b&gt;\|" in text and r"\$\\x\$" in text


def test_a_full_disk_leaves_the_good_figure(tmp_path, monkeypatch):
    lesson = Lesson(out=str(tmp_path))
    lesson.figure("fang/fig1", plt.subplots()[0], "good")
    before = {file: file.read_bytes() for file in (tmp_path / "fang").iterdir()}

    def half_written(path, **_):
        path.write_bytes(b"half")
        if path.suffix == ".pdf":
            raise OSError("No space left on device")

    figure = plt.subplots()[0]
    monkeypatch.setattr(figure, "savefig", half_written)
    with pytest.raises(OSError, match="No space"):
        lesson.figure("fang/fig1", figure, "bad")
    assert {file: file.read_bytes() for file in (tmp_path / "fang").iterdir()} == before


def test_own_data_stays_out_of_git(pictures, tmp_path, monkeypatch):
    def git(*arguments):
        return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout

    (repository := tmp_path / "repository" / "figures").mkdir(parents=True)
    monkeypatch.chdir(repository.parent)
    git("init")
    (repository / "committed.png").touch()
    git("add", ".")
    Lesson(manifest=pictures).figure("fang/fig3", plt.subplots()[0], "private")
    assert (repository.parent / "results" / "fang" / "fig3.png").exists()
    assert git("status", "--short") == "A  figures/committed.png\n"
    with pytest.raises(InputError, match="committed files"):
        Lesson(manifest=pictures, out="figures")


def test_a_live_notebook_links_to_a_users_eyes_and_does_not_hold_them(pictures, tmp_path, monkeypatch):
    shown = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("irislab.report.publisher.is_live", lambda: True)
    monkeypatch.setattr("irislab.report.publisher.display", shown.append)
    Lesson(manifest=pictures).figure(None, plt.figure().add_subplot().imshow([[0, 1]]).figure, "mine")
    (file,) = (tmp_path / "results" / "shown").glob("*.jpg")
    assert [output.data for output in shown] == [f"![mine](results/shown/{file.name})"]


@pytest.mark.parametrize("item", ["fang/table2", "fang/table5"])
def test_the_transcribed_hters_are_means_of_their_rates(item):
    rates = published(item).pivot(index=["database", "model"], columns="metric", values="paper")
    odd = rates[(rates["HTER"] - (rates["APCER"] + rates["BPCER"]) / 2).abs() > 0.011]
    assert list(odd.index) == ([("Notre Dame", "D-NetPAD")] if item == "fang/table2" else [])


def test_every_transcribed_number_is_in_its_paper(reference):
    for file in (ROOT / "data_manifests" / "published").glob("*/*.csv"):
        (paper,) = (reference.parent / "papers").glob(f"{file.parent.name}*")
        text = paper.read_text().replace(",", "")
        assert [n for n in pd.read_csv(file, dtype=str)["paper"].dropna() if n not in text] == [], file


@pytest.mark.parametrize("count", [1, 6, 7, 8, 31])
def test_no_two_cases_share_a_colour(count):
    assert len(set(style.palette(count))) == count


def test_reductions_can_be_limited_to_one_setting(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(Lesson, "table", lambda _, item, table, title: shown.append(table.to_numpy().tolist()))
    Lesson("quick", out=tmp_path).reductions("design.folds")
    Lesson("quick", out=tmp_path).reductions("design")
    assert shown[0] == [["folds run, of five", 1, 5]] and len(shown[1]) == 2


def test_a_manifest_is_used_whole_so_no_count_is_called_reduced(pictures, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr("irislab.report.publisher.display", shown.append)
    Lesson("quick", pictures, tmp_path).reductions("rig", "attacks.train")
    assert shown == []
    Lesson("quick", out=tmp_path).reductions("attacks.train")
    assert "training images" in shown[0].data


def test_a_near_perfect_roc_panel_is_not_flattened_by_its_neighbour():
    cases = {"F": [0.9, 0.1, 0.4, 0.6], "O-s1": [0.9, 0.1, 0.8, 0.2]}
    scores = grid(
        lambda model, train_set: Scores.of(cases[train_set] * 2, [True, False] * 4, list("aabbccdd")),
        model=["ResNet50"],
        train_set=cases,
    )
    poor, perfect = plots.roc_panels(scores, "train_set").axes
    assert poor.get_ylim()[0] < 50 and perfect.get_ylim()[0] > 90
