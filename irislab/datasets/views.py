"""What a network is shown of a frame: the seven views of Karakaya's section 4.1, or all of it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from irislab.datasets.images import image_shape, load_image
from irislab.datasets.manifest import OUTLINES, has, outlines
from irislab.ellipse import Ellipse
from irislab.errors import Unavailable, unknown
from irislab.parallel import WORKERS
from irislab.progress import bar
from irislab.rubbersheet import unwrap

VIEWS = ("Periocular", "PeriocularIris", "PeriocularNoIris", "Ocular", "OcularIris", "OcularNoIris", "NormalizedIris")
FRAME = "Frame"  # the attack detectors' input
OCULAR_SIDE = 454 / 410  # of the iris's long diameter
NO_OUTLINES = "needs pupil and iris outlines, which the manifest does not give"


def needs_outlines(view: str) -> bool:
    if view not in {FRAME, *VIEWS}:
        raise unknown("view", view, [*VIEWS, FRAME])
    return view not in {FRAME, "Periocular"}


def supports(rows: pd.DataFrame, view: str) -> pd.Series:
    """Which rows this view can be made from."""
    return has(rows, *OUTLINES) | (not needs_outlines(view))


def ocular_or_periocular(rows: pd.DataFrame, chosen: str = "") -> list[str]:
    """The views for an experiment that the paper ran on Ocular; the last is the one to plot.

    If the user chose none and the data has no outlines, Periocular follows Ocular, which tables show as unavailable.
    """
    if chosen:
        return [chosen]
    return ["Ocular"] if supports(rows, "Ocular").any() else ["Ocular", "Periocular"]


def view_of(row: Any, view: str, size: int) -> NDArray:
    """One manifest row's view."""
    return make_view(load_image(row["path"]), view, size, outlines(row))


def iris_region(row: Any, size: int) -> NDArray:
    """The iris and pupil's share of each pixel in a row's whole-frame view. NaN if the row has no outlines."""
    if (outline := outlines(row)) is None:
        return np.full((size, size), np.nan)
    return _resize(outline[1].mask(image_shape(row["path"])).astype(np.uint8) * 255, size) / 255


def make_view(image: NDArray, view: str, size: int, outline: tuple[Ellipse, Ellipse] | None = None) -> NDArray:
    """One (size, size) view of a grey frame. `outline` is the pupil and the iris."""
    height, width = image.shape
    side = min(height, width)
    left, top = (width - side) // 2, (height - side) // 2
    if needs_outlines(view):
        if outline is None:
            raise Unavailable(f"{view} {NO_OUTLINES}")
        pupil, iris = outline
        if view == "NormalizedIris":
            return _resize(unwrap(image, pupil, iris, (max(size, 227), 4 * max(size, 227))), size)
        if view.endswith("NoIris"):
            image = image * ~iris.mask(image.shape)
        elif view.endswith("Iris"):
            image = image * (iris.mask(image.shape) & ~pupil.mask(image.shape))
        if view.startswith("Ocular"):
            side = max(1, round(2 * max(iris.rx, iris.ry) * OCULAR_SIDE))
            left, top = round(iris.cx - (side - 1) / 2), round(iris.cy - (side - 1) / 2)
    if view != FRAME:  # beyond the frame's edge, the crop is black
        image = np.asarray(Image.fromarray(image).crop((left, top, left + side, top + side)))
    return _resize(image, size)


def stream_views(rows: pd.DataFrame, view: str, size: int, batch: int = 32, title: str = "images") -> Iterator[NDArray]:
    """The rows' views in order, a batch at a time, so that memory does not grow with the manifest."""

    one = partial(view_of, view=view, size=size)
    with ThreadPoolExecutor(WORKERS) as pool, bar(title, total=len(rows)) as progress:
        for start in range(0, len(rows), batch):
            images = np.stack(list(pool.map(one, rows.iloc[start : start + batch].to_dict("records"))))
            yield images
            progress.update(len(images))


def load_views(rows: pd.DataFrame, view: str, size: int) -> NDArray[np.uint8]:
    """The rows' views as one (N, size, size) array."""
    return np.concatenate([np.empty((0, size, size), np.uint8), *stream_views(rows, view, size)])


def _resize(image: NDArray, size: int) -> NDArray:
    """Pillow filters as it shrinks, so fine print and lens dots blur instead of aliasing."""
    return np.asarray(Image.fromarray(image).resize((size, size), Image.Resampling.BICUBIC))
