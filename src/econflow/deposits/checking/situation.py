"""What each store should have banked today. It takes up to three looks at the day.

1. The forecast sees no amount of the day, and shows the faults that many stores share.
2. The nowcast sees the other stores' amounts. The results show it, so no store's own has a part in it.
3. The judgement allows for the shared faults, and leaves the day's outliers out of the peers.
"""

from dataclasses import replace

import numpy as np

from econflow.deposits.checking.account import TINY, Statement
from econflow.deposits.checking.day import Day
from econflow.deposits.checking.findings import Finding, union
from econflow.deposits.checking.gaps import Gaps, backdated, shifts
from econflow.deposits.checking.knowledge import Knowledge
from econflow.deposits.checking.nowcaster import Nowcast
from econflow.deposits.panel import Array

UNFINISHED = 0.25  # rows fewer than usual, on a day that is still open
OUTLIER = 4  # standard errors, beyond which a store is no peer for the day
OWN_PART = 0.5  # of its residual that must also show against the forecast: all look off beside one that is


class Situation:
    """Arrays have one value a store, and amounts are as if every store paid in."""

    visible: Array  # to the other stores, and NaN for the rest
    totals: list[Finding]
    shift: Array  # the factor on its takings that those findings explain

    def __init__(
        self,
        known: Knowledge,
        day: Day,
        running: list[Finding],
        missing: Array,
        upheld: Array,
    ) -> None:
        """The findings `running` and the stores `missing` have open cases. Those `upheld` are no peers."""
        self.known, self.day, self.missing_before, self.upheld = known, day, missing, upheld
        banking, regression = known.banking, known.regression
        regression.morning()
        self.routine = routine = banking.routine(day, regression.factors.trading(day.weekday))
        self.held = known.levels.held
        short_of_rows = (day.deposits > 0) & (day.deposits < banking.rows_a_day - UNFINISHED)
        self.unfinished = short_of_rows & (not day.is_complete)
        self.reported = np.where(self.unfinished, np.nan, banking.signed(day.amount))
        self.amount = np.where(self.reported == 0, np.nan, self.reported)
        self.paid = ~np.isnan(self.amount)
        # A deposit on a day off shows that the store traded, unless it may be one that was overdue.
        self._trades = np.where(
            routine.trades > 0, routine.trades, (banking.gap == 0) | (known.account.safe <= 0)
        )

        self._find_absences()
        blind = self._look(np.full(len(self.amount), np.nan))
        self.forecast = self._statement(blind)
        self._choose_peers()
        nowcast = self._look(np.where(union(running, len(self.amount)), np.nan, self.visible))
        self.shown = self._statement(nowcast)
        if missing.any():  # that money is in its case, and no longer expected with the next deposit
            self.shown = self.shown.without(known.account.safe * missing, known.account.variance * missing)
        self._find_totals(blind, running)
        outliers = self._outliers()
        self.visible = np.where(outliers, np.nan, self.visible / self.shift)
        if self.totals or running or outliers.any():
            nowcast = self._look(self.visible)
        self.normal_takings = nowcast.takings.amount * self.held
        self.nowcast = nowcast.with_day_noise(self.visible).times(self.shift)
        self.statement = self._statement(self.nowcast)
        self.by_regression = regression.account.statement(self.nowcast.regression.takings, self._trades)

    @property
    def owed_takings(self) -> Array:
        """What the day adds to each store's running balance."""
        return self.normal_takings * (self.paid + (self.absent | self.excused) * self.routine.trades)

    def _look(self, visible: Array) -> Nowcast:
        return self.known.nowcaster.nowcast(self.day, visible, self.routine.daily, self.held)

    def _statement(self, nowcast: Nowcast) -> Statement:
        statement = self.known.account.statement(nowcast.takings, self._trades)
        unknown = self.known.regression.weights_variance(nowcast.regression) * ~nowcast.by_model
        return replace(statement, variance=statement.variance + unknown)

    def _find_absences(self) -> None:
        """Where many due stores are absent, those that were not due may have been shut as well."""
        groups, routine = self.known.groups, self.routine
        self.absences = groups.absences(
            self.day, routine, np.where(self.missing_before, np.nan, self.reported)
        )
        self.excused = union(self.absences, len(self.amount))
        no_deposit = (self.reported == 0) & (routine.trades > 0)
        self.in_doubt = self.excused | (no_deposit & ~routine.due & groups.around(self.absences))
        self.absent = no_deposit & ~routine.may_be_shut & ~self.in_doubt  # it traded, and did not bank

    def _choose_peers(self) -> None:
        """A deposit stands for the day's takings only if it holds no others, and is in no lasting case."""
        routine = self.routine
        self.holds_one_day = (
            (self.amount > 0) & (self.known.banking.gap == 0) & (routine.daily | routine.young)
        )
        self.holds_one_day &= ~self.forecast.brings_doubtful(self.amount)
        self.shut = (self.reported == 0) & ((routine.trades == 0) | routine.may_be_shut)
        self.visible = np.where(
            (self.holds_one_day & ~self.upheld & (self.held == 1)) | self.shut, self.reported, np.nan
        )

    def _find_totals(self, blind: Nowcast, running: list[Finding]) -> None:
        known, routine = self.known, self.routine
        counts = ~routine.young & (self.amount > 0) & ~self.forecast.brings_doubtful(self.amount)
        gaps = Gaps.of(
            np.where(counts, self.amount, np.nan),
            known.regression.account.statement(blind.regression.takings, self._trades),
            self.forecast,
            self.shown,
            known.regression.deposit_noise,
            known.banking.last_banked,
            int(routine.daily.sum()),
            running,
        )
        self.totals = known.groups.totals(self.day.number, gaps, running)
        self.shift = shifts(self.totals, gaps)
        for account in known.accounts if self.totals else ():
            account.discount(np.where(backdated(self.totals, running, gaps), np.minimum(self.shift, 1), 1))

    def _outliers(self) -> Array:
        residual = self.shown.residual(self.amount)
        is_own = self.forecast.residual(self.amount) / (residual + TINY) > OWN_PART
        return (np.abs(residual) > OUTLIER * self.shown.error) & is_own & (self.shift == 1)
