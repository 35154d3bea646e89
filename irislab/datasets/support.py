"""Which items a manifest can make, found by trying the splits that their notebooks use."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from irislab.datasets.databases import by_database
from irislab.datasets.splits import attack_split, first_subjects, gaze_split, subject_folds
from irislab.errors import Unavailable
from irislab.grid import grid


def supported(rows: pd.DataFrame) -> dict[str, list[str]]:
    """Items grouped by why they are unavailable. The reason is empty if at least a part can be made."""
    eyes = rows[rows.reindex(columns=["label"])["label"] != "attack"]

    def gaze(*names: str) -> object:
        return grid(partial(gaze_split, eyes), name=names).require()

    def attacks(split: Callable[[pd.DataFrame], object], least: int = 1) -> None:
        if not (databases := by_database(rows)):
            raise Unavailable("the manifest labels no image as bona_fide or attack")
        if len(grid(lambda name: split(databases[name]), name=databases).require().values()) < least:
            raise Unavailable(f"needs {least} databases")

    needs: dict[str, Callable[[], object]] = {
        "fang/table1 fang/table2 fang/table3 fang/fig2 fang/fig3": lambda: attacks(attack_split),
        "fang/table4": lambda: attacks(attack_split, least=2),
        "fang/table5 fang/table6 fang/table7": lambda: attacks(subject_folds),
        "karakaya/table1 karakaya/fig9 karakaya/table2 karakaya/fig10 karakaya/table3": lambda: gaze("F", "O-s1"),
        "karakaya/fig11 karakaya/fig14 karakaya/table4": lambda: gaze("F"),
        "karakaya/fig12": lambda: gaze("F", "O-s1"),
        "karakaya/fig13": lambda: (gaze("F", "O-s1"), first_subjects(eyes, 3)),
        "karakaya/fig7 karakaya/fig8": lambda: first_subjects(eyes, 2),
    }
    groups: dict[str, list[str]] = {}
    for items, need in needs.items():
        reasons = grid(need).reasons()
        groups.setdefault(f"unavailable ({reasons[0]})" if reasons else "", []).extend(items.split())
    return dict(sorted(groups.items()))
