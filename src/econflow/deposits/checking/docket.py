"""The cases of a panel's stores, found quickly however many have piled up."""

from collections import defaultdict

import pandas as pd

from econflow.deposits.checking.cases import NEVER, SHARED, TOO_HIGH, UNEXPECTED, Case, Entry


class Docket:
    def __init__(self, stores: pd.DataFrame, cases: list[Case]) -> None:
        self.names, self.currencies = list(stores.index), list(stores["currency"])
        self.positions = {name: position for position, name in enumerate(self.names)}
        self.cases: list[Case] = []
        self._of_store: dict[int, list[Case]] = defaultdict(list)
        self._running: dict[int, list[Case]] = defaultdict(list)
        self._of_groups: list[Case] = []
        for case in sorted(cases, key=lambda case: case.opened):
            self.add(case)

    def add(self, case: Case) -> None:
        self.cases.append(case)
        self._of_groups += [case] * (case.flag == SHARED)
        if (store := self.positions.get(case.store)) is not None and case.ended == NEVER:
            self._of_store[store].append(case)
            if case.is_running:
                self._running[store].append(case)

    def open(self, store: int, flag: str, day: int, entries: list[Entry], reason: str = "") -> Case:
        self.add(
            case := Case(self.names[store], flag, day, self.currencies[store], entries, reason, since=day)
        )
        return case

    def running_stores(self) -> list[int]:
        going = {store: [case for case in cases if case.is_running] for store, cases in self._running.items()}
        self._running = defaultdict(list, {store: cases for store, cases in going.items() if cases})
        return list(self._running)

    def running(self, store: int, *flags: str) -> Case | None:
        """With one of these flags, and other than a lasting one."""
        cases = self._running.get(store, ())
        return next(
            (case for case in cases if case.flag in flags and case.is_running and not case.is_lasting), None
        )

    def lasting(self, store: int) -> Case | None:
        """The one that is running."""
        return next(
            (case for case in self._running.get(store, ()) if case.is_lasting and case.is_running), None
        )

    def of_store(self, store: int) -> list[Case]:
        """From the oldest. The list grows with the docket."""
        return self._of_store[store]

    def booked_since(self, store: int, day: int) -> list[Case]:
        """Those that have not ended, from the newest."""
        cases = reversed(self._of_store[store])
        return [case for case in cases if case.ended == NEVER and case.entries[-1].booked >= day]

    def of_groups_since(self, day: int) -> list[Case]:
        """Those that have not ended, from the oldest."""
        return [case for case in self._of_groups if case.opened >= day and case.ended == NEVER]

    def excesses_since(self, day: int, currency: str) -> list[Case]:
        """Of single deposits."""
        found = []
        for case in reversed(self.cases):
            if case.opened < day:
                break
            if case.flag in (TOO_HIGH, UNEXPECTED) and case.ended == NEVER and len(case.entries) == 1:
                found.append(case)
        return [case for case in found if case.currency == currency]
