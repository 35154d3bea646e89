"""One plot style: large type, and colours that stay apart with colour-blindness or on a projector."""

import matplotlib as mpl
import matplotlib.style
import numpy as np
from cycler import cycler

# Okabe and Ito's palette. Dashes repeat what colour says.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
DASHES = ["-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 1))]
BLUE, RED, GREEN, PINK, ORANGE, SKY, BLACK = COLOURS
GREY = "#555555"


def degrees(angle: float) -> str:
    """A gaze angle as a label, signed unless it is frontal."""
    return f"{angle:+g}°" if angle else "0°"


def palette(count: int) -> list[str]:
    """`count` different colours for ordered cases, black first. Beyond our seven, they run along a colour map."""
    if count <= len(COLOURS):
        return [BLACK, *COLOURS][:count]
    return [BLACK, *map(mpl.colors.to_hex, mpl.colormaps["viridis"](np.arange(1, count) / count))]


def use() -> None:
    mpl.style.use("seaborn-v0_8-whitegrid")
    mpl.rcParams.update(
        {
            "axes.labelsize": 13.2,
            "axes.linewidth": 1.25,
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.titlesize": 13.2,
            "figure.constrained_layout.use": True,
            "figure.figsize": (9, 5),
            "font.family": "DejaVu Sans",
            "font.size": 13.2,
            "grid.color": "#e4e4e4",
            "image.cmap": "gray",
            "legend.fontsize": 11,
            "legend.frameon": True,
            "lines.linewidth": 2.2,
            "text.parse_math": False,  # a name such as $x$ is text
            "xtick.labelsize": 12,
            "xtick.major.pad": 8,
            "ytick.labelsize": 12,
            "ytick.major.pad": 8,
        }
    )
