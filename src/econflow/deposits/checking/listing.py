"""How the cases are listed on a day: in the reporting currency, and as new or still open."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from econflow.deposits.checking import reasons
from econflow.deposits.checking.cases import NEVER, UNREADABLE, Case
from econflow.deposits.checking.day import dates_of, day_number
from econflow.deposits.checking.decisions import OVER, SHORT
from econflow.deposits.checking.standing import Standing
from econflow.deposits.panel import Panel

NEW, STILL_OPEN = "new", "still open"
_COLUMNS = {
    "store": str,
    "date": int,
    "until": int,
    "decision": str,
    "note": str,
    "flag": str,
    "days": int,
    "at_stake": float,
    "reason": str,
    "state": str,
    "age": int,
    "case_since": int,
    "side": str,
    "customer": str,
}


@dataclass(frozen=True)
class Listing:
    """Days are numbers. Money is converted at the day's rates."""

    day: int
    new_since: int  # the first day that was checked, or that no earlier check had seen
    rates: dict[str, float]
    customers: dict[str, str]
    least_case: float

    @classmethod
    def of(cls, panel: Panel, new_since: int, least_case: float) -> Self:
        customers = panel.stores["customer"].to_dict()
        return cls(day_number(panel.days[-1]), new_since, panel.last_rates, customers, least_case)

    def rate(self, currency: str) -> float:
        return self.rates.get(currency, 1)

    def money(self, case: Case) -> float:
        return case.money / self.rate(case.currency)

    def customer(self, case: Case) -> str:
        return self.customers.get(case.store, case.customer)

    def is_small(self, case: Case) -> bool:
        """It stays in the book, and is listed once it has grown."""
        return bool(self.least_case) and case.flag != UNREADABLE and abs(self.money(case)) < self.least_case

    def is_new(self, case: Case) -> bool:
        first = self.new_since
        has_grown = bool(self.least_case) and self.is_small(case.as_of(first - 1))
        return max(case.opened, case.since) >= first or first <= case.worsened != NEVER or has_grown

    def row(self, standing: Standing) -> dict[str, Any]:
        case = standing.case
        return {
            "store": case.store,
            "date": case.first_day,
            "until": case.last_day,
            "decision": standing.decision,
            "note": standing.note,
            "flag": case.flag,
            "days": case.day_count,
            "at_stake": abs(self.money(case)),
            "reason": reasons.of_case(case),
            "state": NEW if self.is_new(case) else STILL_OPEN,
            "age": self.day - case.first_day,
            "case_since": case.since,
            "side": SHORT if case.money > 0 else OVER,
            "customer": self.customer(case),
        }

    def table(self, standings: list[Standing]) -> pd.DataFrame:
        """Of the open ones: the new first, and by their money."""
        rows = [
            self.row(each)
            for each in standings
            if each.is_listed(self.new_since) and not self.is_small(each.case)
        ]
        table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
        table = table.assign(**{name: dates_of(table[name]) for name in ("date", "until", "case_since")})
        order = ["state", "at_stake", "store", "date"]
        return table.sort_values(order, ascending=[True, False, True, True], ignore_index=True)
