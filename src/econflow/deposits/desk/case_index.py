"""All cases as they stood on any day, under today's decisions, in arrays that filter quickly."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from econflow.deposits.checking.cases import FLAGS, NEVER, UNREADABLE, Case
from econflow.deposits.checking.decisions import (
    CONFIRMED,
    EXPLAINED,
    NEW_LEVEL,
    Decision,
    Decisions,
    accepts,
    side_of,
)
from econflow.deposits.checking.listing import NEW, STILL_OPEN, Listing
from econflow.deposits.checking.standing import CENT, Standing, decision_on, names_of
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
        self.last_event = np.array([*map(_last_event, cases)], dtype=int)
        self._in_the_end = replace(latest, day=NEVER - 1, new_since=NEVER - 1)
        self._final = np.array([self._figures(case, self._in_the_end) for case in cases], _STANDING)
        self._days: dict[tuple[int, int], Array] = {}

    def on(self, day: int, new_since: int) -> Array:
        """Each case's status, signed money and first day. Most were final by then, and cost nothing."""
        if (key := (day, new_since)) not in self._days:
            self._days = dict([*self._days.items()][1 - KEPT_DAYS :])
            self._days[key] = np.empty_like(self._final)
            self._fill(*key, np.arange(len(self.cases)))
        return self._days[key]

    def update(self, names: set[str]) -> None:
        """After decisions about these."""
        positions = np.array([each for name in names for each in self.of_name.get(name, ())], dtype=int)
        for position in positions:
            self._final[position] = self._figures(self.cases[position], self._in_the_end)
        for key in self._days if len(positions) else ():
            self._fill(*key, positions)

    def shown(self, position: int, day: int, new_since: int) -> dict[str, Any]:
        """As a page shows it, with the days and the side that a decision on it is about."""
        whole, listing = self.cases[position], replace(self.latest, day=day, new_since=new_since)
        case = whole.as_of(day)
        status, standing = self._standing(case, listing)
        by, row = (
            self._latest_decision(case if status == ENDED else standing.case, case),
            listing.row(standing),
        )
        level = Decision(case.store, row["date"], row["until"], NEW_LEVEL)
        return row | {
            "status": status,
            "by": by,
            "decision": by.decision if by else standing.decision,
            "note": by.note if by else "",
            "subject": [case.store, row["date"], row["until"], side_of(case)],
            "may_be_level": accepts(level, case) and case.flag != UNREADABLE,
            "ended": None if whole.ended == NEVER else whole.ended,
        }

    def _fill(self, day: int, new_since: int, positions: Array) -> None:
        table, listing = (
            self._days[day, new_since],
            replace(self.latest, day=day, new_since=new_since),
        )
        table[positions] = self._final[positions]
        is_open = self._opened[positions] <= day
        table["status"][positions[~is_open]] = _NOT_YET
        for position in positions[is_open & (self.last_event[positions] >= new_since)]:
            table[position] = self._figures(self.cases[position].as_of(day), listing)

    def _figures(self, case: Case, listing: Listing) -> tuple[int, float, int]:
        if not case.entries:
            return _NOT_YET, 0, 0
        status, standing = self._standing(case, listing)
        return STATUSES.index(status), listing.money(standing.case), standing.case.first_day

    def _standing(self, case: Case, listing: Listing) -> tuple[str, Standing]:
        """One that is over shows all its money, and any other what is still to be answered for."""
        standing = Standing.of(case, self.decisions)
        if case.ended != NEVER or abs(standing.case.money) < CENT:
            days = [day for day, _ in standing.explained if case.ended == NEVER]
            decision = decision_on(case, days[-1], self.decisions) if days else None
            return decision.decision if decision else ENDED, Standing(case)
        if standing.is_decided:
            return CONFIRMED, standing
        if listing.is_small(standing.case):
            return SMALL, standing
        return NEW if listing.is_new(standing.case) else STILL_OPEN, standing

    def _latest_decision(self, shown: Case, case: Case) -> Decision | None:
        days = sorted({entry.day for entry in shown.entries}, reverse=True)
        return next(filter(None, (decision_on(case, day, self.decisions) for day in days)), None)


def _last_event(case: Case) -> int:
    events = (case.opened, case.since, case.entries[-1].booked, case.worsened, case.ended)
    return max(day for day in events if day != NEVER)


def _codes(values: list[str], known: list[str]) -> Array:
    positions = {name: position for position, name in enumerate(known)}
    return np.array([positions[each] for each in values], dtype=int)
