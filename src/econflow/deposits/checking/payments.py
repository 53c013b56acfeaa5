"""Hand over what a check has found to pay: all that the ledger has, and the journal does not have yet."""

from collections import Counter
from dataclasses import replace

import numpy as np

from econflow.deposits.checking.cases import NEVER, SHARED
from econflow.deposits.checking.day import day_number, day_numbers, digests_of
from econflow.deposits.checking.doubts import Doubts
from econflow.deposits.checking.holds import CLEARED, Hold, Holds
from econflow.deposits.checking.journal import MILLS, Deposit, Doubt, Payment
from econflow.deposits.checking.opening import SINGLE_DAYS
from econflow.deposits.checking.result import Check
from econflow.deposits.checking.rows import FLAGGED, NOT_JUDGED, OK
from econflow.deposits.panel import Panel

_UNREADABLE = -1e9  # stands for such a cell in a digest, so that the day is looked at again once it is read
_REASONS = {OK: "In order", FLAGGED: "Flagged, with no excess to hold", NOT_JUDGED: "Not judged by itself"}


class Payout:
    """`seen_through` is the last day that the book had before the check."""

    def __init__(self, check: Check, ledger_start: int, seen_through: int | None) -> None:
        self.check, self.journal, self.seen_through = check, check.book.journal, seen_through
        panel, listing, journal = check.panel, check.listing, self.journal
        journal.currency = journal.currency or panel.stores["currency"].mode()[0]
        if journal.since is None:
            unseen = seen_through + 1 if seen_through else check.first
            journal.since = min((batch.days[0] for batch in journal.batches), default=unseen)
        # A check of an earlier day knows nothing of what came after, and so pays for its own days alone.
        is_latest = listing.day >= (seen_through or 0)
        self.first = journal.since if is_latest else max(journal.since, check.first)
        # A window of exports may start in the middle of a day that was whole before.
        oldest = max(
            self.first,
            ledger_start + (ledger_start in journal.digests and ledger_start < check.first),
        )
        unreadable = np.isnan(panel.amount) & (panel.source >= 0)
        digests = digests_of(replace(panel, amount=np.where(unreadable, _UNREADABLE, panel.amount)))
        days = {day for day, digest in digests.items() if journal.digests.get(day) != digest}
        days = {day for day in (*days, *range(check.first, listing.day + 1)) if day >= oldest}
        self.digests = {day: digests[day] for day in days & digests.keys()}
        self.before = journal.deposited(days, check.book.new_numbers)
        self.deposited = _deposits_on(panel, days, self.before, journal.currency)
        self.changes = {
            deposit: change
            for deposit in sorted(
                self.deposited.keys() | self.before.keys(), key=lambda each: (each[1], each)
            )
            if (change := self.deposited[deposit] - self.before[deposit])
        }
        self.held = journal.held(check.book.new_numbers)
        rows = check.judged
        self.statuses = dict(
            zip(
                zip(rows["store"].tolist(), day_numbers(rows["date"]), strict=True),
                rows["status"].tolist(),
                strict=True,
            )
        )

    def record(self, who: str, when: str) -> None:
        check, journal, held = self.check, self.journal, self.held
        unreleased = {
            each: held[each] + self.changes.get(each, 0)
            for each in (*filter(self._is_due, held), *self.changes)
        }
        holds, payments = Holds(self._doubts(unreleased), check.booked, check.decisions), []
        for deposit, mills in unreleased.items():
            change = self.changes.get(deposit, 0)
            hold = (
                holds.of(deposit, mills)
                if deposit in holds.doubts
                else Hold(0, CLEARED, self._reason(deposit))
            )
            if change or hold.mills != held[deposit]:
                reason = hold.reason
                if change and (before := self.before[deposit]):
                    reason = (
                        f"Corrected from {before / MILLS:,.2f} to {(before + change) / MILLS:,.2f}. {reason}"
                    )
                customer = check.listing.customers.get(deposit[0], "")
                payments.append(
                    Payment(*deposit, change, hold.mills - held[deposit], hold.mills, reason, customer)
                )
            held[deposit] = hold.mills
        doubts = [each for each in journal.doubts if each.deposit not in unreleased]
        doubts += [each for of_deposit in holds.doubts.values() for each in of_deposit]
        journal.doubts = sorted(
            (each for each in doubts if held[each.deposit]), key=lambda each: each.deposit
        )
        journal.digests |= self.digests
        if payments:
            payments.sort(key=lambda each: (each.day, each.store, each.currency))
            journal.unsent.append(journal.add(payments, who, when).number)

    def _is_due(self, deposit: Deposit) -> bool:
        return self.first <= deposit[1] <= self.check.listing.day

    def _doubts(self, unreleased: dict[Deposit, int]) -> list[Doubt]:
        check, numbers = self.check, self.check.book.new_numbers
        doubts = Doubts(check.listing, check.book.limits, unreleased)
        # The money of a hold stays as it was first set, though a later model measures it a little otherwise.
        earlier = [
            each._replace(
                store=numbers.get(each.store, each.store), currency=each.currency or self.journal.currency
            )
            for each in self.journal.doubts
        ]
        standing = [
            each for each in earlier if each.deposit in unreleased and each.deposit not in self.changes
        ]
        fixed = {(each.deposit, each.case[1]): each.mills for each in standing if each.case}
        found = [
            each._replace(mills=fixed.get((each.deposit, case.flag), each.mills))
            for case in check.booked
            for each in doubts.of_case(case, self.deposited)
        ]
        in_groups = {
            (store, entry.day)
            for case in check.booked
            if case.flag == SHARED and case.ended == NEVER
            for entry in case.entries
            if entry.day >= min(self.digests, default=NEVER)
            for store in case.members
        }
        seen = {each[:2] for each in self.deposited if each[:2] in self.statuses or each in self.changes}
        for store, day in sorted(each for each in seen - in_groups if self.statuses.get(each) != OK):
            found += doubts.of_status(store, day, self._status(store, day), self.deposited)
        return found + [each for each in standing if not each.case and each.deposit[:2] not in seen]

    def _status(self, store: str, day: int) -> str | None:
        """A model fitted since the last check has judged the days between, and booked their cases."""
        if status := self.statuses.get((store, day)):
            return status
        fitted = day_number(self.check.checker.calibrated_through)
        if max(self.seen_through or NEVER, fitted - SINGLE_DAYS) < day <= fitted:
            return NOT_JUDGED if self.statuses.get((store, fitted + 1)) == NOT_JUDGED else OK
        return None

    def _reason(self, deposit: Deposit) -> str:
        if deposit not in self.changes:
            return "Released, as nothing about it is in doubt any more"
        if self.changes[deposit] < 0 and self.before[deposit]:
            return "The ledger has less than was handed over"
        return _REASONS.get(self._status(*deposit[:2]) or "", _REASONS[NOT_JUDGED])


