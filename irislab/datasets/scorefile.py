"""A user's own `label,score` file."""

from pathlib import Path

import numpy as np

from irislab.datasets.manifest import describe
from irislab.datasets.tables import numbers, read_table, word
from irislab.errors import InputError
from irislab.intervals import Scores

# A file that names attacks is about detecting them, and there a genuine image is the negative class.
ATTACK = {"attack", "spoof", "fake", "pa"}
POSITIVE = {"1", "1.0", "1,0", "true", "positive", "mated", "match"} | ATTACK
NEGATIVE = {"0", "0.0", "0,0", "-1", "false", "negative", "impostor", "imposter", "non_mated", "non_match"}
BONA_FIDE = {"bona_fide", "bonafide", "live", "real"}
GROUPS = 1000


def read_scores(path: str | Path) -> Scores:
    """Label 1 is positive (an attack, or a genuine pair), and should score higher.

    Intervals resample the optional `subject` column. Without one, the scores count as independent.
    """
    path = Path(path).expanduser()
    table = read_table(path, required=["label", "score"], known=["subject"])
    labels = table["label"].map({cell: cell if cell == "-1" else word(cell) for cell in table["label"].unique()})
    labels = labels.replace("genuine", "0" if labels.isin(ATTACK).any() else "1")
    values = numbers(table["score"])
    strange = table["label"][~labels.isin(POSITIVE | NEGATIVE | BONA_FIDE)]
    problems = [(line, f"unknown label {cell!r} (use 1 and 0)") for line, cell in strange.to_dict().items()]
    problems += [
        (line, f"score {cell!r} is not a finite number")
        for line, cell in table["score"][values.isna()].to_dict().items()
    ]
    if problems:
        raise InputError(describe(path, problems))
    if labels.isin(POSITIVE).nunique() < 2:
        raise InputError(f"{path} holds scores of one class only.")
    # Independent scores can be resampled in arbitrary groups, which bounds the cost.
    subjects = table["subject"] if "subject" in table else np.arange(len(table)) % GROUPS
    return Scores.of(values, labels.isin(POSITIVE), subjects)
