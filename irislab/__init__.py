"""Models, data and metrics behind the irislab notebooks.

Submodules load on first use, so that `irislab.metrics` does not pay for importing torch.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_SUBMODULES = {
    *("baselines", "datasets", "explain", "intervals", "iriscode", "losses", "metrics"),
    *("models", "profiles", "report", "runs", "synthetic", "training"),
}
_HOMES = {"read_manifest": "datasets.manifest", "Lesson": "lesson"}


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"irislab.{name}")
    if name in _HOMES:
        return getattr(import_module(f"irislab.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'irislab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*_SUBMODULES, *_HOMES})
