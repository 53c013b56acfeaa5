"""One store's day against its tills: what holds however it banks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from econflow.deposits.checking.cases import DECLARED, MISSING, NEVER, OVERDUE, Case, Entry
from econflow.deposits.checking.casework import Mark
from econflow.deposits.checking.statuses import OK, PENDING
from econflow.deposits.checking.tills import wording
from econflow.deposits.checking.tills.claims import Claims
from econflow.deposits.checking.tills.till import (
    ESTIMATE,
    HIATUS,
    IN_GROUP,
    KNOWN_AFTER,
    Item,
    Till,
)

RARELY_SILENT = 0.02  # spells with neither a figure nor money for each trading day, below which one is a case


class Outcome(NamedTuple):
    status: str
    reason: str
    expected: float  # of a deposit today
    margin: float
    covers: str = ""
    mark: Mark | None = None


def span_of(items: list[Item]) -> str:
    return wording.days(items[0].day, items[-1].day) if items else ""


@dataclass(slots=True)
class StoreDay:
    """Money is in the store's currency."""

    till: Till
    claims: Claims
    today: int
    currency: str
    tolerance: float
    cash_float: float
    repay_group: Callable[[int, Item], None]

    def no_deposit(self, is_due: bool) -> Outcome:
        till, claims = self.till, self.claims
        owed = till.owed
        money = sum([item.money for item in owed])
        if owed and (claims.running(OVERDUE) or (len(owed) > till.longest_wait and money > 0)):
            claims.book(
                [Entry(self.today, item.day, item.money, None, item.money) for item in owed], "", OVERDUE
            )
            till.transit, till.readings = [item for item in till.transit if not item.is_owed], []
        silent = (
            0 if len(owed) == len(till.transit) else [item.state for item in till.transit].count(ESTIMATE)
        )
        if silent and not till.owed and (silent > till.usual_wait or self._silence()):
            self.give_up([item for item in till.transit if item.variance])
            till.transit, till.readings = [item for item in till.transit if not item.variance], []
        if not till.transit:
            status, reason = (
                (PENDING, "Its earlier takings are still overdue")
                if claims.running(OVERDUE)
                else (OK, "No deposit, and nothing is in transit")
            )
        elif not owed:
            status, reason = PENDING if is_due or silent else OK, "No deposit, and no figure from the tills"
        else:
            status = PENDING if is_due else OK
            reason = wording.in_transit(money, owed[0].day, self.currency)
        return Outcome(status, reason, money, self.tolerance * abs(money), "", claims.mark)

    def give_up(self, items: list[Item]) -> None:
        """A day without a figure whose money never came was a closure, or was not rung up at all."""
        till, claims = self.till, self.claims
        if not (silent := [item for item in items if item.state == ESTIMATE]):
            return
        entries = [Entry(self.today, item.day, item.money, None, item.money) for item in silent]
        is_rare = till.days > KNOWN_AFTER and till.silences < RARELY_SILENT * till.days
        if case := self._silence(before=silent[0].day):
            case.entries += entries
        else:
            till.silences += 1
            if not (is_rare or silent[-1].day - till.last_declared > HIATUS):
                return
            case = claims.docket.open(
                claims.store, MISSING, self.today, entries, wording.silent(span_of(silent))
            )
            case.kind, case.stopped = DECLARED, self.today
        claims.mark = claims.mark or Mark(case, MISSING, sum(item.money for item in silent))

    def _silence(self, before: int = NEVER) -> Case | None:
        """The case of silent days, if no figure has come between those and the day."""
        since = self.till.last_declared if self.till.last_declared < before else before - 2
        cases = (case for case in self.claims.recent(MISSING) if case.kind == DECLARED)
        return next((case for case in cases if case.last_day > since), None)

    def repay_groups(self, covered: list[Item]) -> None:
        for item in covered:
            if item.state == IN_GROUP:
                self.repay_group(self.claims.store, item)
