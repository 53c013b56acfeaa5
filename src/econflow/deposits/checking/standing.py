"""How a case stands, once the decisions and the planned closures are laid over its days."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from econflow.deposits.checking.cases import ABSENT, LOST, MISSING, NEVER, WRONG_STORE, Case
from econflow.deposits.checking.day import day_number
from econflow.deposits.checking.decisions import CONFIRMED, EXPLAINED, NEW_LEVEL, OPEN, Decision, Decisions
from econflow.deposits.panel import Panel

CENT = 0.005


@dataclass(frozen=True)
class Standing:
    case: Case  # with only the entries that are still to be answered for
    decision: str = OPEN
    note: str = ""
    is_decided: bool = False  # all of them are confirmed
    explained: tuple[tuple[int, float], ...] = ()  # days and their money

    @classmethod
    def of(cls, case: Case, decisions: Decisions, closures: "Closures | None" = None) -> Self:
        shut = closures.days_of(case) if closures else set()
        if not (shut or any(map(decisions.concern, names_of(case)))):
            return cls(case)
        decided = {entry.day: decision_on(case, entry.day, decisions) for entry in case.entries}
        gone = shut | {
            day for day, each in decided.items() if each and each.decision in (EXPLAINED, NEW_LEVEL)
        }
        left = replace(case, entries=[entry for entry in case.entries if entry.day not in gone])
        explained = tuple((entry.day, entry.money) for entry in case.entries if entry.day in gone)
        # The days at either end of a lasting case are often just noise.
        if gone and case.is_lasting and left.share() / (case.share() or np.inf) < 1 / 2:
            left.entries = []
        if gone and left.entries and left.first_day > case.first_day:
            left.since = left.entries[0].booked
        of_days = [decided[entry.day] for entry in left.entries]
        latest = next((each for each in reversed(of_days) if each), None)
        is_decided = all(each and each.decision == CONFIRMED for each in of_days)
        return cls(
            left, latest.decision if latest else OPEN, latest.note if latest else "", is_decided, explained
        )

    def is_listed(self, new_since: int) -> bool:
        """A confirmed case stays while it goes on, and while it has days that nobody has confirmed."""
        case = self.case
        if case.ended != NEVER or abs(case.money) < CENT:
            return False
        goes_on = case.is_running and len(case.entries) > 1
        return not self.is_decided or goes_on or case.entries[-1].booked >= new_since


def names_of(case: Case) -> list[str]:
    return [case.store, *case.members] if case.flag == WRONG_STORE else [case.store]


def decision_on(case: Case, day: int, decisions: Decisions) -> Decision | None:
    return next(filter(None, (decisions.on(name, day, case) for name in names_of(case))), None)


class Closures:
    """No deposit was due on a day that is now known as one on which the store was closed."""

    def __init__(self, panel: Panel) -> None:
        self.panel, self.first = panel, day_number(panel.days[0])
        ever = np.flatnonzero(panel.closed.any(axis=0))
        self.positions = dict(zip(panel.stores.index[ever], ever.tolist(), strict=True))
        self.left_on = {name: day_number(day) for name, day in panel.stores["closed"].dropna().items()}

    def days_of(self, case: Case) -> set[int]:
        names = [case.store] if case.flag == MISSING else case.members if case.kind in (ABSENT, LOST) else []
        if not names or not self.positions.keys() >= set(names):
            return set()
        closed: Any = self.panel.closed[:, [self.positions[name] for name in names]].all(axis=1)
        left_on = max(self.left_on.get(name, NEVER) for name in names)
        return {
            day
            for day in {entry.day for entry in case.entries}
            if day > left_on or (0 <= day - self.first < len(closed) and closed[day - self.first])
        }
