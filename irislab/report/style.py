"""One plot style: large type, and colours that stay apart with colour-blindness or on a projector."""

import matplotlib as mpl
import seaborn as sns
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
    others = COLOURS[:-1] if count <= len(COLOURS) else sns.color_palette("viridis", count - 1).as_hex()
    return [BLACK, *others][:count]


def use() -> None:
    sns.set_theme("notebook", "whitegrid", font="DejaVu Sans", font_scale=1.1)
    mpl.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=COLOURS),
            "figure.constrained_layout.use": True,
            "figure.figsize": (9, 5),
            "grid.color": "#e4e4e4",
            "image.cmap": "gray",
            "legend.fontsize": 11,
            "lines.linewidth": 2.2,
            "text.parse_math": False,  # a name such as $x$ is text
        }
    )
