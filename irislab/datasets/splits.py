"""Which images a network learns from, and which it is tested on."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from irislab.datasets.manifest import has, identities
from irislab.errors import Unavailable, unknown

SAMPLES = {"O-s1": 1, "O-s2": 2, "O-s3": 3}
ANGLES = {"F": [0], "O-o3": [-30, 0, 30], "O-o4": [-40, -20, 0, 20, 40], "O-o5": [-50, -30, 0, 30, 50]}
SPLITS = ("F", "O", *SAMPLES, "O-o3", "O-o4", "O-o5")
FRONTAL_HOLD_OUT = "F-held-out"  # ours, for the 0-degree curve of Figure 11


class Split(NamedTuple):
    train: pd.DataFrame
    test: pd.DataFrame


def gaze_split(rows: pd.DataFrame, name: str) -> Split:
    """One of the eight training sets of Karakaya's Table 1, and every off-angle image that is not in it.

    O holds all off-angle images, so the frontal ones are left to test it. F-held-out keeps back about a third of each
    eye's frontal images and tests on those. Images of one eye and angle are taken in the manifest's order.
    """
    if name not in {*SPLITS, FRONTAL_HOLD_OUT}:
        raise unknown("training set", name, [*SPLITS, FRONTAL_HOLD_OUT])
    if not has(rows, "gaze_deg").any():
        raise Unavailable("the manifest gives no gaze_deg")
    rows = rows[has(rows, "gaze_deg")]
    gaze, eye = rows["gaze_deg"], identities(rows)
    series = gaze.groupby([eye, gaze])
    tested = gaze != 0
    if name in ANGLES:
        if absent := [angle for angle in ANGLES[name] if not gaze.eq(angle).any()]:
            raise Unavailable(f"{name} needs images at {', '.join(map(str, absent))} degrees")
        trained = gaze.isin(ANGLES[name])
    elif name in SAMPLES:
        trained = tested & (series.cumcount() < SAMPLES[name])
    elif name == "O":
        trained, tested = tested, ~tested
    else:
        tested = ~tested
        trained = tested & (series.cumcount() < (series.transform("size") * 2 / 3).round())
    # The set is closed: an eye that was never enrolled has no genuine score.
    split = Split(rows[trained], rows[tested & ~trained & eye.isin(eye[trained])])
    if eye[trained].nunique() < 2:
        raise Unavailable(f"{name} holds fewer than two eyes")
    if split.test.empty:
        raise Unavailable(f"{name} leaves no image to test on")
    return split


def one_per_angle(rows: pd.DataFrame, most: int = 12) -> list[dict[Any, Any]]:
    """One image at each angle, in order, of the first eye that has the most angles."""
    if not has(rows, "gaze_deg").any():
        raise Unavailable("the manifest gives no gaze_deg")
    eye = identities(rows)
    series = rows[eye == rows["gaze_deg"].groupby(eye, sort=False).nunique().idxmax()].dropna(subset="gaze_deg")
    series = series.drop_duplicates("gaze_deg").sort_values("gaze_deg")
    return series.iloc[:: -(-len(series) // most)].to_dict("records")


def first_subjects(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """The images of the first `count` subjects, so that smaller groups nest inside larger ones."""
    subjects = rows["subject"].unique()
    if not 2 <= count <= len(subjects):
        raise Unavailable(f"a group of {count} subjects cannot be drawn from {len(subjects)}")
    return rows[rows["subject"].isin(subjects[:count])]


def group_sizes(rows: pd.DataFrame) -> dict[int, int]:
    """Figure 13's groups of 50, 75 and 90 subjects, scaled so that the largest is everyone in `rows`."""
    return {paper: round(rows["subject"].nunique() * paper / 90) for paper in (50, 75, 90)}


def subject_folds(rows: pd.DataFrame, folds: int = 5, seed: int = 0) -> list[Split]:
    """Cross-validation in which no person is on both sides."""
    if (subjects := rows["subject"].nunique()) < folds:
        raise Unavailable(f"{folds} subject-disjoint folds need {folds} subjects, and there are {subjects}")
    fold = np.random.default_rng(seed).permutation(subjects)[pd.factorize(rows["subject"])[0]] % folds
    return [Split(rows[fold != number], rows[fold == number]) for number in range(folds)]


def shared_subjects(rows: pd.DataFrame) -> list[str]:
    """The subjects that the manifest's `split` column puts on both sides."""
    return (
        []
        if "split" not in rows
        else sorted(set.intersection(*(set(side["subject"].dropna()) for side in given_split(rows))))
    )


def given_split(rows: pd.DataFrame) -> Split:
    """The sides that the manifest's `split` column names."""
    return Split(rows[rows["split"] == "train"], rows[rows["split"].isin(["test", "test_known", "test_unknown"])])


def balance(rows: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Under-sample the larger class to the size of the smaller."""
    shuffled = np.random.default_rng(seed).permutation(len(rows))
    labels = rows["label"].iloc[shuffled]
    kept = labels.groupby(labels.to_numpy()).cumcount() < labels.value_counts().min()
    return rows.iloc[np.sort(shuffled[kept.to_numpy()])]


def attack_split(rows: pd.DataFrame, seed: int = 0) -> Split:
    """The official split of the labelled rows, with its training side balanced."""
    if not has(rows, "label").any():
        raise Unavailable("the manifest labels no image as bona_fide or attack")
    rows = rows[has(rows, "label")]
    return balanced(official_split(rows), seed)


def official_split(rows: pd.DataFrame) -> Split:
    """The sides that the manifest names or, if it names none, one subject-disjoint fold of five."""
    return given_split(rows) if has(rows, "split").any() else subject_folds(rows)[0]


def balanced(split: Split, seed: int = 0) -> Split:
    """The split with its training side balanced."""
    for side, part in split._asdict().items():
        if part["label"].nunique() < 2:
            raise Unavailable(f"the {side} set needs both bona fide and attack images")
    return Split(balance(split.train, seed), split.test)
