"""Hand over what a check has found to pay: all that the ledger has, and the journal does not have yet."""

from econflow.deposits.checking.cases import NEVER, SHARED
from econflow.deposits.checking.day import day_number, day_numbers
from econflow.deposits.checking.doubts import Doubts
from econflow.deposits.checking.holds import CLEARED, Hold, Holds
from econflow.deposits.checking.journal import MILLS, Deposit, Doubt, Payment
from econflow.deposits.checking.opening import SINGLE_DAYS
from econflow.deposits.checking.result import Check
from econflow.deposits.checking.statuses import FLAGGED, NOT_JUDGED, OK, PENDING
from econflow.deposits.checking.unpaid import Unpaid

_REASONS = {
    OK: "In order",
    FLAGGED: "Flagged, with no excess to hold",
    NOT_JUDGED: "Not judged by itself",
    PENDING: "More may follow",
}
_LOST = (
    "The ledger no longer has this deposit of {:,.2f}, as if its export were gone. It stays paid. "
    "To take it back, give the store a row with the amount 0 for that day"
)


class Payout:
    """`seen_through` is the last day that the book had before the check."""

    def __init__(self, check: Check, ledger_start: int, seen_through: int | None) -> None:
        self.check, self.journal, self.seen_through = check, check.book.journal, seen_through
        journal, numbers = self.journal, check.book.new_numbers
        journal.currency = journal.currency or check.panel.stores["currency"].mode()[0]
        if journal.since is None:
            unseen = seen_through + 1 if seen_through else check.first
            journal.since = min((batch.days[0] for batch in journal.batches), default=unseen)
        # A check of an earlier day knows nothing of what came after, and so pays only what has changed on it.
        self.is_latest = check.listing.day >= (seen_through or 0)
        first = max(journal.since, ledger_start if self.is_latest else check.first)
        self.unpaid = Unpaid(check.panel, journal, numbers, first, check.first)
        if ledger_start < check.first:
            self.unpaid.keep_earlier_part(ledger_start)
        self.changes, self.held = self.unpaid.changes(), journal.held(numbers)
        rows = check.judged[check.judged["actual"].fillna(0) != 0]
        cells = list(
            zip(
                [numbers.get(name, name) for name in rows["store"].tolist()],
                day_numbers(rows["date"]),
                strict=True,
            )
        )
        self.statuses = dict(zip(cells, rows["status"].tolist(), strict=True))
        self.matched = {cell for cell, covers in zip(cells, rows["covers"].tolist(), strict=True) if covers}
        self.earlier = [
            each._replace(
                store=numbers.get(each.store, each.store), currency=each.currency or journal.currency
            )
            for each in journal.doubts
        ]

    def record(self, who: str, when: str) -> None:
        check, journal, held, before = self.check, self.journal, self.held, self.unpaid.before
        due = [each for each in held if self.is_latest and each[1] <= check.listing.day]
        unreleased = {each: held[each] + self.changes.get(each, 0) for each in (*due, *self.changes)}
        holds = Holds(self._doubts(unreleased), check.booked, check.decisions)
        payments = [
            self._payment(each, 0, held[each], _LOST.format(before[each] / MILLS))
            for each in self.unpaid.lost
        ]
        for deposit, mills in unreleased.items():
            change = self.changes.get(deposit, 0)
            hold = (
                holds.of(deposit, mills)
                if deposit in holds.doubts
                else Hold(0, CLEARED, self._reason(deposit))
            )
            if change or hold.mills != held[deposit]:
                payments.append(self._payment(deposit, change, hold.mills, hold.reason))
            held[deposit] = hold.mills
        doubts = [each for each in self.earlier if each.deposit not in unreleased]
        doubts += [each for of_deposit in holds.doubts.values() for each in of_deposit]
        journal.doubts = sorted(
            (each for each in doubts if held[each.deposit]), key=lambda each: each.deposit
        )
        journal.digests |= self.unpaid.digests
        if payments:
            payments.sort(key=lambda each: (each.day, each.store, each.currency))
            journal.unsent.append(journal.add(payments, who, when).number)

    def _payment(self, deposit: Deposit, change: int, held: int, reason: str) -> Payment:
        if change and (before := self.unpaid.before[deposit]):
            reason = f"Corrected from {before / MILLS:,.2f} to {(before + change) / MILLS:,.2f}. {reason}"
        customer = self.check.listing.customers.get(deposit[0], "")
        return Payment(*deposit, change, held - self.held[deposit], held, reason, customer)

    def _doubts(self, unreleased: dict[Deposit, int]) -> list[Doubt]:
        check, now = self.check, self.unpaid.now
        doubts = Doubts(check.listing, check.book.limits, unreleased)
        found = [each for case in check.booked for each in doubts.of_case(case, now)]
        # A group's high figures put no deposit in doubt that the tills account for.
        found = [
            each for each in found if not (each.case and each.case[1] == SHARED and each[:2] in self.matched)
        ]
        in_groups, complete = self._judged_in_groups(), day_number(check.panel.complete_through)
        seen = {each[:2] for each in now if each[:2] in self.statuses or each in self.changes}
        seen &= {each[:2] for each in unreleased}
        for store, day in sorted(each for each in seen if self.statuses.get(each) != OK):
            status = self._status(store, day)
            # Once its day is over, a deposit is pending only for what may yet come, and has no excess.
            is_settled = (
                day <= complete if status == PENDING else status == NOT_JUDGED and (store, day) in in_groups
            )
            if not is_settled:
                found += doubts.of_status(store, day, status, now)
        # A doubt stands until this check has judged it again, which one that lacks its case has not.
        standing = [
            each for each in self.earlier if each.deposit in unreleased and each.deposit not in self.changes
        ]
        known, doubted = {case.key for case in check.booked}, {each.deposit for each in found}
        unjudged = [
            each
            for each in standing
            if each.deposit not in doubted
            and (each.case not in known if each.case else each.deposit[:2] not in seen)
        ]
        return self._as_before(found, standing) + unjudged

    def _as_before(self, found: list[Doubt], standing: list[Doubt]) -> list[Doubt]:
        """A hold stays as it was first set, though a later model measures it a little otherwise.

        A decision does not clear money that a correction adds after it.
        """
        fixed = {(each.deposit, each.case[1]): each.mills for each in standing if each.case}
        decided_before = {each.deposit: each.decided_before for each in self.earlier}
        for deposit, change in self.changes.items():
            if change > 0 and (self.unpaid.before[deposit] or deposit[1] <= (self.seen_through or 0)):
                decided_before[deposit] = len(self.check.book.decisions)
        large = {each.deposit for each in self.earlier if each.needs_two and not self.is_latest}
        return [
            each._replace(
                mills=fixed.get((each.deposit, each.case[1]), each.mills) if each.case else each.mills,
                decided_before=decided_before.get(each.deposit, 0),
                needs_two=each.needs_two or each.deposit in large,
            )
            for each in found
        ]

    def _judged_in_groups(self) -> set[tuple[str, int]]:
        first = min(self.unpaid.digests, default=NEVER)
        return {
            (store, day)
            for case in self.check.booked
            if case.flag == SHARED and case.ended == NEVER
            for day in case.days
            if day >= first
            for store in case.members
        }

    def _status(self, store: str, day: int) -> str | None:
        """A model fitted since the last check has judged the days between, and booked their cases."""
        if status := self.statuses.get((store, day)):
            return status
        fitted = day_number(self.check.checker.calibrated_through)
        if max(self.seen_through or NEVER, fitted - SINGLE_DAYS) < day <= fitted:
            return NOT_JUDGED if self.statuses.get((store, self.check.listing.day)) == NOT_JUDGED else OK
        return None

    def _reason(self, deposit: Deposit) -> str:
        if deposit not in self.changes:
            return "Released, as nothing about it is in doubt any more"
        if self.changes[deposit] < 0 and self.unpaid.before[deposit]:
            return "The ledger has less than was handed over"
        return _REASONS.get(self._status(*deposit[:2]) or "", _REASONS[NOT_JUDGED])
