"""What `irislab reproduce` and a notebook's `Lesson` must agree on."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

RETRAIN_SINCE = "IRISLAB_RETRAIN_SINCE"
SCHEDULER = "IRISLAB_SCHEDULER"
SYNTHETIC_EYES = "synthetic eyes"


def data_label(manifests: Sequence[Path], rows: pd.DataFrame | None) -> str:
    """How tables and figures name their data. Rendered eyes are called so even when they come through a manifest."""
    if rows is None:
        return SYNTHETIC_EYES
    names = ", ".join("/".join(path.resolve().parts[-2:]) for path in manifests)
    rendered = rows["path"].str.startswith("synthetic:")
    if "database" in rows:
        rendered |= rows["database"].str.startswith("synthetic-", na=False)
    return f"{names} ({'' if rendered.all() else 'partly '}synthetic)" if rendered.any() else names
