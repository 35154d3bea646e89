"""`-p NAME VALUE`, checked against the notebooks before any of them starts.

Papermill alone would pass `false` as a true string, turn `007` into 7, and only warn of a misspelt name.
"""

import math
from typing import Any

from irislab.course import Notebook
from irislab.datasets.splits import SPLITS
from irislab.datasets.views import VIEWS
from irislab.errors import InputError, unknown

OWN_OPTIONS = {"profile": "--profile", "manifest": "--manifest", "out": "--out"}
CHOICES = {
    "view": VIEWS,
    "train_set": SPLITS,
    "initial_weights": ("imagenet", "random"),
    "target": ("attack", "bona_fide"),
}
RANGES = {"seed": (0, 2**31), "threshold": (0, 1)}


def as_bool(name: str, value: object) -> bool:
    words = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
    if str(value).lower() not in words:
        raise InputError(f"{name} must be true or false, not {value!r}.")
    return words[str(value).lower()]


def convert(name: str, text: str, default: object) -> Any:
    """`text` as a value of the same type as the parameter's default."""
    if isinstance(default, bool):
        return as_bool(name, text)
    if isinstance(default, int | float):
        low, high = RANGES.get(name, (-math.inf, math.inf))
        try:
            number = type(default)(text)
        except ValueError:
            kind = "a whole number" if isinstance(default, int) else "a number"
            raise InputError(f"{name} must be {kind}, not {text!r}.") from None
        if not low <= number <= high:
            raise InputError(f"{name} must be from {low} to {high}, not {text}.")
        return number
    if name in CHOICES and text not in {default, *CHOICES[name]}:
        raise unknown(name, text, CHOICES[name])
    return text


def resolve(pairs: list[tuple[str, str]], notebooks: list[Notebook]) -> dict[Notebook, dict[str, Any]]:
    """For each notebook, the given parameters that it takes."""
    known = sorted({name for notebook in notebooks for name in notebook.defaults} - OWN_OPTIONS.keys())
    for name, _ in pairs:
        if name in OWN_OPTIONS:
            raise InputError(f"Use {OWN_OPTIONS[name]} instead of -p {name}.")
        if name not in known:
            raise unknown("parameter", name, known)
    return {
        notebook: {
            name: convert(name, text, notebook.defaults[name]) for name, text in pairs if name in notebook.defaults
        }
        for notebook in notebooks
    }
