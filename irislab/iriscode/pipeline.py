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
from irislab.errors import InputError, Unavailable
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
    enrolled, presented = templates(split.train, code), templates(split.test, code)
    apart = np.nan_to_num(distances(presented, enrolled), nan=1)
    uncoded = sum(template is None for template in (*enrolled, *presented))
    note = f"{uncoded} of {len(gallery) + len(probes)} images gave no code, and count as non-matches" if uncoded else ""
    eyes = pd.unique(gallery)
    scores = 1 - np.stack([apart[:, gallery == eye].min(axis=1) for eye in eyes], axis=1).astype(float)
    return Scores.of(scores, probes[:, None] == eyes, split.test["subject"], note)


def pair_scores(rows: pd.DataFrame, matrix: NDArray[np.float32], where: NDArray[np.bool_] | bool = True) -> Scores:
    """A distance matrix's genuine and impostor distances. Each pair counts once for each of its two images."""
    eye, subject = pd.factorize(identities(rows))[0], pd.factorize(rows["subject"])[0].astype(np.int32)
    compared = ~np.isnan(matrix) & ~np.eye(len(rows), dtype=bool) & where
    sides = [compared & (eye[:, None] == eye), compared & (eye[:, None] != eye)]
    uncoded = np.isnan(matrix.diagonal()).sum()
    note = f"{uncoded} of {len(rows)} images gave no code, and are left out" if uncoded else ""
    if not all(side.any() for side in sides):
        raise Unavailable("; ".join(filter(None, ["there are no genuine or no impostor pairs", note])))
    genuine, impostor = (matrix[side].astype(float) for side in sides)
    return Scores(genuine, impostor, subject.repeat(sides[0].sum(axis=1)), subject.repeat(sides[1].sum(axis=1)), note)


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
