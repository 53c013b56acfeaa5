"""The life of the cases that belong to a group of stores."""

import numpy as np
import pandas as pd

from econflow.deposits.checking import reasons
from econflow.deposits.checking.cases import NEVER, SHARED, TOTAL, Case, Entry
from econflow.deposits.checking.casework import MATCH, Mark
from econflow.deposits.checking.docket import Docket
from econflow.deposits.checking.findings import Finding
from econflow.deposits.checking.levels import LEAST_LEFT
from econflow.deposits.checking.per_store import PerStore, start
from econflow.deposits.checking.situation import Situation
from econflow.deposits.model_file import State
from econflow.deposits.panel import Array, Panel

SHIFT_ENTRIES = 10  # the latest, which give a running case its present shift
SETTLED = 0.005  # of its money that may be left, since the rates may have moved


class GroupCases(PerStore):
    owed: Array = start(0.0)  # by a store that was absent with others, in the reporting currency
    owed_since: Array = start(0)  # a day's number

    def __init__(self, panel: Panel, positions: Array, state: State | None) -> None:
        super().__init__(positions, state)
        self.currency, self.names = panel.currency, pd.Index(panel.stores.index)
        self.cases: list[Case] = []

    def adopt(self, cases: list[Case]) -> None:
        self.cases = [
            case
            for case in cases
            if case.flag == SHARED and case.ended == NEVER and not case.is_against_tills
        ]

    def running_totals(self) -> list[Finding]:
        return [
            Finding(case.store, TOTAL, self.names.isin(case.members), shift_of(case), since=case.opened)
            for case in self.cases
            if case.is_running and case.kind == TOTAL
        ]

    def book(self, today: Situation, docket: Docket) -> list[Mark]:
        self._repay(today)
        day, findings = today.day, today.absences + today.totals
        marks = [mark for finding in findings if (mark := self._enter(finding, today, docket))]
        for case in self.cases:
            if case.is_running and day.is_complete and not any(_same(case, finding) for finding in findings):
                # A day on which none of its stores is due does not show that they are back.
                shows = case.kind == TOTAL or today.routine.due[self.names.isin(case.members)].any()
                case.stopped = day.number if shows else NEVER
        return marks

    def _enter(self, finding: Finding, today: Situation, docket: Docket) -> Mark | None:
        """A finding's money is that of the day's takings, whenever the stores would have banked them."""
        day, stores = today.day, finding.stores
        takings = today.normal_takings / day.rate
        lacking = takings
        if finding.kind == TOTAL:
            takings = takings * (today.paid + today.absent * today.routine.trades)
            stores, lacking = stores & (today.shift != 1) & (takings > 0), takings * (1 - today.shift)
        else:
            self.owed[stores] += takings[stores]
            self.owed_since[stores & (self.owed_since == 0)] = day.number
        if not stores.any():
            return None
        if not (
            case := next((each for each in self.cases if each.is_running and _same(each, finding)), None)
        ):
            case = Case(finding.group, SHARED, day.number, self.currency, since=day.number, kind=finding.kind)
            self.cases.append(case)
            docket.add(case)
        case.members = sorted({*case.members, *self.names[finding.stores]})
        deposited = float(np.nansum((day.amount / day.rate)[finding.stores]))
        entry = Entry(
            day.number, day.number, float(lacking[stores].sum()), deposited, float(takings[stores].sum())
        )
        case.entries.append(entry)
        reason = reasons.of_finding(
            finding, entry, int(stores.sum()), int(today.routine.due.sum()), self.currency
        )
        case.reason = case.reason or reason
        return Mark(case, SHARED, abs(entry.money), reason)

    def _repay(self, today: Situation) -> None:
        """The stores that bring the takings of their absence were only late."""
        statement, day = today.statement, today.day.number
        brings_all = today.amount > statement.expected + statement.doubtful - np.minimum(
            MATCH * statement.error * (1 + statement.doubtful / statement.expected), statement.doubtful / 2
        )
        for store in np.flatnonzero(brings_all & (self.owed > 0)).tolist():
            name, owed = self.names[store], float(self.owed[store])
            for case in reversed(self.cases):
                if case.kind != TOTAL and case.last_day >= self.owed_since[store] and name in case.members:
                    case.repay(day, part := min(owed, case.money))
                    owed -= part
                    if case.money < SETTLED * sum(entry.expected for entry in case.entries):
                        case.ended = day
        self.owed[today.paid], self.owed_since[today.paid] = 0, 0
        self.adopt(self.cases)


def _same(case: Case, finding: Finding) -> bool:
    return (case.store, case.kind) == (finding.group, finding.kind)


def shift_of(case: Case) -> float:
    return float(np.log(max(1 - case.share(SHIFT_ENTRIES), LEAST_LEFT)))
