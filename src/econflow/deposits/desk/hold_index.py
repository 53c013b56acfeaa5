"""The money that is held, and what today's decisions make of it."""

from collections import defaultdict
from typing import Any

import numpy as np

from econflow.deposits.checking.book import Book
from econflow.deposits.checking.cases import Case, CaseKey
from econflow.deposits.checking.decisions import OVER, Decisions, side_of
from econflow.deposits.checking.holds import STATES, WAITING, Holds
from econflow.deposits.checking.journal import MILLS, Batch, Payment
from econflow.deposits.checking.listing import Listing
from econflow.deposits.desk.case_index import CaseIndex
from econflow.deposits.panel import Array


class HoldIndex:
    """Arrays have one value a deposit, and money is in mills of its own currency."""

    def __init__(self, book: Book, cases: list[Case], decisions: Decisions, latest: Listing) -> None:
        self.holds, self.customers = Holds(book.journal.doubts, cases, decisions), latest.customers
        self.deposits = list(self.holds.doubts)
        self.positions = {deposit: position for position, deposit in enumerate(self.deposits)}
        self.of_name: dict[str, list[int]] = defaultdict(list)
        for position, doubts in enumerate(self.holds.doubts.values()):
            for name in {doubts[0].store, *(name for doubt in doubts for name in self.holds.names(doubt))}:
                self.of_name[name].append(position)
        self._of_case: dict[CaseKey | None, list[int]] = defaultdict(list)
        for doubt in book.journal.doubts:
            self._of_case[doubt.case].append(self.positions[doubt.deposit])
        held = book.journal.held(book.new_numbers)
        self.held = np.array([held[deposit] for deposit in self.deposits], dtype=np.int64)
        self.kept, self.state = self.held.copy(), np.zeros(len(self.held), dtype=int)
        self._worth = np.array([1 / MILLS / latest.rate(deposit[2]) for deposit in self.deposits])
        self._weigh(set(range(len(self.deposits))))

    def update(self, names: set[str], batches: list[Batch]) -> None:
        """After decisions about these names, and batches from the desk."""
        changed = {position for name in names for position in self.of_name.get(name, ())}
        for store, day, currency, mills in (each for batch in batches for each in batch.holds):
            changed.add(position := self.positions[store, day, currency])
            self.held[position] += mills
        self._weigh(changed)

    def totals(self) -> dict[str, Any]:
        """In the reporting currency."""
        return {
            "held": float(self.kept @ self._worth),
            "cleared": float((self.held - self.kept) @ self._worth),
            "waiting": int(np.sum((self.state == STATES.index(WAITING)) & (self.kept > 0))),
        }

    def held_for(self, case: Case) -> float:
        """In the reporting currency."""
        positions = self._of_case.get(case.key, [])
        return float(self.kept[positions] @ self._worth[positions])

    def ranks(self) -> tuple[Array, Array, Array]:
        """The positions of those with money held, with what orders them: what is cleared comes first."""
        positions = np.flatnonzero(self.held > 0)
        group = np.where(self.kept < self.held, -1, self.state)
        return positions, group[positions], (self.held * self._worth)[positions]

    def shown(self, position: int, cases: CaseIndex) -> dict[str, Any]:
        store, day, currency = deposit = self.deposits[position]
        hold, doubt = self.holds.of(deposit, int(self.held[position])), self.holds.leading(deposit)
        case = self.holds.cases.get(doubt.case)
        return {
            "store": store,
            "day": day,
            "currency": currency,
            "held": self.held[position] / MILLS,
            "cleared": (self.held[position] - hold.mills) / MILLS,
            "state": hold.state,
            "reason": hold.reason,
            "subject": [
                self.holds.names(doubt)[0],
                day,
                day,
                *((side_of(case), cases.beside(case)) if case else (OVER, "")),
            ],
        }

    def releases(self) -> list[Payment]:
        payments = []
        for position in np.flatnonzero(self.kept < self.held).tolist():
            deposit, held = self.deposits[position], int(self.held[position])
            hold, customer = self.holds.of(deposit, held), self.customers.get(deposit[0], "")
            payments.append(Payment(*deposit, 0, hold.mills - held, hold.mills, hold.reason, customer))
        return payments

    def _weigh(self, positions: set[int]) -> None:
        for position in positions:
            hold = self.holds.of(self.deposits[position], int(self.held[position]))
            self.kept[position], self.state[position] = hold.mills, STATES.index(hold.state)
