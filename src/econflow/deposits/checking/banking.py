"""When each store banks: daily, on fixed weekdays or irregularly, and how often late."""

from dataclasses import dataclass

import numpy as np

from econflow.deposits.checking.day import Day
from econflow.deposits.checking.per_store import PerStore, decay, start
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array

LONGEST_GAP = 7  # trading days since the last deposit; longer gaps are rare, and counted together
# Half-lives, in the days that each count sees. Lateness is rare, so it needs the longest memory.
WEEKDAY_HALF_LIFE, GAP_HALF_LIFE, HOLIDAY_HALF_LIFE, LATENESS_HALF_LIFE = 26, 60, 6, 150
PRIOR_DAYS = 0.2  # small, so that five punctual weeks make a store punctual
SOMETIMES, OFTEN, DUE, DAILY = 0.1, 0.3, 0.8, 0.85  # shares of days with a deposit
MOST_WEEKDAYS = 4  # a store that banks on so many weekdays banks on all on which it trades
BY_CHANCE = 0.001  # a weekday on which a store has not banked is a day off once that is so unlikely
WEEKDAY_PRIOR, GAP_PRIOR = 2, 0.3  # imagined ordinary days; weekdays differ by chance more often than gaps
SUREST = 0.02  # no single count makes a chance smaller than this, or nearer to one
OVERDUE = 0.05  # the chance of so long a wait, below which a deposit is overdue
FEWEST_DEPOSITS = 10  # that a store needs before it is judged
FEWEST_HOLIDAYS = 2  # on which it must have banked, to be due on the next
RELEARNT_DAYS = 2  # what the old habit is worth after a `new level`


@dataclass(frozen=True)
class Routine:
    """What each store is expected to do today, from earlier days alone."""

    daily: Array
    trades: Array  # the share of a day's takings that it has on this weekday: 0 or 1 where that is known
    may_be_shut: Array  # on a holiday, or on a weekday on which it opens only now and then
    chance: Array  # of a deposit
    lateness: Array  # the chance that an honest store keeps today's takings for a later deposit
    due: Array
    rarity: Array  # the chance of a deposit on a day on which it does not trade
    young: Array


