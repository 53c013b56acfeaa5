"""The features of the pooled model. To add one, add an attribute to one of the three classes.

A feature is a `MovingAverage` of the days' outcomes, or a method marked `@feature`. It has one value a
store, or one for all. In a fit its arrays are days by stores, so it sums only along the last axis.
An attribute that starts with an underscore only serves other features.

Half-lives count a store's observations. The features come in short and long ones, and the fit weighs them.
A prior shrinks an average towards zero while it has few observations.
"""

from functools import cached_property
from operator import attrgetter
from typing import ClassVar

import numpy as np

from econflow.deposits.models.chance import first_guess
from econflow.deposits.models.deviations import capped_deviation, mean_of_others
from econflow.deposits.models.habits import EVEN_CHANCE, FORTNIGHT, GAP, WEEKDAY, WEEKEND, YEAR, Habits
from econflow.deposits.models.moving_averages import LATEST, Memory, MovingAverage, Remembering, learn
from econflow.deposits.models.pooled.amount import CORRECTION
from econflow.deposits.models.pooled.today import Outcome, Today
from econflow.deposits.models.trees import Columns
from econflow.deposits.panel import Array

LEAST_PEER_VARIANCE = 0.005  # below which a store's slope on its peers is noise
# A new level shows in residuals that are mostly on one side, and larger than so many mean errors.
ONE_SIDED, NEW_LEVEL_ERRORS = 0.7, 1.5
REPORTING_STEPS = (1e-6, 0.2, 0.7)  # shares of the other stores: none, few, many and nearly all

feature = cached_property
residual, clipped_residual = attrgetter("residual"), attrgetter("clipped_residual")
deposited, chain_deviation = attrgetter("deposited"), attrgetter("chain_deviation")


