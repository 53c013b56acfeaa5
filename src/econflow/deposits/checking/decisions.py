"""What people have decided. A decision covers the days that it names, and overrides earlier ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from econflow.deposits.checking.cases import MISSING, SHARED, UNEXPECTED, Case
from econflow.deposits.checking.day import date_of, day_number, day_numbers
from econflow.deposits.panel import Array, Panel
from econflow.errors import InputError

OPEN, EXPLAINED, CONFIRMED, NEW_LEVEL = "open", "explained", "confirmed", "new level"
LONGEST_EXPLANATION = 92  # days ahead; a quarter covers roadworks, and more is a new level
# A case belongs to a new level if it starts within so many days of it: one that lasts, and a single one.
LASTING_START, SINGLE_START = 14, 3


class Decision(NamedTuple):
    store: str
    first: int  # a day's number
    last: int
    decision: str
    note: str = ""
    who: str = ""
    when: str = ""

    @property
    def content(self) -> tuple[str, int, int, str, str]:
        return self[:5]


def decisions_in(table: pd.DataFrame | None) -> list[Decision]:
    """From what `read_decisions` returns."""
    if table is None:
        return []
    stores, decisions, notes = (table[name].tolist() for name in ("store", "decision", "note"))
    return list(
        map(Decision, stores, day_numbers(table["date"]), day_numbers(table["until"]), decisions, notes)
    )


def checked(decisions: list[Decision], panel: Panel, names: set[str]) -> list[Decision]:
    valid, problems = sifted(decisions, panel, names)
    if problems:
        raise InputError(problems[0])
    return valid


def sifted(decisions: list[Decision], panel: Panel, names: set[str]) -> tuple[list[Decision], list[str]]:
    """The valid ones, with each customer named as its findings are, and what is wrong with the others.

    `names` are the stores that earlier checks have known.
    """
    stores = {*panel.stores.index, *panel.stores["replaces"], *names}
    customers = set(panel.stores["customer"])
    first_day, last_day = day_number(panel.days[0]), day_number(panel.days[-1])
    valid, problems = [], []
    for each in decisions:
        if each.store not in stores and each.store in customers:
            each = each._replace(store=f"(customer {each.store})")
        if each.store not in stores:  # as after a spreadsheet has dropped its leading zeros
            alike = [name for name in stores if name.isdigit() and name.lstrip("0") == each.store]
            each = each._replace(store=alike[0]) if len(alike) == 1 else each
        is_in_ledger = each.last >= first_day and each.first <= last_day
        if each.decision == EXPLAINED and each.last > max(last_day, each.first) + LONGEST_EXPLANATION:
            problems.append(
                f"The explanation for '{each.store}' runs until {date_of(each.last).date()}, "
                f"and no deposit would be checked until then. It may reach {LONGEST_EXPLANATION} days ahead. "
                "For a change that lasts, decide `new level`; for a store that has closed, list it as closed."
            )
        elif each.store not in stores and not each.store.startswith("(") and is_in_ledger:
            problems.append(
                f"The decisions name the store '{each.store}', "
                "which the ledger does not have. Correct its id."
            )
        else:
            valid.append(each)
    return valid, problems


def accepts(decision: Decision, case: Case) -> bool:
    """Whether the case is about the change that a `new level` accepts, and no fault on top of it."""
    lasts = case.is_lasting or case.flag in (UNEXPECTED, SHARED)
    starts_then = case.first_day <= decision.first + (LASTING_START if lasts else SINGLE_START)
    is_absence = case.flag == MISSING and case.last_day > decision.first + SINGLE_START
    return case.store == decision.store and starts_then and not is_absence and case.last_day >= decision.first


class Decisions:
    def __init__(
        self, decisions: Iterable[Decision] = (), new_numbers: Mapping[str, str] | None = None
    ) -> None:
        self._of_store: dict[str, list[Decision]] = defaultdict(list)
        for each in decisions:
            each = each._replace(store=(new_numbers or {}).get(each.store, each.store))
            earlier = self._of_store[each.store]
            # A new level has no end, so it is taken back by another decision from the same day.
            earlier[:] = [old for old in earlier if (old.decision, old.first) != (NEW_LEVEL, each.first)]
            earlier.append(each)
        standing = [each for decisions in self._of_store.values() for each in decisions]
        self.new_levels = [each for each in standing if each.decision == NEW_LEVEL]
        self._upheld = [each for each in standing if each.decision in (CONFIRMED, OPEN)]

    def concern(self, store: str) -> bool:
        return store in self._of_store

    def on(self, store: str, day: int, case: Case | None = None) -> Decision | None:
        """A new level counts only for the `case` that it accepts."""
        for each in reversed(self._of_store.get(store, ())):
            if each.decision != NEW_LEVEL and each.first <= day <= each.last:
                return each
            if each.decision == NEW_LEVEL and case and each.first <= day and accepts(each, case):
                return each
        return None

    def upheld(self, positions: Mapping[str, int], day: int) -> Array:
        """The stores whose amount a person holds to be wrong."""
        stores = np.zeros(len(positions), dtype=bool)
        for each in self._upheld:
            if (
                each.first <= day <= each.last
                and each.store in positions
                and self.on(each.store, day) is each
            ):
                stores[positions[each.store]] = True
        return stores
