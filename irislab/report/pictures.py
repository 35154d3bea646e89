"""Eye images in figures."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from irislab.datasets.images import load_image
from irislab.datasets.splits import Split, one_per_angle
from irislab.datasets.views import NO_OUTLINES, supports, view_of
from irislab.ellipse import Ellipse
from irislab.errors import Unavailable
from irislab.grid import Grid
from irislab.report import style


def picture(axes: Axes, image: NDArray, title: str = "", outlines: Sequence[Ellipse] = (), **options: Any) -> None:
    """An image without axes. Bytes keep their grey levels."""
    if image.dtype == np.uint8:
        options = {"vmin": 0, "vmax": 255} | options
    axes.imshow(image, **options)
    for outline in outlines:
        axes.plot(
            *outline.points(np.linspace(0, 2 * np.pi, 90)).T,
            color=style.ORANGE,
            linewidth=1.3,
            scalex=False,
            scaley=False,
        )
    axes.set_title(title, fontsize=12)
    axes.set(xticks=[], yticks=[], frame_on=False)


def gallery(images: Sequence[NDArray], titles: Sequence[str], columns: int = 4, width: float = 12) -> Figure:
    """Images in rows, each under its title."""
    rows, (high, wide) = -(-len(images) // columns), images[0].shape[:2]
    heading = 0.25 * (1 + max(title.count("\n") for title in titles))
    figure, cells = plt.subplots(
        rows, columns, figsize=(width, rows * (width / columns * high / wide + heading) + 0.9), squeeze=False
    )
    for axes, image, title in zip(cells.flat, images, titles, strict=False):
        picture(axes, image, title)
    for axes in cells.flat[len(images) :]:
        axes.set_axis_off()
    return figure


def angle_strip(rows: pd.DataFrame, view: str, size: int) -> Figure:
    """One eye's view at each gaze angle."""
    if not supports(rows, view).any():
        raise Unavailable(f"{view} {NO_OUTLINES}")
    series = one_per_angle(rows[supports(rows, view)])
    titles = [style.degrees(row["gaze_deg"]) for row in series]
    return gallery([view_of(row, view, size) for row in series], titles, max(len(series), 5), width=13)


def attack_samples(splits: Grid[Split]) -> Figure:
    """A row for each database: two bona fide test images, then three attacks."""
    images, titles = [], []
    for name, split in splits.items():
        for label, count in [("bona_fide", 2), ("attack", 3)]:
            pool = split.test[split.test["label"] == label]
            for row in pool.sample(count, replace=len(pool) < count, random_state=0).to_dict("records"):
                kind = row["attack_type"] if pd.notna(row.get("attack_type")) else label.replace("_", " ")
                images.append(load_image(row["path"]))
                titles.append(f"{name}{' stand-in' * ('stands_in_for' in row)}\n{kind}")
    return gallery(images, titles, columns=5, width=13)
