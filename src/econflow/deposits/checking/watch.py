"""The check on its way through a panel: it judges each day, books its cases, and learns what it may."""

from dataclasses import dataclass, replace

import numpy as np

from econflow.deposits.checking.cases import MISSING, SHARED, TOTAL, Case
from econflow.deposits.checking.casework import Casework, Mark
from econflow.deposits.checking.day import Day, day_number
from econflow.deposits.checking.decisions import Decisions, accepts
from econflow.deposits.checking.detection import Thresholds
from econflow.deposits.checking.docket import Docket
from econflow.deposits.checking.factors import Factors
from econflow.deposits.checking.group_cases import GroupCases, shift_of
from econflow.deposits.checking.intervals import Intervals
from econflow.deposits.checking.knowledge import Knowledge
from econflow.deposits.checking.learning import learn
from econflow.deposits.checking.recent import Recent
from econflow.deposits.checking.signals import Signals, detect
from econflow.deposits.checking.situation import Situation
from econflow.deposits.checking.tills.tills import Reconciled, Tills
from econflow.deposits.model_file import State
from econflow.deposits.models.distribution import Prediction
from econflow.deposits.models.stepping import positions_in, store_keys
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array, Panel
from econflow.deposits.rest_days import rest_days
from econflow.deposits.settings import COVERAGE, Limits

MEASURED_DAYS = 4  # deposits, from which a new level is known well enough to judge by


@dataclass(frozen=True)
class Verdict:
    """One day's result. Arrays have one value a store, in its own currency."""

    signals: Signals
    prediction: Prediction
    marks: dict[int, Mark]
    group_marks: list[Mark]
    overdue: Array
    takings: Array  # as a model may learn them
    day: Day  # with the deposits, where the situation's has the tills' figures
    owed: Array  # what the day adds to the running balance
    reconciled: Reconciled | None


class Watch:
    def __init__(self, panel: Panel, factors: Factors, limits: Limits, state: State | None = None) -> None:
        self.panel, self.rest_days = panel, set(map(day_number, panel.days[rest_days(panel)]))
        positions = positions_in(state["stores"], panel) if state else np.full(len(panel.stores), -1)
        self.known = Knowledge(panel, factors, positions, state)
        self.group_cases = GroupCases(panel, positions, state and state["group_cases"])
        self.tills = Tills(panel, self.known, limits, positions, state.get("tills") if state else None)
        self.recent = Recent(positions, state and state["recent"])
        self.new_levels: set[tuple[str, int]] = (
            {(name, day) for name, day in state["new_levels"]} if state else set()
        )
        self.docket = Docket(panel.stores, [])
        self.intervals, self.coverage, self.watching = Intervals(), COVERAGE, True

    def state(self) -> State:
        """All but the cases, which the book keeps."""
        return self.known.state() | {
            "stores": store_keys(self.panel),
            "group_cases": self.group_cases.state(),
            "recent": self.recent.state(),
            "tills": self.tills.state(),
            "new_levels": sorted(self.new_levels),
        }

    @property
    def cases(self) -> list[Case]:
        return self.docket.cases

    def adopt(self, cases: list[Case]) -> None:
        self.docket = Docket(self.panel.stores, cases)
        self.group_cases.adopt(self.cases)

    def judge(self, day: Day, threshold: Thresholds, decisions: Decisions) -> Verdict:
        """Judge the day and move past it."""
        known, docket = self.known, self.docket
        if day.is_complete and day.number in self.rest_days:
            day = replace(day, holiday=np.ones(len(day.amount), dtype=bool), is_rest=True)
        self._take_new_levels(day.number, decisions)
        missing = np.zeros(len(day.amount), dtype=bool)
        missing[[store for store in docket.running_stores() if docket.running(store, MISSING)]] = True
        upheld = decisions.upheld(docket.positions, day.number)
        today = Situation(
            known, self.tills.as_declared(day), self.group_cases.running_totals(), missing, upheld
        )
        signals = detect(known, today, threshold)
        marks, group_marks = Casework(docket, known, signals).book(), self.group_cases.book(today, docket)
        prediction = self.intervals.prediction(today, self.coverage)
        owed, reconciled = today.owed_takings, self.tills.reconcile(day, today, docket)
        if reconciled:
            prediction = reconciled.replacing(prediction, day.amount)
            owed = np.where(
                np.isnan(reconciled.declared), np.where(today.day.by_tills, 0, owed), reconciled.declared
            )
        self.recent.record(
            day.number, day.amount, prediction.expected, prediction.lower, prediction.upper, owed
        )
        overdue = (known.banking.overdue_since > 0) & ~today.paid
        takings = learn(known, signals, marks, self.watching)
        return Verdict(signals, prediction, marks, group_marks, overdue, takings, day, owed, reconciled)

    def accept(self, case: Case, day: int) -> None:
        """What a running case has been measuring becomes normal."""
        case.stopped = day
        if case.flag == SHARED:
            if case.kind == TOTAL:
                self.known.levels.move(
                    np.flatnonzero(self.panel.stores.index.isin(case.members)), shift_of(case)
                )
            for name in case.members if case.kind != TOTAL and case.day_count >= WEEK else ():
                self.known.forget(self.docket.positions[name])
        elif case.flag == MISSING:
            self.known.forget(self.docket.positions[case.store])
        elif case.is_lasting:
            self.known.levels.release(self.docket.positions[case.store], day, case.first_day, is_back=False)

    def _take_new_levels(self, day: int, decisions: Decisions) -> None:
        """The change shows as a case, which the decision covers. It ends once it has measured the level."""
        for decision in (each for each in decisions.new_levels if each.first <= day):
            store = self.docket.positions.get(decision.store)
            for case in self.group_cases.cases if store is None else [self.docket.lasting(store)]:
                if case and case.is_running and case.day_count >= MEASURED_DAYS and accepts(decision, case):
                    self.accept(case, day - 1)
            if store is not None and (decision.store, decision.first) not in self.new_levels:
                self.new_levels.add((decision.store, decision.first))
                self.known.banking.relearn(store)
