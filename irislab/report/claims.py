"""A ledger of claims, each judged by a paired difference and its interval."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd

from irislab.errors import Unavailable
from irislab.intervals import UNLEARNT, Estimate, caveats, difference
from irislab.report.tables import MEASURES

HOLDS, FAILS, INCONCLUSIVE = "holds", "does not hold", "inconclusive"


def verdict(found: Estimate, low: float, high: float) -> str:
    """Whether the interval lies wholly inside the range that the claim allows, wholly outside it, or neither."""
    if low < found.low and found.high < high:
        return HOLDS
    if found.high < low or found.low > high:
        return FAILS
    return INCONCLUSIVE


class Ledger:
    def __init__(self) -> None:
        self.rows: list[dict[str, Any]] = []

    def add(
        self,
        section: str,
        claim: str,
        evidence: str,
        comparison: str,
        sides: Callable[[], tuple[Any, Any]],
        metric: str = "EER",
        expect: tuple[float, float] = (-math.inf, 0),
    ) -> None:
        """Judge a claim that `metric` of the first side, minus that of the second, lies in the range `expect`."""
        how = MEASURES[metric]
        try:
            first, second = sides()
            found = Estimate(*(how.scale * value for value in difference(how.function, first, second)))
            note = caveats(first, second)
            outcome = INCONCLUSIVE if UNLEARNT in note else verdict(found, *expect)
        except Unavailable as reason:
            found, outcome, note = Estimate(math.nan, math.nan, math.nan), INCONCLUSIVE, f"unavailable: {reason}"
        low, high = expect
        allowed = (
            f"below {high:g}"
            if low == -math.inf
            else f"above {low:g}"
            if high == math.inf
            else f"from {low:g} to {high:g}"
        )
        self.rows.append(
            {"section": section, "claim": claim, "paper_evidence": evidence, "comparison": comparison, "metric": metric}
            | {"unit": "points" if how.unit == "%" else how.unit, "claim_needs": allowed}
            | dict(zip(["difference", "ci_low", "ci_high"], (round(value, 2) for value in found), strict=True))
            | {"verdict": outcome, "note": note}
        )

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows)
