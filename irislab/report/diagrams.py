"""Box-and-arrow drawings, and the tensor shapes to write in them."""

__lazy_modules__ = ["torch"]  # only `shapes` needs it

from collections.abc import Sequence
from itertools import pairwise

import torch
from matplotlib.axes import Axes
from torch import nn

from irislab.report import style

type Point = tuple[float, float]


def shapes(model: nn.Module, size: int = 224) -> dict[str, str]:
    """The output shape of every named layer, read from one pass through the real model."""
    found: dict[str, str] = {}
    hooks = [
        layer.register_forward_hook(
            lambda _, __, output, name=name: found.update(
                {name: "\N{MULTIPLICATION SIGN}".join(map(str, output.shape[1:]))} if torch.is_tensor(output) else {}
            )
        )
        for name, layer in model.named_modules()
    ]
    with torch.inference_mode():
        model.eval()(torch.zeros(1, 3, size, size))
    for hook in hooks:
        hook.remove()
    return found


def canvas(axes: Axes, x: Point, y: Point, title: str = "") -> None:
    axes.set(xlim=x, ylim=y)
    axes.set_title(title, loc="left", fontweight="bold")
    axes.set_axis_off()


def box(axes: Axes, at: Point, text: str, colour: str = style.SKY) -> None:
    frame = {"boxstyle": "round,pad=0.35", "facecolor": colour + "44", "edgecolor": colour}
    axes.text(*at, text, ha="center", va="center", fontsize=12.5, bbox=frame)


def arrow(axes: Axes, start: Point, end: Point) -> None:
    """From the box at `start` to the box at `end`, both already drawn."""
    edges = {text.get_position(): text.get_bbox_patch() for text in axes.texts if text.get_text()}
    look = {"arrowstyle": "-|>", "color": style.GREY, "patchA": edges[start], "patchB": edges[end], "linewidth": 1.5}
    axes.annotate("", end, start, arrowprops=look)


def chain(axes: Axes, texts: Sequence[str], x: float = 0, y: float = 0, colour: str = style.SKY) -> None:
    """A row of joined boxes, one unit apart."""
    places = [(x + step, y) for step in range(len(texts))]
    for at, text in zip(places, texts, strict=True):
        box(axes, at, text, colour)
    for start, end in pairwise(places):
        arrow(axes, start, end)
