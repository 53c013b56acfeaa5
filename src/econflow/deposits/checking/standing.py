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
    latest: Decision | None = None  # on the last of those days that has one, or else on any
    undecided_from: int = 0  # the day on which the first of them was booked that is not confirmed
    explained: tuple[tuple[int, float], ...] = ()  # days and their money

    @classmethod
    def of(cls, case: Case, decisions: Decisions, closures: "Closures | None" = None) -> Self:
        shut = closures.days_of(case) if closures else set()
        names = [*filter(decisions.concern, names_of(case))]
        if not (shut or names):
            return cls(case)
        open_days = set(case.days)
        decided: dict[int, Decision] = {}
        for name in names if open_days else ():
            for each in decisions.covering(name, case.first_day, case.last_day, case):
                days = open_days.intersection(range(each.first, min(each.reach, case.last_day) + 1))
                decided |= dict.fromkeys(days, each)
                open_days -= days
        if not (shut or decided):
            return cls(case)
        gone = shut | {day for day, each in decided.items() if each.decision in (EXPLAINED, NEW_LEVEL)}
        left = replace(case, entries=[entry for entry in case.entries if entry.day not in gone])
        explained = tuple((entry.day, entry.money) for entry in case.entries if entry.day in gone)
        # The days at either end of a lasting case are often just noise.
        if gone and left.entries and case.is_lasting and left.share() / (case.share() or np.inf) < 1 / 2:
            left.entries = []
        if gone and left.entries and left.first_day > case.first_day:
            left.since = left.entries[0].booked
        confirmed = {day for day, each in decided.items() if each.decision == CONFIRMED}
        undecided_from = next((each.booked for each in left.entries if each.day not in confirmed), NEVER)
        latest = next(filter(None, map(decided.get, reversed(left.days or case.days))), None)
        return cls(left, latest, undecided_from, explained)

    @property
    def decision(self) -> str:
        return self.latest.decision if self.latest and self.case.entries else OPEN

    @property
    def note(self) -> str:
        return self.latest.note if self.latest and self.case.entries else ""

    def is_listed(self, new_since: int) -> bool:
        """A confirmed case stays while it goes on, and while it has days that nobody has confirmed."""
        case = self.case
        if case.ended != NEVER or abs(case.money) < CENT:
            return False
        goes_on = case.is_running and len(case.entries) > 1
        return self.undecided_from != NEVER or goes_on or case.entries[-1].booked >= new_since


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
