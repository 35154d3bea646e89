"""The eight rows of Fang's Table 1, as a manifest's `database` column spells them."""

import pandas as pd

from irislab.datasets.manifest import has
from irislab.datasets.tables import word

LIVDET = ("Clarkson", "Notre Dame", "IIITD-WVU")
DEFAULT_DATABASE = "IIITD-WVU"  # for the figures that show just one
LENS_STUDIES = ("NDCLD15", "NDCLD13 (LG4000)", "NDCLD13 (AD100)", "IIITD-CLI (Cogent)", "IIITD-CLI (Vista)")
UNNAMED = "unnamed"


def by_database(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The labelled rows of each database. The paper's databases get its spelling, whatever their letter case."""
    rows = rows[has(rows, "label")]
    spelling = {word(name): name for name in (*LIVDET, *LENS_STUDIES)}
    given = rows.reindex(columns=["database"])["database"].astype(object).fillna(UNNAMED)
    names = given.map(lambda name: spelling.get(word(name), name))
    return {name: rows[names == name] for name in names.unique()}
