import json
import re
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from conftest import ROOT

from irislab import course

ITEMS = [
    f"{paper}/{kind}{number}"
    for paper, kind, count in [
        ("fang", "fig", 3),
        ("fang", "table", 7),
        ("karakaya", "fig", 14),
        ("karakaya", "table", 4),
    ]
    for number in range(1, count + 1)
]
EACH = pytest.mark.parametrize("notebook", course.notebooks(), ids=lambda notebook: notebook.number)


def files_of(folder, item):
    return [folder / f"{item}{ending}" for ending in ((".png", ".pdf") if "/fig" in item else (".csv", ".md"))]


def test_every_item_has_one_notebook_and_its_committed_files():
    homes = [(item, notebook.path.name) for notebook in course.notebooks() for item in notebook.items]
    assert len(ITEMS) == 28 and sorted(item for item, _ in homes) == sorted([*ITEMS, "claims"])
    index = pd.read_csv(ROOT / "figures" / "index.csv")
    assert sorted(zip(index["id"], index["notebook"], strict=True)) == sorted(homes)
    assert set(index["status"]) == {"ok"} and set(index["data"]) == {"synthetic eyes", "none (a diagram)"}
    assert [file for item in index["id"] for file in files_of(ROOT / "figures", item) if not file.exists()] == []


@EACH
def test_a_committed_notebook_is_light_and_names_no_local_path(notebook):
    text = notebook.path.read_text(encoding="utf-8")
    cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert outputs and len(text) < 1_500_000
    assert all(cell["execution_count"] for cell in cells)  # or nbval would compare nothing
    assert not any(output["output_type"] == "error" or output.get("name") == "stderr" for output in outputs)
    words = json.dumps([[o.get("text"), o.get("data", {}).get("text/markdown")] for o in outputs])
    assert not re.search(r"/(home|root|tmp|Users)/", words)
    assert set(re.findall(r"Data: (.*?)\. Profile", words)) <= {
        *("synthetic eyes", "none", "none (a diagram)", "made-up scores", "the papers' own numbers")
    }


@EACH
def test_nbval_finds_its_committed_outputs_and_its_solutions_run(notebook, tmp_path):
    document = nbformat.read(notebook.path, 4)
    solutions = [
        code for cell in document.cells for code in re.findall(r"(?s)<details>.*?```python\n(.*?)```", cell.source)
    ]
    assert len(solutions) >= 2 and all("assert" in code for code in solutions)
    document.cells += map(nbformat.v4.new_code_cell, solutions)
    nbformat.write(document, tmp_path / notebook.path.name)
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-qx", notebook.path.name]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
    for item in notebook.items:
        assert all(file.exists() for file in files_of(tmp_path / "results", item))
        for table in (tmp_path / "results").glob(f"{item}.csv"):
            pd.testing.assert_frame_equal(pd.read_csv(table), pd.read_csv(ROOT / "figures" / f"{item}.csv"), atol=1e-3)
