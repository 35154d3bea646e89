"""Slow computations on synthetic eyes other than training: shipped with the package, else cached, else made now."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from irislab import storage
from irislab.datasets.images import fingerprint
from irislab.datasets.manifest import OUTLINES
from irislab.intervals import Scores

FORMAT = 1
# Raise this when a change to the iris codes, the LBP detector, Score-CAM or the embeddings changes what they yield.
METHOD = 1
FOLDER = "computed"


def stored[T: (Scores, NDArray)](function: Callable[..., T], *arguments: Any, since: float = 0) -> tuple[T, str]:
    """`function(*arguments)` and its source. A value made before the Unix time `since` is made again."""
    key = storage.digest([FORMAT, METHOD, function.__module__, _described(arguments)])
    name = Path(FOLDER, f"{function.__name__}-{key}.npz")
    for source, root in [("shipped", storage.SHIPPED), ("cached", storage.cache_dir())]:
        if (found := _read(root / name, since)) is not None:
            return found, source
    value = function(*arguments)
    storage.make_ignored(storage.cache_dir())
    with storage.atomic(storage.cache_dir() / name) as scratch:
        np.savez(scratch, record=json.dumps({"format": FORMAT, "finished": time.time()}), **_packed(value))
    return value, "computed"


def _described(value: Any) -> Any:
    """All about an argument that can change the result, as JSON."""
    if isinstance(value, pd.DataFrame):
        words = value.reindex(columns=["subject", "eye", "label"]).astype(object).fillna("").to_numpy().tolist()
        outlines = value.reindex(columns=OUTLINES).to_numpy(float).round(4) + 0.0
        return [[fingerprint(path) for path in value["path"].tolist()], words, outlines.tolist()]
    if hasattr(value, "identity"):  # a run's result
        return value.identity
    if isinstance(value, tuple):
        return [_described(part) for part in value]
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value


def _packed(value: Scores | NDArray) -> dict[str, Any]:
    if isinstance(value, Scores):
        return vars(value)
    if value.ndim == 2 and np.array_equal(value, value.T, equal_nan=True):
        return {"triangle": np.triu(value)}  # which compresses to half the size
    return {"array": value}


def _read(path: Path, since: float) -> Any:
    try:
        with path.open("rb") as file, np.load(file) as archive:
            arrays = dict(archive)
    except (FileNotFoundError, BadZipFile, EOFError, ValueError):
        return None
    if json.loads(arrays.pop("record").item())["finished"] < since:
        return None
    if "triangle" in arrays:
        return arrays["triangle"] + np.triu(arrays["triangle"], 1).T
    return arrays["array"] if "array" in arrays else Scores(**arrays | {"note": arrays["note"].item()})
