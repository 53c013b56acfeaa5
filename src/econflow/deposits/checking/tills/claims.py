"""One store's cases against its tills: they open, grow, and end when the money comes."""

from econflow.deposits.checking import reasons
from econflow.deposits.checking.cases import NEVER, OVER_TAKINGS, OVERDUE, SHORT_OF_TAKINGS, Case, Entry
from econflow.deposits.checking.casework import REPAYMENT_DAYS, Mark
from econflow.deposits.checking.docket import Docket
from econflow.deposits.checking.standing import CENT

MOST_CLAIMS = 3  # the latest cases, whose money a deposit is tried for


class Claims:
    __slots__ = ("cases", "docket", "mark", "open", "store", "today")

    def __init__(self, docket: Docket, store: int, today: int) -> None:
        self.docket, self.store, self.today = docket, store, today
        self.cases = docket.of_store(store)
        self.open = self.all_open()[:MOST_CLAIMS] if self.cases else []
        self.mark: Mark | None = None

    def all_open(self) -> list[Case]:
        return self.recent(SHORT_OF_TAKINGS, OVER_TAKINGS)

    def recent(self, *flags: str) -> list[Case]:
        """Those that have not ended, from the newest."""
        since = self.today - REPAYMENT_DAYS
        return [
            case
            for case in self.cases[::-1]
            if case.flag in flags and case.ended == NEVER and case.entries[-1].booked >= since
        ]

    def running(self, kind: str = "") -> Case | None:
        for case in self.open:
            if case.is_running and case.kind == kind:
                return case
        return None

    def book(self, entries: list[Entry], reason: str, kind: str = "") -> None:
        """A shortfall joins the running case of its kind."""
        money = sum(entry.money for entry in entries)
        if money > 0 and (case := self.running(kind)):
            case.entries += entries
        else:
            flag = SHORT_OF_TAKINGS if money > 0 else OVER_TAKINGS
            case = self.docket.open(self.store, flag, self.today, entries, reason)
            case.kind = kind
            self.open.insert(0, case)
        if money < 0:
            case.stopped = self.today
        earlier = self.mark.money if self.mark and self.mark.case is case else 0
        self.mark = Mark(case, case.flag, earlier + abs(money), reason if kind != OVERDUE else "")

    def stop(self, kind: str = "") -> None:
        if case := self.running(kind):
            case.stopped = self.today

    def withdraw(self, booked: int) -> None:
        """What the deposit of that day was wrongly thought to lack, or to have too much."""
        for case in list(self.open):
            wrong = [entry for entry in case.entries if entry.booked == booked]
            case.entries += [Entry(self.today, entry.day, -entry.money) for entry in wrong]
            if wrong and abs(case.money) < CENT:
                case.ended = self.today
                self.open.remove(case)

    def settle(self, case: Case) -> None:
        case.ended = self.today
        self.open.remove(case)
        self.mark = self.mark or Mark(case, "", 0, reasons.settled(case))

    def repay(self, excess: float, margin: float) -> float:
        """Set an excess against the shortfalls, the latest first. Returns what they have taken of it."""
        left = excess
        for case in [each for each in self.open if each.money > 0]:
            if left <= margin:
                break
            part = min(left, case.money)
            if case.money - left <= margin:
                part = case.money
                self.settle(case)
            else:
                case.repay(self.today, part)
                self.mark = self.mark or Mark(case, "", 0, reasons.partly_settled(case))
            left -= part
        return excess - left
