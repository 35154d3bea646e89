"""Charts that several notebooks share."""

import textwrap
from collections.abc import Callable
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from irislab import metrics
from irislab.grid import Grid
from irislab.intervals import UNLEARNT, Scores
from irislab.report import style

FPR = np.geomspace(0.01, 100, 121)  # percent
LOOKS = list(zip(style.COLOURS, style.DASHES, strict=True))

type Label = str | Callable[[Any], str]


def roc_points(scores: Grid[Scores]) -> pd.DataFrame:
    """The numbers that `roc` plots."""
    curves = []
    for key, case in scores.require().items():
        names = dict(zip(scores.names, key if isinstance(key, tuple) else [key], strict=True))
        curves.append(_curve(case).assign(**names)[[*names, "fpr", "tpr"]])
    return pd.concat(curves, ignore_index=True)


def _curve(scores: Scores) -> pd.DataFrame:
    """The best true positive rate at a fixed series of false positive rates, down to the least measurable."""
    fpr, tpr, _ = metrics.roc(scores.positive, scores.negative)
    rates = FPR[100 / len(scores.negative) <= FPR]
    return pd.DataFrame(
        {"fpr": rates.round(5), "tpr": (100 * tpr[fpr.searchsorted(rates / 100, "right") - 1]).round(4)}
    )


def roc(
    axes: Axes, scores: Grid[Scores], title: str = "", label: Label = "", looks: dict[Any, Any] | None = None
) -> None:
    """One ROC curve for each case. `label` formats a case's name, and `looks` maps it to a colour and dashes."""
    axes.set(title=title, xscale="log", xlabel="False positive rate (%)", ylabel="True positive rate (%)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlim(1, 100)
    if not scores.values():
        reason = textwrap.fill(f"Unavailable: {'; '.join(scores.reasons())}", 45)
        axes.text(0.5, 0.5, reason, ha="center", transform=axes.transAxes)
        return
    for (key, case), look in zip(scores.items(), cycle(LOOKS)):
        curve, (colour, dashes) = _curve(case), looks[key] if looks else look
        name = label(key) if callable(label) else label.format(key) if label else _name(key)
        name += f", EER {100 * metrics.eer(case.positive, case.negative):.2f}%"
        name += " (not learnt)" * (UNLEARNT in case.note)
        axes.plot(curve["fpr"], curve["tpr"], color=colour, linestyle=dashes, label=name)
        axes.set_xlim(left=min(curve["fpr"].min(), axes.get_xlim()[0]))
    legend_below(axes, columns=1 + (len(scores.values()) > 7))


def legend_below(axes: Axes, columns: int = 1) -> None:
    """A legend under the axes, where it hides no curve."""
    axes.legend(
        ncols=columns,
        frameon=False,
        handlelength=3.2,
        fontsize=14,
        columnspacing=1,
        labelspacing=0.3,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.17),
    )


def roc_panels(scores: Grid[Scores], panel: str, title: str = "{}", label: Label = "") -> Figure:
    """One panel of ROC curves for each value of the setting `panel`, each on its own vertical scale."""
    values = list(dict.fromkeys(key[scores.names.index(panel)] for key in scores.cells))
    curves = len(scores.values()) / len(values)
    figure, row = plt.subplots(1, len(values), figsize=(6 * len(values), 5 + 0.25 * curves), squeeze=False)
    for axes, value in zip(row[0], values, strict=True):
        roc(axes, scores.where(**{panel: value}), title.format(value), label)
    return figure


def training_curves(results: Grid[Any], panel: str) -> Figure:
    """Each run's loss by epoch, in one panel for each value of the setting `panel`."""
    values = list(dict.fromkeys(key[results.names.index(panel)] for key, _ in results.require().items()))
    figure, row = plt.subplots(1, len(values), figsize=(12, 4.5), squeeze=False, sharey=True)
    for axes, value in zip(row[0], values, strict=True):
        for (key, result), (colour, dashes) in zip(results.where(**{panel: value}).items(), cycle(LOOKS)):
            axes.plot(result.log["epoch"], result.log["loss"], color=colour, linestyle=dashes, label=_name(key))
        axes.set(title=value, xlabel="Epoch")
        axes.locator_params("x", integer=True)
    row[0, 0].set(ylabel="Loss", ylim=(0, None))
    row[0, -1].legend()
    return figure


def histograms(axes: Axes, classes: dict[str, NDArray], bins: NDArray) -> pd.DataFrame:
    """Two classes' histograms, each as a share of its own class. Returns the plotted numbers."""
    parts = []
    for (name, values), colour, hatch in zip(classes.items(), style.COLOURS, ["", "//"], strict=False):
        share = 100 * np.histogram(values, bins)[0] / len(values)
        axes.stairs(
            share, bins, fill=True, facecolor=colour + "66", edgecolor=colour, hatch=hatch, linewidth=1.5, label=name
        )
        parts.append(pd.DataFrame({"class": name, "from": bins[:-1], "to": bins[1:], "share": share}))
    axes.set_ylabel("Share of the class (%)")
    axes.legend()
    return pd.concat(parts, ignore_index=True)


def _name(key: object) -> str:
    return ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def estimates(axes: Axes, table: pd.DataFrame, by: str, **look: Any) -> None:
    """A result table's values with their intervals, against one of its keys."""
    table = table.dropna(subset="ours")
    axes.vlines(table[by], table["ci_low"], table["ci_high"], color=look.setdefault("color", style.BLUE), linewidth=1.4)
    axes.plot(table[by], table["ours"], "o", **look)