class Banking(PerStore):
    deposits: Array = start(0)
    gap: Array = start(0)
    patience: Array = start(1.0)  # the chance that an honest store would still not have banked
    overdue_since: Array = start(0)  # a day's number
    weekday_days: Array = start(0.0, WEEK)
    weekday_deposits: Array = start(0.0, WEEK)
    gap_days: Array = start(0.0, LONGEST_GAP + 1)
    gap_deposits: Array = start(0.0, LONGEST_GAP + 1)
    holidays: Array = start(0.0)
    holiday_deposits: Array = start(0.0)
    due_days: Array = start(0.0)
    skipped_days: Array = start(0.0)  # of those
    late_days: Array = start(0.0)  # of those, the ones whose money came afterwards
    rows_a_day: Array = start(0.0)
    last_banked: Array = start(0)  # a day's number
    sign: Array = start(1)  # -1 for a store that pays out, as its first deposits show

    def signed(self, amount: Array) -> Array:
        """The amounts as if every store paid in."""
        first = (self.deposits == 0) & (np.nan_to_num(amount) != 0)
        self.sign[first] = np.sign(amount[first])
        return amount * self.sign

    def routine(self, day: Day, peers_trading: float) -> Routine:
        """`peers_trading` is the share of the peers that trade on this weekday, for a chain's first weeks."""
        seen = self.weekday_days > 0
        rates = self.weekday_deposits / np.where(seen, self.weekday_days, 1)
        often = rates > OFTEN
        daily = (often.sum(axis=1) >= MOST_WEEKDAYS) & (
            (self.weekday_deposits * often).sum(axis=1) > DAILY * (self.weekday_days * often).sum(axis=1)
        )
        rate, seen = rates[:, day.weekday], seen[:, day.weekday]
        # A store that banks on few weekdays is taken to trade when those that bank daily do.
        of_chain = rate[daily & seen].mean() if (daily & seen).any() else peers_trading
        of_chain = 0.0 if of_chain < OFTEN else 1.0 if of_chain > DUE else of_chain
        usual = (rates * often).sum(axis=1) / np.maximum(often.sum(axis=1), 1)
        by_chance = (1 - np.minimum(usual, 1 - SUREST)) ** self.weekday_days[:, day.weekday]
        is_shut = (often.sum(axis=1) >= MOST_WEEKDAYS) & (rate < SOMETIMES * usual) & (by_chance < BY_CHANCE)
        trades = np.where(rate > SOMETIMES, 1, np.where(is_shut, 0, of_chain)) * ~day.closed

        on_holidays = (self.holiday_deposits + PRIOR_DAYS / 2) / (self.holidays + PRIOR_DAYS)
        shut_on_holidays = day.holiday & (
            (on_holidays < DAILY) | (self.holidays < FEWEST_HOLIDAYS) | day.is_rest
        )
        chance = self._chance_when_trading(day.weekday) * np.where(shut_on_holidays, on_holidays, 1)
        due = (chance > DUE) & (trades > 0) & ~shut_on_holidays
        skipped, late = (
            (days + PRIOR_DAYS / 2) / (self.due_days + PRIOR_DAYS)
            for days in (self.skipped_days, np.minimum(self.late_days, self.skipped_days))
        )
        weekday = (self.weekday_deposits + PRIOR_DAYS / 2) / (self.weekday_days + PRIOR_DAYS)
        rarity = weekday[:, day.weekday] * ~day.closed
        return Routine(
            daily,
            trades,
            shut_on_holidays | (daily & (rate < (DUE + OFTEN) / 2)),
            np.where(trades > 0, np.where(due, 1 - skipped, chance), rarity),
            np.where(due, late, 1 - chance),
            due,
            rarity,
            self.deposits < FEWEST_DEPOSITS,
        )

    @property
    def overall_chance(self) -> Array:
        return (self.gap_deposits.sum(axis=1) + 1) / (self.gap_days.sum(axis=1) + 2)

    def _chance_when_trading(self, weekday: int) -> Array:
        """The weekday and the gap each shift the store's overall log-odds."""
        stores = np.arange(len(self.gap))
        overall = self.overall_chance

        def log_odds(deposits: Array | float, days: Array | float, prior: float = GAP_PRIOR) -> Array:
            chance = np.clip((deposits + prior * overall) / (days + prior), SUREST, 1 - SUREST)
            return np.log(chance / (1 - chance))

        by_weekday = log_odds(self.weekday_deposits[:, weekday], self.weekday_days[:, weekday], WEEKDAY_PRIOR)
        by_gap = log_odds(self.gap_deposits[stores, self.gap], self.gap_days[stores, self.gap])
        return 1 / (1 + np.exp(log_odds(0, 0) - by_weekday - by_gap))

    def wait(self, day: Day, routine: Routine, absent: Array) -> None:
        """The stores `absent` traded today, and did not bank."""
        # What is overdue is expected on any day, and not only on the store's usual ones.
        lateness = np.minimum(routine.lateness, 1 - self.overall_chance * (self.overdue_since > 0))
        self.patience[absent] *= lateness[absent]
        turns_overdue = absent & (routine.due | (self.patience < OVERDUE)) & (self.overdue_since == 0)
        self.overdue_since[turns_overdue] = day.number

    def learn(
        self, day: Day, routine: Routine, paid: Array, absent: Array, telling: Array, complete: Array
    ) -> None:
        """Only `telling` days shape a store's habit. A `complete` deposit lacks no day's takings."""

        def count(
            days: Array, events: Array, stores: Array, slot: tuple, event: Array, half_life: int
        ) -> None:
            cells = (np.flatnonzero(stores), *slot)
            days[cells] = days[cells] * decay(half_life) + 1
            events[cells] = events[cells] * decay(half_life) + event[stores]

        ordinary, trading = telling & ~day.holiday, telling & (paid | absent)
        count(self.weekday_days, self.weekday_deposits, ordinary, (day.weekday,), paid, WEEKDAY_HALF_LIFE)
        count(self.gap_days, self.gap_deposits, trading, (self.gap[trading],), paid, GAP_HALF_LIFE)
        holiday = telling & day.holiday & (routine.trades > 0)
        count(self.holidays, self.holiday_deposits, holiday, (), paid, HOLIDAY_HALF_LIFE)
        count(self.due_days, self.skipped_days, telling & routine.due, (), ~paid, LATENESS_HALF_LIFE)
        self.late_days[telling & routine.due] *= decay(LATENESS_HALF_LIFE)
        self.late_days += complete & (self.overdue_since > 0)
        counted = telling & paid & day.is_complete
        self.rows_a_day += (
            counted * (day.deposits - self.rows_a_day) / np.minimum(self.deposits + 1, WEEK * 2)
        )
        self.deposits += paid & telling
        emptied = paid | np.isnan(day.amount)
        self.gap = np.where(emptied, 0, np.minimum(self.gap + absent, LONGEST_GAP))
        self.patience[paid], self.overdue_since[paid], self.last_banked[paid] = 1, 0, day.number

    def relearn(self, store: int) -> None:
        """Let the next weeks outweigh the store's habit so far."""
        kept = RELEARNT_DAYS / np.maximum(self.weekday_days[store], RELEARNT_DAYS)
        self.weekday_days[store] *= kept
        self.weekday_deposits[store] *= kept
