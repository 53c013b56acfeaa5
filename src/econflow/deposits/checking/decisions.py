"""What people have decided. A decision covers the days that it names, and overrides earlier ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from econflow.deposits.checking.cases import MISSING, NEVER, SHARED, UNEXPECTED, WRONG_STORE, Case
from econflow.deposits.checking.day import date_of, day_number, day_numbers
from econflow.deposits.panel import Array, Panel
from econflow.errors import InputError

OPEN, EXPLAINED, CONFIRMED, NEW_LEVEL = "open", "explained", "confirmed", "new level"
SIDES = SHORT, OVER, BOTH = "short", "over", "both"  # the sides of a case
FILE, LIST, DESK = "file of decisions", "list of cases", "desk"  # the sources of decisions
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
    source: str = ""
    side: str = ""  # if it is about the cases on one side only
    spares: str = ""  # the `mark`s of other cases on its days, which it is not about
    number: int = 0  # its place among the book's, from 0

    @property
    def content(self) -> tuple[str, int, int, str, str]:
        return self[:5]

    @property
    def reach(self) -> int:
        """The last day that it covers. A new level has none."""
        return NEVER if self.decision == NEW_LEVEL else self.last

    def meets(self, other: "Decision") -> bool:
        """Whether the two are about some of the same money."""
        shares_days = self.first <= other.last and other.first <= self.last
        is_apart = self.spares and other.spares and self.spares != other.spares
        return self.store == other.store and shares_days and _shares(self.side, other.side) and not is_apart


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
        if problem := too_long(each, last_day):
            problems.append(problem)
        elif each.store not in stores and not each.store.startswith("(") and is_in_ledger:
            problems.append(
                f"The decisions name the store '{each.store}', "
                "which the ledger does not have. Correct its id."
            )
        else:
            valid.append(each)
    return valid, problems


def too_long(decision: Decision, last_day: int) -> str:
    """What is wrong with an explanation that reaches far past the ledger's last day, or nothing."""
    if decision.decision != EXPLAINED or decision.last <= max(last_day, decision.first) + LONGEST_EXPLANATION:
        return ""
    return (
        f"The explanation for '{decision.store}' runs until {date_of(decision.last).date()}, "
        f"and no deposit would be checked until then. It may reach {LONGEST_EXPLANATION} days ahead. "
        "For a change that lasts, decide `new level`; for a store that has closed, list it as closed."
    )


def side_of(case: Case) -> str:
    """A booking to the wrong store has both, so a decision on one of them does not settle it."""
    return BOTH if case.flag == WRONG_STORE else SHORT if case.is_shortfall else OVER


def mark(case: Case) -> str:
    """Tells it from its store's other cases."""
    return f"[{case.flag} {case.opened}]"


def accepts(decision: Decision, case: Case) -> bool:
    """Whether the case is about the change that a `new level` accepts, and no fault on top of it."""
    lasts = case.is_lasting or case.flag in (UNEXPECTED, SHARED)
    starts_then = case.first_day <= decision.first + (LASTING_START if lasts else SINGLE_START)
    is_absence = case.flag == MISSING and case.last_day > decision.first + SINGLE_START
    is_about_it = (
        case.store == decision.store and not case.is_against_tills and _shares(decision.side, side_of(case))
    )
    return (
        is_about_it
        and mark(case) not in decision.spares
        and starts_then
        and not is_absence
        and case.last_day >= decision.first
    )


def _shares(side: str, other: str) -> bool:
    return side == other or not (side and other)


class Decisions:
    def __init__(
        self, decisions: Iterable[Decision] = (), new_numbers: Mapping[str, str] | None = None
    ) -> None:
        self._of_store: dict[str, list[Decision]] = defaultdict(list)
        self._new_numbers, self._count = new_numbers or {}, 0
        for each in decisions:
            self.add(each)

    def add(self, decision: Decision) -> None:
        decision = decision._replace(
            store=self._new_numbers.get(decision.store, decision.store), number=self._count
        )
        self._count += 1
        earlier = self._of_store[decision.store]
        # A new level has no end, so it is taken back by another decision from the same day.
        earlier[:] = [
            old
            for old in earlier
            if (old.decision, old.first) != (NEW_LEVEL, decision.first)
            or not _shares(old.side, decision.side)
        ]
        earlier.append(decision)
        for name in ("new_levels", "_upheld"):
            vars(self).pop(name, None)

    @cached_property
    def new_levels(self) -> list[Decision]:
        return self._standing(NEW_LEVEL)

    @cached_property
    def _upheld(self) -> list[Decision]:
        return self._standing(CONFIRMED, OPEN)

    def _standing(self, *kinds: str) -> list[Decision]:
        return [each for decisions in self._of_store.values() for each in decisions if each.decision in kinds]

    def concern(self, store: str) -> bool:
        return store in self._of_store

    def stands(self, decision: Decision, number: int) -> bool:
        """Whether no later one is about the same money."""
        latest = next(filter(decision.meets, reversed(self._of_store.get(decision.store, ()))), None)
        return latest is not None and latest.number == number

    def on(self, store: str, day: int, case: Case | None = None) -> Decision | None:
        return next(self.covering(store, day, day, case), None)

    def covering(
        self, store: str, first: int, last: int, case: Case | None = None, side: str = ""
    ) -> Iterator[Decision]:
        """Any of these days, the latest first. A new level counts only for a `case` that it accepts."""
        side = side_of(case) if case else side
        for each in reversed(self._of_store.get(store, ())):
            is_about_it = each.first <= last and each.reach >= first and _shares(each.side, side)
            if each.spares and case and mark(case) in each.spares:
                continue
            if is_about_it and (each.decision != NEW_LEVEL or (case and accepts(each, case))):
                yield each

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