class Features(Remembering):
    names: ClassVar[list[str]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        members = vars(cls).items()
        cls.names = [
            name for name, it in members if name[0] != "_" and isinstance(it, feature | MovingAverage)
        ]

    def __init__(self, inputs: "Inputs") -> None:
        self.today, self.memory = inputs.today, inputs.today.memory

    @property
    def habits(self) -> Habits:
        return self.today.habits

    def columns(self, prefix: str = "") -> Columns:
        return {prefix + name: getattr(self, name) for name in self.names}


class Corrections(Features):
    """Deviations. A linear model adds them to the first guess, and the trees see them too."""

    group = "corrections"

    @feature
    def peers(self) -> Array:
        return self.today.first_guess

    _level_residual = MovingAverage(attrgetter("level_residual"), half_life=10, prior=0.5)

    @feature
    def peers_level(self) -> Array:
        return self._by_level(self._level_residual)

    _level_residual_weekday = MovingAverage(attrgetter("level_residual"), half_life=8, by=WEEKDAY, prior=0.3)

    @feature
    def peers_level_weekday(self) -> Array:
        return self._by_level(self._level_residual_weekday)

    def _by_level(self, level_residual: Array) -> Array:
        """What the regression on levels says beyond the first guess."""
        today, habits = self.today, self.habits
        amount = np.maximum(today.implied["level"] + level_residual, 0) * habits.level
        difference = capped_deviation(amount / habits.usual) - today.first_guess
        return difference * ~today.safes.applies * (today.share_reported > 0)

    @feature
    def peers_on_days_off(self) -> Array:
        today = self.today
        difference = today.implied["deviation_on_days_off"] - today.first_guess
        return ~today.safes.applies * self.habits.day_off * difference

    _covariance = MovingAverage(lambda day: day.clipped_residual * day.today.first_guess, 100, prior=1)
    _variance = MovingAverage(lambda day: day.where_seen(day.today.first_guess**2), 100, prior=1)

    @feature
    def peers_slope(self) -> Array:
        """For a store that follows its peers more, or less, than the regression has it."""
        return self.today.first_guess * self._covariance / (self._variance + LEAST_PEER_VARIANCE)

    residual_last = MovingAverage(residual, LATEST, at_first=0)
    residual_days = MovingAverage(residual, half_life=1, prior=0.3)
    residual_week = MovingAverage(clipped_residual, half_life=5, prior=1)
    residual_month = MovingAverage(clipped_residual, half_life=30, prior=1)
    residual_last_week = MovingAverage(residual, LATEST, by=WEEKDAY, at_first=0)
    residual_weekday = MovingAverage(clipped_residual, half_life=2, by=WEEKDAY, prior=1)
    residual_weekday_long = MovingAverage(clipped_residual, half_life=12, by=WEEKDAY, prior=1)
    residual_two_weeks_ago = MovingAverage(clipped_residual, LATEST, by=FORTNIGHT, at_first=0)
    residual_last_year = MovingAverage(clipped_residual, LATEST, by=YEAR, at_first=0)
    residual_part_of_week = MovingAverage(residual, half_life=2, by=WEEKEND, prior=0.5)
    residual_after_gap = MovingAverage(clipped_residual, half_life=20, by=GAP, prior=2)

    _on_holidays = MovingAverage(residual, half_life=8, prior=0.5, weight=lambda day: day.habits.holiday)

    @feature
    def residual_holiday(self) -> Array:
        return self.habits.holiday * self._on_holidays

    _run = MovingAverage(residual, half_life=3)
    _run_side = MovingAverage(lambda day: np.sign(day.residual), half_life=3, prior=0.1)

    @feature
    def new_level(self) -> Array:
        """The size of the store's residuals, once several in a row were large and on one side."""
        side = np.sign(self._run_side)
        size = np.minimum(np.abs(self._run), self.residual_last * side)
        shows = (np.abs(self._run_side) > ONE_SIDED) & (size > NEW_LEVEL_ERRORS * self.today.error)
        return np.where(shows, side * size, 0)

    deviation_days = MovingAverage(attrgetter("deviation"), half_life=1, prior=0.3)
    deviation_week = MovingAverage(attrgetter("deviation"), half_life=7, prior=1)

    @feature
    def gap(self) -> Array:
        """A store that often skips days banks more after a gap."""
        habits = self.habits
        after_gap = capped_deviation(habits.usual_after_gap / habits.usual)
        return ~self.today.safes.applies * (1 - habits.trading_rate) * after_gap


class Context(Features):
    """For the trees of the amount and of its error. They also see the calendar and the facts."""

    group = "context"

    @feature
    def first_guess(self) -> Array:
        return self.today.first_guess

    @feature
    def reporting_step(self) -> Array:
        return np.digitize(self.today.share_reported, REPORTING_STEPS)

    @feature
    def share_reported(self) -> Array:
        return self.today.share_reported

    @feature
    def peer_error(self) -> Array:
        return self.today.peer_error / self.error

    @feature
    def error(self) -> Array:
        return self.today.error

    _error_days = MovingAverage(lambda day: np.abs(day.residual), half_life=2)

    @feature
    def recent_error(self) -> Array:
        return self._error_days / self.error

    _error_weekday = MovingAverage(lambda day: np.abs(day.residual), half_life=8, by=WEEKDAY)

    @feature
    def weekday_error(self) -> Array:
        return self._error_weekday / self.error

    @feature
    def chain_mean(self) -> Array:
        return mean_of_others(self.today.seen.deviation)

    @feature
    def chain_variance(self) -> Array:
        return mean_of_others(self.today.seen.deviation**2) - self.chain_mean**2

    @feature
    def chain_presence(self) -> Array:
        return mean_of_others(self.today.seen.presence - self.habits.rate)

    chain_last = MovingAverage(chain_deviation, LATEST, at_first=0)
    chain_last_week = MovingAverage(chain_deviation, LATEST, by=WEEKDAY, at_first=0)
    chain_two_weeks_ago = MovingAverage(chain_deviation, LATEST, by=FORTNIGHT, at_first=0)

    @feature
    def weekday_share(self) -> Array:
        return self.habits.usual / self.habits.level

    @feature
    def day_off_share(self) -> Array:
        """A holiday tends to go as the store's weekly day off does."""
        return self.habits.day_off_size / np.abs(self.habits.usual)

    @feature
    def weekday_deposits(self) -> Array:
        return self.habits.weekday_deposits

    ratio_yesterday = MovingAverage(lambda day: day.amount / day.habits.usual, LATEST)

    @feature
    def rate(self) -> Array:
        return self.habits.rate

    @feature
    def days_idle(self) -> Array:
        return self.habits.days_idle

    @feature
    def deposits_overdue(self) -> Array:
        return self.habits.deposits_overdue


def _peers_due(day: Outcome) -> Array:
    """An absence that the peers share says nothing about the store."""
    return day.habits.due & (day.today.implied["presence_when_due"] > EVEN_CHANCE)


def _presence_residual(day: Outcome) -> Array:
    return day.deposited - day.today.implied["presence"]


class Presence(Features):
    """For the trees of the chance of a deposit, which may only rise with each that is not `FREE`."""

    group = "presence"
    FREE: ClassVar[set[str]] = {
        "share_reported",
        "days_idle",
        "deposits_overdue",
        "holiday",
        "residual_last",
        "ratio_yesterday",
    }

    def __init__(self, inputs: "Inputs") -> None:
        super().__init__(inputs)
        self.corrections, self.context = inputs.corrections, inputs.context

    _residual = MovingAverage(_presence_residual, half_life=1, prior=0.1)

    @feature
    def peers(self) -> Array:
        return self.today.implied["presence"] + self._residual

    _residual_weekday = MovingAverage(_presence_residual, half_life=3, by=WEEKDAY, prior=0.3)

    @feature
    def peers_weekday(self) -> Array:
        return self.today.implied["presence"] + self._residual_weekday

    @feature
    def peers_when_due(self) -> Array:
        return self.today.implied["presence_when_due"]

    @feature
    def peers_level(self) -> Array:
        return self.today.first_guess + self.corrections.peers_level

    @feature
    def peers_alike(self) -> Array:
        """The surprise at stores in the same situation: expected today or not, depositing lately or not."""
        expected = self.habits.expected_rate
        situation = (expected > EVEN_CHANCE) + 2 * (self.deposited_when_due > EVEN_CHANCE)
        surprise, alike = self.today.seen.presence - expected, np.zeros(expected.shape)
        for members in (situation == kind for kind in np.unique(situation)):
            alike += members * mean_of_others(surprise, members)
        return alike

    @feature
    def share_reported(self) -> Array:
        return self.today.share_reported

    @feature
    def chain_presence(self) -> Array:
        return self.context.chain_presence

    @feature
    def rate(self) -> Array:
        return self.habits.rate

    @feature
    def expected_rate(self) -> Array:
        return self.habits.expected_rate

    @feature
    def holiday_rate(self) -> Array:
        return self.habits.holiday_rate

    @feature
    def rate_after_gap(self) -> Array:
        return self.habits.rate_after_gap

    deposited_when_due = MovingAverage(deposited, half_life=0.3, weight=_peers_due)
    deposited_when_due_week = MovingAverage(deposited, half_life=2, weight=_peers_due)
    deposited_when_due_long = MovingAverage(deposited, half_life=60, weight=_peers_due)
    deposited_last_week = MovingAverage(deposited, LATEST, by=WEEKDAY)

    @feature
    def days_idle(self) -> Array:
        return self.habits.days_idle

    @feature
    def deposits_overdue(self) -> Array:
        return self.habits.deposits_overdue

    @feature
    def holiday(self) -> Array:
        return self.habits.holiday

    @feature
    def residual_last(self) -> Array:
        return self.corrections.residual_last

    @feature
    def ratio_yesterday(self) -> Array:
        return self.context.ratio_yesterday


class Inputs:
    """All features of one day, as the columns that the trees take."""

    def __init__(self, today: Today) -> None:
        self.today, self.habits = today, today.habits
        self.corrections, self.context = Corrections(self), Context(self)
        self.presence = Presence(self)

    def of_amount(self, cells: Array | slice = slice(None)) -> Columns:
        """Flat, day after day. `cells` picks among those."""
        columns = self.corrections.columns(CORRECTION) | self.habits.day.features | self.context.columns()
        return self._of(cells, columns)

    def of_chance(self, cells: Array | slice = slice(None)) -> Columns:
        return self._of(cells, first_guess(self.habits) | self.presence.columns())

    @property
    def owners(self) -> list[Remembering]:
        """Of all averages but the habits'."""
        return [self.today, self.today.safes, self.corrections, self.context, self.presence]

    def learn(self, memory: Memory, amount: Array, withheld: Array | bool = False) -> None:
        """Move the memory past this day."""
        outcome = Outcome(self.today, amount, withheld)
        learn(memory, [(self.habits, outcome.deposits), *((owner, outcome) for owner in self.owners)])

    def _of(self, cells: Array | slice, columns: Columns) -> Columns:
        block = np.empty((len(columns), *self.today.visible.shape), dtype=np.float32)
        for row, values in enumerate(columns.values()):
            block[row] = values
        return dict(zip(columns, block.reshape(len(block), -1)[:, cells], strict=True))
