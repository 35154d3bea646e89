"""The stages joined up, for whole manifests."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from irislab.datasets.images import load_image
from irislab.datasets.manifest import OUTLINES, identities, outlines, read_manifest
from irislab.datasets.splits import Split
from irislab.errors import InputError
from irislab.intervals import Scores
from irislab.iriscode.encode import DENSE, Code, Template, encode
from irislab.iriscode.match import distances
from irislab.iriscode.segment import NoIris, Segmentation, segment
from irislab.parallel import WORKERS
from irislab.progress import bar

MAX_MATRIX = 40_000  # images; their matrix takes 6.4 GB


class NoIrisWarning(UserWarning):
    """Says how many images have no code, and why."""


def templates(rows: pd.DataFrame, code: Code = DENSE) -> list[Template | None]:
    """Each row's template, or None where no iris is found."""
    return _for_each_iris(rows, lambda image, found: encode(image, found, code))


def with_outlines(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, with the outlines that they lack filled in wherever an iris is found."""
    found = _for_each_iris(rows, lambda _, found: np.round([*found.pupil, *found.iris], 3))
    values = [np.full(len(OUTLINES), np.nan) if outline is None else outline for outline in found]
    given = rows.reindex(columns=OUTLINES).astype(float)
    return rows.assign(**given.fillna(pd.DataFrame(values, rows.index, OUTLINES)))


def distance_matrix(manifest: str | Path | pd.DataFrame, code: Code = DENSE) -> NDArray[np.float32]:
    """(N, N) distances between a manifest's images. An image with no code has a row and a column of NaN."""
    rows = manifest if isinstance(manifest, pd.DataFrame) else read_manifest(manifest)
    if len(rows) > MAX_MATRIX:
        raise InputError(f"A distance matrix takes at most {MAX_MATRIX:,} images, and this one has {len(rows):,}.")
    return distances(templates(rows, code))


def gallery_scores(split: Split, code: Code = DENSE) -> Scores:
    """Enrol `split.train`. A probe's score for an eye is 1 minus its least distance to that eye's images.

    A comparison that cannot be made scores 0, so it counts as a non-match.
    """
    gallery, probes = (identities(side).to_numpy() for side in split)
    apart = np.nan_to_num(distances(templates(split.test, code), templates(split.train, code)), nan=1)
    eyes = pd.unique(gallery)
    scores = 1 - np.stack([apart[:, gallery == eye].min(axis=1) for eye in eyes], axis=1).astype(float)
    genuine = probes[:, None] == eyes
    subjects = np.broadcast_to(pd.factorize(split.test["subject"])[0][:, None], scores.shape)
    return Scores(scores[genuine], scores[~genuine], subjects[genuine], subjects[~genuine])


def _for_each_iris[T](rows: pd.DataFrame, use: Callable[[NDArray, Segmentation], T]) -> list[T | None]:
    failures = []

    def one(row: dict[Any, Any]) -> T | None:
        image = load_image(row["path"])
        try:
            return use(image, segment(image, outlines(row)))
        except NoIris as reason:
            failures.append(f"{row['path']} ({reason})")
            return None

    with ThreadPoolExecutor(WORKERS) as pool:
        results = list(bar("irises", pool.map(one, rows.to_dict("records")), total=len(rows)))
    if failures:
        listed = "; ".join(sorted(failures)[:5]) + ("; ..." if len(failures) > 5 else "")
        warnings.warn(f"No iris in {len(failures)} of {len(rows)} images: {listed}", NoIrisWarning, stacklevel=3)
    return results
