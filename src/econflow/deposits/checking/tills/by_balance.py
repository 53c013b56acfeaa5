"""The deposit of a store that keeps a share over is judged by the balance that it leaves."""

import math
from bisect import bisect_left
from itertools import accumulate

from econflow.deposits.checking.cases import OVERDUE, Entry
from econflow.deposits.checking.statuses import NOT_JUDGED, OK, PENDING
from econflow.deposits.checking.tills import carry, wording
from econflow.deposits.checking.tills.matching import (
    CLEAR,
    ESTIMATE_ERRORS,
)
from econflow.deposits.checking.tills.store_day import Outcome, StoreDay, span_of
from econflow.deposits.checking.tills.till import (
    IN_GROUP,
    LONGEST_LAG,
    REST,
    Item,
)
from econflow.deposits.settings import COUNTING_TOLERANCE

BACK_AFTER = 28  # deposits in order, which stop a case from growing; a skim shows only now and then
LEAST_IMPLIED = 0.25  # of their estimate, that a deposit must hold of days without a figure to be of them
WHOLE_AFTER = 4  # deposits in a row that are exactly the next days' takings


class ByBalance(StoreDay):
    def deposit(self, amount: float, usual: carry.Carry, is_complete: bool) -> Outcome:
        till, claims, takings = self.till, self.claims, self.till.last_takings
        wait = len(till.owed)
        held = sum(item.money for item in till.transit if item.is_owed or item.state == IN_GROUP)
        expected, error = held - usual.usual(takings), usual.error(takings, self.tolerance)
        margin = ESTIMATE_ERRORS * error
        if not is_complete:
            return Outcome(PENDING, "The store keeps a share over, and the day is not over", expected, margin)
        if whole := self._whole_days(amount, usual):
            return whole
        implied, is_blind = self._settle_unknown(amount - expected)
        self.repay_groups(reached := till.take(amount))
        repaid = claims.repay(amount - expected - implied, margin)
        till.take(-repaid)
        balance = sum(item.money for item in till.transit)
        if missing := 0 if is_blind else usual.judge(balance, takings, self.tolerance):
            entry = Entry(self.today, self.today, missing, amount, amount + missing)
            claims.book([entry], wording.balance(missing, self.currency))
            till.take(missing)
        till.in_order = 0 if missing else till.in_order + 1
        if till.in_order >= BACK_AFTER:
            claims.stop()
        claims.stop(OVERDUE)
        till.note_deposit(wait)
        status = PENDING if abs(usual.sum) > carry.CALM else OK
        reason = wording.kept(max(balance, 0), self.currency, is_usual=status == OK)
        if usual.count < carry.KNOWN_AFTER:
            status, reason = NOT_JUDGED, "The store keeps a share over, and how much is not known yet"
        return Outcome(status, reason, expected + implied + repaid, margin, span_of(reached), claims.mark)

    def _settle_unknown(self, surplus: float) -> tuple[float, bool]:
        """Days that are not known had what the deposit says, as far as is plausible.

        Returns that, and whether it has hidden how the balance stands.
        """
        till = self.till
        unknown = [item for item in till.transit if not item.is_owed and item.state != IN_GROUP]
        till.transit = [item for item in till.transit if item not in unknown]
        if not unknown or surplus <= LEAST_IMPLIED * sum(item.money for item in unknown):
            self.give_up(unknown)
            return 0, False
        most = sum(item.money + ESTIMATE_ERRORS * math.sqrt(item.variance) for item in unknown)
        till.transit = sorted([*till.transit, Item(unknown[-1].day, min(surplus, most), 0, REST)])
        return min(surplus, most), surplus < most

    def _whole_days(self, amount: float, usual: carry.Carry) -> Outcome | None:
        """A store that only banks late, or has changed its habit, is matched by days from here on."""
        till, figures = self.till, self.till.figures
        exactly = CLEAR * min(
            self.tolerance, COUNTING_TOLERANCE
        )  # within a wide one, any store would seem to
        sums, margin = [0, *accumulate(item.money for item in figures)], exactly * amount
        runs = {
            (first, stop): figures[first - 1].day if first else 0
            for first, before in enumerate(sums)
            if first < (stop := bisect_left(sums, before + amount - margin)) < len(sums)
            and abs(sums[stop] - before - amount) <= margin
        }
        going_on = [run for run, day_before in runs.items() if day_before == usual.whole_through > 0]
        usual.whole_deposits = usual.whole_deposits + 1 if going_on else min(len(runs), 1)
        first, stop = next(iter(going_on or runs), (0, 0))
        usual.whole_through = figures[stop - 1].day if stop else 0
        if usual.whole_deposits < WHOLE_AFTER:
            return None
        estimated = [item for item in till.transit if item.variance and item.day > usual.whole_through]
        till.carry, till.transit = None, sorted(figures[stop:] + estimated)
        till.rests, till.excesses, till.figures, till.was_short = [], [], [], False
        till.lags[min(len(till.transit), LONGEST_LAG)] += WHOLE_AFTER
        expected, covers = sum(item.money for item in figures[first:stop]), span_of(figures[first:stop])
        return Outcome(OK, wording.matches(covers), expected, self.tolerance * amount, covers)
