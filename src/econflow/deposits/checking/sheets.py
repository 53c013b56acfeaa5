"""A sheet: one day as the check saw it. The book keeps them, so that the desk can open any day."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

SERIES = ("actual", "expected", "lower", "upper", "takings")  # as `Recent` has them


@dataclass(frozen=True)
class Sheet:
    """Days are numbers, and money is in the reporting currency."""

    day: int
    rows: pd.DataFrame  # as in checks.csv, with the `takings` that were expected
    new_since: int  # a case from that day on is new
    is_open: bool
    currency: str
    rates: dict[str, float]
    model_through: int
    watching_since: int
    unassigned: tuple[dict[str, Any], ...] = ()  # the bank's entries of the last days that belong to no store

    @property
    def about(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("day", "rows")}
