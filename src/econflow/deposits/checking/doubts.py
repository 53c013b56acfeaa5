"""Which money to hold: the excess in a case, and what could not be judged. A shortfall holds nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from econflow.deposits.checking import reasons
from econflow.deposits.checking.cases import NEVER, SHARED, WRONG_STORE, Case
from econflow.deposits.checking.journal import MILLS, Deposit, Doubt
from econflow.deposits.checking.listing import Listing
from econflow.deposits.checking.statuses import NOT_JUDGED, PENDING
from econflow.deposits.settings import Limits

CENT = 10  # mills


class Doubts:
    def __init__(self, listing: Listing, limits: Limits, unreleased: Mapping[Deposit, int]) -> None:
        self.listing, self.limits, self.unreleased = listing, limits, unreleased
        self.currencies = sorted({deposit[2] for deposit in unreleased})

    def of_case(self, case: Case, deposited: Mapping[Deposit, int]) -> Iterator[Doubt]:
        """The excess of a group is shared out over its deposits, by their size."""
        is_excess = case.ended == NEVER and (case.flag == WRONG_STORE or not case.is_shortfall)
        if not is_excess or self.listing.is_small(case):
            return
        excess: dict[int, float] = defaultdict(float)
        for entry in case.entries:
            excess[entry.day] += entry.money if case.flag == WRONG_STORE else -entry.money
        totals = {entry.day: entry.deposited for entry in case.entries}
        needs_two = self._needs_two(abs(self.listing.money(case)))
        for day, money in excess.items():
            for store in case.members or [case.store]:
                left = money / self.listing.rate(case.currency) * MILLS
                for deposit in self._parts(store, day):
                    rate, most = self.listing.rate(deposit[2]), self.unreleased[deposit]
                    if case.flag == SHARED:
                        mills = deposited.get(deposit, most) * money / (totals[day] or money or 1)
                    else:
                        left -= (mills := min(most, left * rate)) / rate
                    if (mills := most if mills >= most else CENT * round(mills / CENT)) > 0:
                        reason = f"{case.flag}. {reasons.of_case(case)}"
                        yield Doubt(*deposit, mills, rate, case.key, reason, needs_two)

    def of_status(
        self, store: str, day: int, status: str | None, deposited: Mapping[Deposit, int]
    ) -> Iterator[Doubt]:
        """Without a `status`, the check did not see the deposit."""
        limit = self.limits.unjudged_limit if status == NOT_JUDGED else 0
        if limit is None or status not in (None, PENDING, NOT_JUDGED):
            return
        parts = self._parts(store, day)
        worth = sum(deposited.get(each, 0) / self.listing.rate(each[2]) for each in parts) / MILLS
        for deposit in parts if worth > limit else ():
            above = CENT * round(deposited.get(deposit, 0) * (1 - limit / worth) / CENT)
            mills, rate = above if limit else self.unreleased[deposit], self.listing.rate(deposit[2])
            reason = {
                None: "it came too long after its day to be judged",
                PENDING: "it is too early to judge it",
                NOT_JUDGED: f"it cannot be judged, and is above the limit of {limit:,.2f}",
            }[status]
            yield Doubt(*deposit, mills, rate, None, reason, self._needs_two(worth - limit))

    def _parts(self, store: str, day: int) -> list[Deposit]:
        """One for each currency in which something is unreleased, the largest first."""
        parts = [(store, day, currency) for currency in self.currencies]
        parts = [each for each in parts if self.unreleased.get(each, 0) > 0]
        return sorted(parts, key=lambda each: -self.unreleased[each] / self.listing.rate(each[2]))

    def _needs_two(self, money: float) -> bool:
        return self.limits.second_person_above is not None and money > self.limits.second_person_above
