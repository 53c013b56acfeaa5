"""All cases as they stood on any day, under today's decisions, in arrays that filter quickly."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from econflow.deposits.checking.cases import FLAGS, NEVER, UNREADABLE, Case
from econflow.deposits.checking.decisions import (
    CONFIRMED,
    EXPLAINED,
    LASTING_START,
    NEW_LEVEL,
    Decision,
    Decisions,
    accepts,
    mark,
    side_of,
)
from econflow.deposits.checking.listing import NEW, STILL_OPEN, Listing
from econflow.deposits.checking.standing import CENT, Standing, names_of
from econflow.deposits.panel import Array

ENDED, SMALL = "ended", "too small"
STATUSES = (NEW, STILL_OPEN, CONFIRMED, EXPLAINED, NEW_LEVEL, ENDED, SMALL)  # in the order of the queue
TO_DECIDE = STATUSES[:2]
KINDS = (*FLAGS, UNREADABLE)
KEPT_DAYS = 8  # in memory
_STANDING = np.dtype([("status", np.int8), ("money", float), ("first_day", np.int32)])
_NOT_YET = -1  # the status of a case before it opened


class CaseIndex:
    """A case is known by its position, and so are the `stores` and the `customers`."""

    def __init__(self, cases: list[Case], decisions: Decisions, latest: Listing) -> None:
        self.cases, self.decisions, self.latest = cases, decisions, latest
        self.of_name: dict[str, list[int]] = defaultdict(list)
        for position, case in enumerate(cases):
            for name in names_of(case):
                self.of_name[name].append(position)
        self.stores = sorted(self.of_name)
        self.customers = sorted({*latest.customers.values(), *map(latest.customer, cases)})
        self.store = _codes([case.store for case in cases], self.stores)
        self.customer = _codes([*map(latest.customer, cases)], self.customers)
        self.kind = _codes([case.flag for case in cases], [*KINDS])
        self._opened = np.array([case.opened for case in cases], dtype=int)
        self._span = np.array([(case.first_day, case.last_day) for case in cases], dtype=int).reshape(-1, 2)
        self.last_event = np.array([*map(_last_event, cases)], dtype=int)
        self._standings = [Standing.of(case, decisions) for case in cases]
        self._in_the_end = replace(latest, day=NEVER - 1, new_since=NEVER - 1)
        self._final = np.array(
            [self._figures(each, self._in_the_end) for each in range(len(cases))], _STANDING
        )
        self._days: dict[tuple[int, int], Array] = {}

    def on(self, day: int, new_since: int) -> Array:
        """Each case's status, signed money and first day. Most were final by then, and cost nothing."""
        if (key := (day, new_since)) not in self._days:
            self._days = dict([*self._days.items()][1 - KEPT_DAYS :])
            self._days[key] = np.empty_like(self._final)
            self._fill(*key, np.arange(len(self.cases)))
        return self._days[key]

    def update(self, decisions: list[Decision]) -> None:
        """After these were made. One may also make, or take back, a new level for the cases just after it."""
        changed: set[int] = set()
        for each in decisions:
            own = np.array(self.of_name.get(each.store, []), dtype=int)
            first, last = self._span[own].T
            changed.update(own[(first <= each.last + LASTING_START) & (last >= each.first)].tolist())
        for position in changed:
            self._standings[position] = Standing.of(self.cases[position], self.decisions)
            self._final[position] = self._figures(position, self._in_the_end)
        for key in self._days if changed else ():
            self._fill(*key, np.array([*changed]))

    def shown(self, position: int, day: int, new_since: int) -> dict[str, Any]:
        """As a page shows it, with the days and the side that a decision on it is about."""
        whole, listing = self.cases[position], replace(self.latest, day=day, new_since=new_since)
        (status, case), by = self._then(position, listing), self._standings[position].latest
        row = listing.row(Standing(case, by))
        level = Decision(case.store, row["date"], row["until"], NEW_LEVEL)
        return row | {
            "status": status,
            "by": by,
            "subject": [case.store, row["date"], row["until"], side_of(whole), self.beside(whole)],
            "may_be_level": accepts(level, whole) and case.flag != UNREADABLE,
            "ended": None if whole.ended == NEVER else whole.ended,
        }

    def beside(self, case: Case) -> str:
        """The marks of the store's other cases that a decision on its days would take along."""
        own = np.array(self.of_name.get(case.store, []), dtype=int)
        first, last = self._span[own].T
        others = (self.cases[each] for each in own[(first <= case.last_day) & (last >= case.first_day)])
        return "".join(
            mark(each)
            for each in others
            if each.ended == NEVER and side_of(each) == side_of(case) and each.key != case.key
        )

    def _fill(self, day: int, new_since: int, positions: Array) -> None:
        table, listing = self._days[day, new_since], replace(self.latest, day=day, new_since=new_since)
        table[positions] = self._final[positions]
        is_open = self._opened[positions] <= day
        table["status"][positions[~is_open]] = _NOT_YET
        changing = positions[is_open & (self.last_event[positions] >= new_since)]
        table[changing] = np.array([self._figures(each, listing) for each in changing.tolist()], _STANDING)

    def _figures(self, position: int, listing: Listing) -> tuple[int, float, int]:
        status, case = self._then(position, listing)
        if not case.entries:
            return _NOT_YET, 0, 0
        return STATUSES.index(status), listing.money(case), case.first_day

    def _then(self, position: int, listing: Listing) -> tuple[str, Case]:
        """One that is over has all its money, and any other what is still to be answered for."""
        whole, standing = self.cases[position], self._standings[position]
        if whole.ended <= listing.day:
            return ENDED, whole
        if not standing.case.entries or abs((left := standing.case.as_of(listing.day)).money) < CENT:
            is_level = standing.latest and standing.latest.decision == NEW_LEVEL
            return NEW_LEVEL if is_level else EXPLAINED if standing.explained else ENDED, whole.as_of(
                listing.day
            )
        if standing.undecided_from > listing.day:
            return CONFIRMED, left
        return SMALL if listing.is_small(left) else NEW if listing.is_new(left) else STILL_OPEN, left


def _last_event(case: Case) -> int:
    events = (case.opened, case.since, case.entries[-1].booked, case.worsened, case.ended)
    return max(day for day in events if day != NEVER)


def _codes(values: list[str], known: list[str]) -> Array:
    positions = {name: position for position, name in enumerate(known)}
    return np.array([positions[each] for each in values], dtype=int)
