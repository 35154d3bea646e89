"""Manifests: one row per image, saying whose eye it is and what else is known about it."""

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from irislab.datasets.tables import numbers, read_table, word, write_table
from irislab.ellipse import Ellipse
from irislab.errors import InputError

SYNTHETIC = "synthetic:"  # a path that starts so describes a rendered frame instead of naming a file
PUPIL = [f"pupil_{part}" for part in Ellipse._fields]
IRIS = [f"iris_{part}" for part in Ellipse._fields]
OUTLINES = PUPIL + IRIS
COLUMNS = ["path", "subject", "eye", "gaze_deg", "label", "attack_type", "database", "sensor", "split", *OUTLINES]

SPELLINGS = {
    "eye": {"left": "l os left_eye", "right": "r od right_eye"},
    "label": {"bona_fide": "bonafide live real genuine", "attack": "spoof fake pa"},
    "split": {"train": "training", "test": "testing", "validation": "val valid dev"}
    | {"test_known": "known known_test", "test_unknown": "unknown unknown_test"},
}

type Problems = list[tuple[Any, str]]  # each with its line in the file


def read_manifest(path: str | Path) -> pd.DataFrame:
    """The manifest's rows, with absolute paths and standard spellings. Every faulty row is reported at once."""
    table, problems = parse_manifest(Path(path))
    if problems:
        raise InputError(describe(Path(path), problems))
    return table.reset_index(drop=True)


def parse_manifest(path: Path) -> tuple[pd.DataFrame, Problems]:
    """The rows, indexed by their line in the file, and what is wrong with them."""
    path = path.expanduser()
    table = read_table(path, required=["path", "subject"], known=COLUMNS)
    problems = [(line, f"{name} is empty") for name in ("path", "subject") for line in table.index[table[name] == ""]]
    folder = path.resolve().parent
    table["path"] = [_resolve(cell, folder) for cell in table["path"]]
    problems += standardise(table)
    return table.mask(table.eq("")), problems


def standardise(table: pd.DataFrame) -> Problems:
    """Turn a table of text into standard words and numbers, in place."""
    problems = []
    for column in table.columns.intersection(list(SPELLINGS)):
        problems += _respell(table, column)
    for column in table.columns.intersection(["gaze_deg", *OUTLINES]):
        problems += _to_numbers(table, column)
    return problems + _check_outline(table, PUPIL) + _check_outline(table, IRIS)


def read_manifests(paths: Iterable[str | Path]) -> pd.DataFrame:
    """Several manifests as one. Within a database, a subject's name means the same person in all of them."""
    return pd.concat([read_manifest(path) for path in paths], ignore_index=True)


def write_manifest(rows: pd.DataFrame, path: Path) -> None:
    """Save rows so that `read_manifest` returns them, with paths relative to the new file."""
    folder = path.resolve().parent

    def relative(image: str) -> str:
        elsewhere = image.startswith(SYNTHETIC) or Path(image).drive != folder.drive
        return image if elsewhere else Path(os.path.relpath(image, folder)).as_posix()

    write_table(rows.assign(path=rows["path"].map(relative)), path)


def describe(path: Path, problems: Problems, most: int = 200) -> str:
    """One message for a file's problems, in row order."""
    lines = [f"  row {line}: {problem}" for line, problem in sorted(problems)[:most]]
    more = [f"  and {len(problems) - most} more"] if len(problems) > most else []
    return "\n".join([f"{path} has {len(problems)} problem(s):", *lines, *more])


def outlines(row: dict[Any, Any]) -> tuple[Ellipse, Ellipse] | None:
    """A row's pupil and iris, if it gives both."""
    values = [float(row.get(column, math.nan)) for column in OUTLINES]
    return None if any(map(math.isnan, values)) else (Ellipse(*values[:5]), Ellipse(*values[5:]))


def has(rows: pd.DataFrame, *columns: str) -> pd.Series:
    """Which rows have a value in every one of these columns."""
    return rows.reindex(columns=list(columns)).notna().all(axis=1)


def identities(rows: pd.DataFrame) -> pd.Series:
    """The class of each image: one eye of one subject. Two databases' subjects 001 are different people."""
    parts = rows.reindex(columns=["database", "eye"]).astype(str).fillna("")
    return parts["database"] + "/" + rows["subject"] + "/" + parts["eye"]


def _resolve(cell: str, folder: Path) -> str:
    return cell if not cell or cell.startswith(SYNTHETIC) else os.path.normpath(folder / cell.replace("\\", "/"))


def _respell(table: pd.DataFrame, column: str) -> Problems:
    meaning = {said: name for name, others in SPELLINGS[column].items() for said in [name, *others.split()]}
    cells = table[column]
    table[column] = cells.map({cell: meaning.get(word(cell), "") for cell in cells.unique()})
    faulty = cells[(table[column] == "") & (cells != "")]
    choices = ", ".join(SPELLINGS[column])
    return [(line, f"unknown {column} {cell!r} (use {choices})") for line, cell in faulty.to_dict().items()]


def _to_numbers(table: pd.DataFrame, column: str) -> Problems:
    cells = table[column]
    table[column] = values = numbers(cells)
    valid, wanted = values.notna(), "a number"
    if column == "gaze_deg":
        valid, wanted = values.abs() <= 90, "a number of degrees from -90 to 90"
    elif column.endswith("theta"):
        valid, wanted = values.abs() <= 6.3, "an angle in radians"
    elif column.endswith(("rx", "ry")):
        valid, wanted = values > 0, "a positive number"
    return [
        (line, f"{column} {cell!r} is not {wanted}") for line, cell in cells[~valid & (cells != "")].to_dict().items()
    ]


def _check_outline(table: pd.DataFrame, columns: list[str]) -> Problems:
    given = table.reindex(columns=columns).notna()
    partial = given[given.any(axis=1) & ~given.all(axis=1)]
    return [(line, f"the outline lacks {', '.join(row.index[~row])}") for line, row in partial.iterrows()]
