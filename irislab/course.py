"""The notebooks: which items each makes, and which parameters it takes. Both are read from the notebook itself."""

import ast
import json
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from irislab.errors import unknown
from irislab.storage import atomic, bundled


@dataclass(frozen=True, eq=False)
class Notebook:
    path: Path
    items: tuple[str, ...]
    defaults: dict[str, Any]

    @property
    def number(self) -> str:
        return self.path.name[:2]


def read_notebook(path: Path) -> Notebook:
    document = json.loads(path.read_text(encoding="utf-8"))
    (cell,) = (cell for cell in document["cells"] if "parameters" in cell["metadata"].get("tags", []))
    assignments = [line for line in ast.parse("".join(cell["source"])).body if isinstance(line, ast.Assign)]
    defaults = {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in assignments}
    return Notebook(path, tuple(document["metadata"]["irislab"]["items"]), defaults)


@cache
def notebooks() -> list[Notebook]:
    return [read_notebook(path) for path in sorted(bundled("notebooks").glob("[0-9][0-9]_*.ipynb"))]


def select(names: list[str]) -> list[Notebook]:
    """The notebooks with these numbers or items, in the course's order. No names means all."""
    index = {name: notebook for notebook in notebooks() for name in (notebook.number, *notebook.items)}
    for name in names:
        if name.lower().zfill(2) not in index:
            raise unknown("item", name, index)
    wanted = [index[name.lower().zfill(2)] for name in names]
    return [notebook for notebook in notebooks() if notebook in wanted or not names]


def lay_out(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy the notebooks into `folder`. Returns those written, and those that were there and are left alone."""
    folder.mkdir(parents=True, exist_ok=True)
    written, kept = [], []
    for notebook in notebooks():
        target = folder / notebook.path.name
        if target.exists():
            kept.append(target)
        else:
            with atomic(target) as scratch:
                shutil.copyfile(notebook.path, scratch)
            written.append(target)
    return written, kept
