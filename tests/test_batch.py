import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from conftest import ROOT, TINY

from irislab import course, parameters
from irislab.cli import main


def reproduce(out, *arguments):
    return main(["reproduce", "--profile", str(TINY), "--out", str(out), *map(str, arguments)])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fang/tabel2"], "Did you mean 'fang/table2'"),
        (["13", "-p", "sede", "1"], "Did you mean 'seed'"),
        (["13", "-p", "seed", "false"], "whole number"),
        (["13", "-p", "seed", "-1"], "from 0"),
        (["13", "24", "-p", "view", "Ocualr"], "Did you mean 'Ocular'"),
        (["13", "-p", "retrain", "perhaps"], "true or false"),
        (["13", "-p", "manifest", "x.csv"], "Use --manifest"),
        (["13", "--profile", "quik"], "Did you mean 'quick'"),
        (["13", "--manifest", "absent.csv"], "absent.csv"),
    ],
)
def test_mistakes_are_refused_before_any_work(tmp_path, capsys, arguments, message):
    assert reproduce(tmp_path / "out", *arguments) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_parameters_take_their_defaults_types():
    given = [("retrain", "false"), ("database", "007"), ("seed", "007")]
    (values,) = parameters.resolve(given, course.select(["13"])).values()
    assert values == {"retrain": False, "database": "007", "seed": 7}


def test_failures_are_named_and_the_rest_still_run(tmp_path, monkeypatch, capsys):
    bodies = {"01": "1 / 0", "02": "import time; time.sleep(60)", "03": "import os; os._exit(1)", "04": "print('fine')"}
    for number, body in bodies.items():
        cells = [
            nbformat.v4.new_code_cell("out = ''", metadata={"tags": ["parameters"]}),
            nbformat.v4.new_code_cell(body),
        ]
        metadata = {"kernelspec": {"name": "python3", "display_name": "", "language": "python"}}
        metadata["irislab"] = {"items": [] if number == "04" else [f"fang/fig{number}"]}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / f"{number}_x.ipynb")
    ours = [course.read_notebook(path) for path in sorted(tmp_path.glob("*.ipynb"))]
    monkeypatch.setattr(course, "notebooks", lambda: ours)
    assert reproduce(tmp_path / "{out}", "--timeout", "8") == 1
    out, err = capsys.readouterr()
    assert "cell In[3] (1 / 0) raised ZeroDivisionError" in err
    assert "(import time; time.sleep(60)) ran for more than 8 s" in err and "killed the kernel" in err
    assert "fine" in out and pd.read_csv(tmp_path / "{out}" / "index.csv")["status"].tolist() == ["failed"] * 3


def test_plain_papermill_really_trains(tmp_path, cache, pictures):
    command = [sys.executable, "-m", "papermill", course.select(["13"])[0].path, "done.ipynb"]
    command += ["-p", "profile", TINY, "-p", "manifest", pictures, "-p", "retrain", "false"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert "3 trained just now" in (tmp_path / "done.ipynb").read_text()
    assert pd.read_csv(tmp_path / "results" / "fang" / "fig2.csv")["ours"].notna().all()


def test_real_photographs_get_no_synthetic_filling(reference, tmp_path):
    rows = pd.read_csv(reference / "london" / "manifest.csv", dtype=str).head(32)
    rows.assign(path=f"{reference / 'london'}/" + rows["path"]).to_csv(tmp_path / "m.csv", index=False)
    (stale := tmp_path / "out" / "fang" / "fig2.png").parent.mkdir(parents=True)
    stale.touch()
    assert reproduce(tmp_path / "out", "karakaya/table3", "karakaya/fig11", "13", "--manifest", tmp_path / "m.csv") == 0
    table, figure = (pd.read_csv(tmp_path / "out" / "karakaya" / f"{name}.csv") for name in ("table3", "fig11"))
    assert table.dropna(subset="ours")["view"].tolist() == ["Periocular"] * 2
    assert table["note"][table["ours"].isna()].str.contains("outlines").all()
    assert figure.dropna(subset="ours")["gaze_deg"].tolist() == [-45, 0, 45]
    index = pd.read_csv(tmp_path / "out" / "index.csv").set_index("id")
    assert index["status"].tolist() == ["unavailable", "ok", "ok", "ok"] and not stale.exists()
    assert index["data"].str.endswith("m.csv").all()


def test_init_keeps_a_students_edits(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    first, second, *_ = sorted(tmp_path.iterdir())
    first.write_text("my notes")
    second.unlink()
    assert main(["init", str(tmp_path)]) == 0
    assert first.read_text() == "my notes" and len(list(tmp_path.iterdir())) == len(course.notebooks())


def test_a_wheel_runs_outside_the_checkout_and_is_never_written_to(tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT], check=True)
    before = set(site.rglob("*"))
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, cwd=tmp_path, env=environment | {"PYTHONPATH": str(site)}, text=True)

    assert Path(python("-c", "from irislab import course; print(course.notebooks()[0].path)")).is_relative_to(site)
    python("-m", "irislab", "reproduce", "karakaya/fig7", "--profile", TINY)
    assert pd.read_csv(tmp_path / "figures" / "karakaya" / "fig7.csv")["paper"][0] == 0.2735
    assert set(site.rglob("*")) == before