def _deposits_on(panel: Panel, days: set[int], before: Counter[Deposit], currency: str) -> Counter[Deposit]:
    """In the currencies in which they were made. What the ledger does not know stays as it was `before`."""
    first, stores = day_number(panel.days[0]), panel.stores.index
    names, currencies = stores.tolist(), panel.stores["currency"].replace("", currency).tolist()
    exchanged = panel.exchanged[panel.exchanged["date"].isin(panel.days[[day - first for day in days]])]
    of_day = dict(list(exchanged.groupby(np.array(day_numbers(exchanged["date"])))))
    deposits: Counter[Deposit] = Counter()
    unreadable, lost = set(), set()
    for day in days:
        amount, has_row = panel.amount[day - first].copy(), panel.source[day - first] >= 0
        unreadable |= {(names[store], day) for store in np.flatnonzero(np.isnan(amount) & has_row)}
        lost |= set() if has_row.any() else {day}
        for each in of_day[day].itertuples() if day in of_day else ():
            if (each.store, day) not in unreadable:
                amount[stores.get_loc(each.store)] -= each.worth
                deposits[each.store, day, each.currency] += round(each.amount * MILLS)
        mills = np.round(np.nan_to_num(amount) * MILLS).astype(np.int64)
        for store in np.flatnonzero(mills).tolist():
            deposits[names[store], day, currencies[store]] += int(mills[store])
    for deposit, mills in before.items():
        if deposit[:2] in unreadable or deposit[1] in lost:
            deposits[deposit] = mills
    return deposits
