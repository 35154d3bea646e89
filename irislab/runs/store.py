"""A run's files: one folder per trained network, with one scores file per test set."""

__lazy_modules__ = ["irislab.checkpoints", "torch"]  # stored scores need no torch

import json
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from torch import Tensor

from irislab.checkpoints import write_tensors
from irislab.errors import IrislabError
from irislab.storage import atomic

FORMAT = 1

type Record = dict[str, Any]


class Folder:
    """A missing or damaged file reads as None, and so is computed again. Each file carries its training's record."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint = path / "checkpoint.safetensors"
        self._network = path / "network.safetensors"

    def read_scores(self, test_key: str) -> tuple[NDArray[np.float32], Record] | None:
        try:
            with (self.path / f"scores-{test_key}.npz").open("rb") as file, np.load(file) as arrays:
                outputs, record = arrays["outputs"], json.loads(arrays["record"].item())
        except (FileNotFoundError, BadZipFile, EOFError, ValueError):
            return None
        return outputs, self._checked(record)

    def write_scores(self, test_key: str, outputs: NDArray[np.float32], record: Record) -> None:
        with atomic(self.path / f"scores-{test_key}.npz") as scratch:
            np.savez(scratch, outputs=outputs, record=json.dumps(record))

    def read_network(self) -> tuple[dict[str, Tensor], Record] | None:
        try:
            with safe_open(self._network, "pt") as file:
                record = self._checked(json.loads(file.metadata()["notes"]))
                return {name: file.get_tensor(name) for name in file.keys()}, record  # noqa: SIM118 (not a dict)
        except (FileNotFoundError, SafetensorError):
            return None

    def write_network(self, state: dict[str, Tensor], record: Record) -> None:
        """Store a newly trained network, in place of any earlier one and its scores."""
        for stale in self.path.glob("scores-*.npz"):
            stale.unlink()
        write_tensors(self._network, state, record)
        self.checkpoint.unlink(missing_ok=True)

    def _checked(self, record: Record) -> Record:
        if record["format"] > FORMAT:
            raise IrislabError(f"{self.path} was written by a newer irislab. Upgrade, or set another IRISLAB_CACHE.")
        return record
