"""Tidy result tables: ours with its interval, and the paper's number beside it."""

import math
import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from irislab import metrics
from irislab.errors import Unavailable, unknown
from irislab.grid import Grid
from irislab.intervals import Scores, as_sets, bootstrap, caveats
from irislab.resampling import Metric, OfMoments, PadError
from irislab.storage import bundled

VALUES = ["metric", "unit", "ours", "ci_low", "ci_high", "paper"]
LABELS = ["data", "profile", "note"]
# Figures whose numbers the paper gives in a table.
SAME_NUMBERS = {
    "karakaya/fig9": "karakaya/table2",
    "karakaya/fig10": "karakaya/table3",
    "karakaya/fig14": "karakaya/table4",
}


class Measure(NamedTuple):
    function: Metric
    unit: str = "%"
    interval: bool = True  # the bootstrap does not work for extremes

    @property
    def scale(self) -> int:
        return 100 if self.unit == "%" else 1


MEASURES = {
    "EER": Measure(metrics.eer),
    "AUC": Measure(metrics.auc, "fraction"),
    "TDR": Measure(metrics.tdr_at_fdr),
    "Fisher ratio": Measure(metrics.fisher_ratio, "ratio"),
    "d'": Measure(metrics.d_prime, "ratio"),
    "excess share": Measure(OfMoments(lambda share, expected: share.mean - expected.mean)),
    "genuine mean": Measure(OfMoments(lambda positive, _: positive.mean), "distance"),
    "least": Measure(lambda positive, _: float(positive.min()), "distance", interval=False),
    "greatest": Measure(lambda positive, _: float(positive.max()), "distance", interval=False),
    "genuine sd": Measure(OfMoments(lambda positive, _: positive.sd), "distance"),
    "impostor mean": Measure(OfMoments(lambda _, negative: negative.mean), "distance"),
    "impostor sd": Measure(OfMoments(lambda _, negative: negative.sd), "distance"),
} | {name.upper(): Measure(PadError(name)) for name in metrics.PadErrors._fields}


def measure(scores: Grid[Scores] | Grid[list[Scores]], *names: str) -> pd.DataFrame:
    """One row per case and metric, with a 95% interval over subjects. A case of several seeds gives their mean."""
    rows = []
    for name in set(names) - set(MEASURES):
        raise unknown("metric", name, MEASURES)
    for key, case in scores.require().cells.items():
        for name in names:
            how, values, note = MEASURES[name], [math.nan] * 3, ""
            if isinstance(case, Unavailable):
                note = f"unavailable: {case}"
            else:
                sets = as_sets(case)
                if how.interval:
                    values = [how.scale * value for value in bootstrap(how.function, sets)]
                else:
                    values[0] = how.scale * fmean(how.function(one.positive, one.negative) for one in sets)
                too_few = metrics.fdr_caveat(len(sets[0].negative)) * (name == "TDR")
                note = "; ".join(filter(None, [caveats(sets), too_few]))
            rows.append([*key, note, name, how.unit, *values])
    return pd.DataFrame(rows, columns=[*scores.names, "note", *VALUES[:-1]])


def counted(counts: Grid[int], metric: str = "images") -> pd.DataFrame:
    """Plain counts as a result table."""
    rows = [
        [*key, *((f"unavailable: {n}", math.nan) if isinstance(n, Unavailable) else ("", n))]
        for key, n in counts.require().cells.items()
    ]
    return pd.DataFrame(rows, columns=[*counts.names, "note", "ours"]).assign(metric=metric, unit="count")


def published(item: str) -> pd.DataFrame:
    """The numbers that the paper gives for an item, such as `fang/table2`."""
    return pd.read_csv(bundled("data_manifests") / "published" / f"{item}.csv", dtype={"note": str}).fillna(
        {"note": ""}
    )


def beside_paper(item: str, table: pd.DataFrame) -> pd.DataFrame:
    """Add the paper's column, and its rows that we have no counterpart for."""
    table = table.assign(note=table.get("note", ""))
    item = SAME_NUMBERS.get(item, item)
    if (bundled("data_manifests") / "published" / f"{item}.csv").exists():
        quoted = published(item)
        on = [column for column in quoted if column not in {"paper", "note"}]
        table = table.assign(order=range(len(table))).merge(
            quoted.assign(place=range(len(quoted))), "outer", on, suffixes=("", "_paper")
        )
        table = table.sort_values(["order", "place"], ignore_index=True).drop(columns=["order", "place"])
        notes = zip(table["note"].astype(str).fillna(""), table.pop("note_paper").fillna(""), strict=True)
        table["note"] = ["; ".join(filter(None, pair)) for pair in notes]
    return table.reindex(columns=[*keys(table), *LABELS, *VALUES])


def keys(table: pd.DataFrame) -> list[str]:
    return [column for column in table.columns if column not in {*VALUES, *LABELS}]


def escape(text: object) -> str:
    """Text that stays text in Markdown, whatever it holds."""
    plain = re.sub(r"\s+", " ", str(text)).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", plain)


def plain_markdown(table: pd.DataFrame) -> str:
    return _markdown([list(map(escape, row)) for row in [table.columns, *table.astype(object).fillna("").to_numpy()]])


def result_markdown(table: pd.DataFrame, across: Sequence[str]) -> str:
    """The table with the keys in `across` spread over columns, and its notes as footnotes."""
    down = [key for key in [*keys(table), "metric"] if key not in across]
    notes = [note for note in table["note"].unique() if note]
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for row in table.to_dict("records"):
        row["metric"] += " (%)" if row["unit"] == "%" else ""
        left, top = (tuple(_key(row[key]) for key in part) for part in (down, across))
        mark = f"<sup>{notes.index(row['note']) + 1}</sup>" if row["note"] else ""
        cells.setdefault(left, {})[", ".join(top)] = _cell(row, mark)
    tops = list(dict.fromkeys(top for line in cells.values() for top in line))
    body = [[*left, *(line.get(top, "") for top in tops)] for left, line in cells.items()]
    key = "Ours is in bold, with its 95% interval over subjects where it has one."
    if table["paper"].notna().any():
        key += " A number marked *paper* is quoted from the paper, and was measured on its data, not on ours."
    footnotes = [f"<sup>{number}</sup> {escape(note)}" for number, note in enumerate(notes, 1)]
    return "\n\n".join([_markdown([[*map(escape, down), *tops], *body]), key, *footnotes])


def _key(value: object) -> str:
    return escape(value) if not isinstance(value, float) else "" if math.isnan(value) else f"{value:g}"


def _cell(row: dict[Any, Any], mark: str) -> str:
    digits = {"count": 0, "%": 2, "ratio": 2}.get(row["unit"], 4)
    digits += row["unit"] == "%" and 0 < row["ours"] < 0.1
    parts = []
    if pd.notna(row["ours"]):
        interval = f" [{row['ci_low']:.{digits}f}, {row['ci_high']:.{digits}f}]" if pd.notna(row["ci_low"]) else ""
        parts.append(f"**{row['ours']:,.{digits}f}**{interval}")
    elif row["note"].startswith("unavailable"):
        parts.append("unavailable")
    if pd.notna(row["paper"]):
        parts.append(f"*paper {np.format_float_positional(row['paper'], trim='-')}*")
    return ("<br>".join(parts) or "none") + mark


def _markdown(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])
