"""The output folder, and its index of what is in it."""

import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from filelock import FileLock

from irislab import course
from irislab.datasets.tables import read_table, write_table
from irislab.errors import InputError
from irislab.storage import make_ignored

COLUMNS = ["id", "notebook", "profile", "data", "status", "note"]
ENDINGS = (".png", ".pdf", ".csv", ".md", "-points.csv")


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.index = path / "index.csv"

    def file(self, item: str, ending: str) -> Path:
        return self.path / f"{item}{ending}"

    def mark(self, items: Iterable[str], status: str, profile: str, data: str, note: str = "") -> None:
        """Record what became of these items.

        An unavailable item loses any files left by other data. A failed one keeps its last good files.
        """
        homes = {item: notebook.path.name for notebook in course.notebooks() for item in notebook.items}
        make_ignored(self.path / "executed")
        with FileLock(self.path / "executed" / "index.lock"):
            rows = self._read()
            for item in items:
                rows[item] = [item, homes.get(item, ""), profile, data, status, note]
                for ending in ENDINGS if status == "unavailable" else ():
                    self.file(item, ending).unlink(missing_ok=True)
            if rows:
                order = [item for item in {**homes, **rows} if item in rows]
                write_table(pd.DataFrame([rows[item] for item in order], columns=COLUMNS), self.index)

    def with_status(self, status: str, items: Iterable[str]) -> list[str]:
        rows = self._read()
        return [item for item in items if rows[item][COLUMNS.index("status")] == status]

    def _read(self) -> dict[str, list[str]]:
        if not self.index.exists():
            return {}
        return {row[0]: row for row in read_table(self.index, COLUMNS)[COLUMNS].to_numpy().tolist()}


def output_folder(path: Path, private: bool) -> OutputFolder:
    """Create the folder. One that will hold a user's eyes is ignored by git, and may not be one that git tracks."""
    path = path.expanduser().absolute()
    if private and path.is_dir() and shutil.which("git"):
        tracked = subprocess.run(["git", "-C", path, "ls-files"], capture_output=True, check=False).stdout
        if tracked:
            raise InputError(
                f"{path} holds committed files, so results from your own data do not go there. Choose another folder."
            )
    if private:
        make_ignored(path)
    path.mkdir(parents=True, exist_ok=True)
    return OutputFolder(path)
