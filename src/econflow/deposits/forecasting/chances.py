"""Forecast the chance of a deposit, from each store's habits."""

from collections.abc import Iterator

import numpy as np

from econflow.deposits.models.chance import chance_sample, first_guess, fit_chance
from econflow.deposits.models.habits import HABITS, Habits, currency_codes, days_of
from econflow.deposits.models.memory import Memory, Trace
from econflow.deposits.models.trees import Columns, rows_of, stacked
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import PooledSettings
from econflow.progress import track

LEADS_A_DAY = 3
LEAD_STEPS = (2, 5, 15)  # from exact leads the trees would learn single days by heart
TRACES = HABITS | {
    "deposited_when_due": Trace(0.3),
    "deposited_when_due_long": Trace(60),
    "deposited_on_date": Trace(1, slots=367, prior=0.1),
    "deposited_last_year": Trace(1, slots=364, prior=0.1),
}


class ChanceForecaster:
    def __init__(self, panel: Panel, days: int, settings: PooledSettings) -> None:
        """Fit on a panel with its features, for leads of up to `days`."""
        random, calendar, codes = (
            np.random.default_rng(settings.seed),
            list(days_of(panel)),
            currency_codes(panel),
        )
        share = settings.max_rows * 2 / LEADS_A_DAY / np.count_nonzero(np.nan_to_num(panel.amount))
        inputs, targets = [], []
        for row, memory in enumerate(track(_mornings(panel), "Fitting the forecast", len(calendar))):
            # As many short leads as long ones, on a log scale.
            for ahead in ((max(days, 7) + 1) ** random.random(LEADS_A_DAY)).astype(int):
                if min(21, len(calendar) // 4) <= row <= len(calendar) - ahead:
                    habits = Habits(memory, calendar[row + ahead - 1], codes)
                    stores, target = chance_sample(habits, share, random.random(len(codes)))
                    inputs.append(rows_of(_clues(habits, ahead), stores))
                    targets.append(target)
        self.trees = fit_chance(stacked(inputs), stacked(targets), settings)

    def forecast(self, panel: Panel, days: int) -> Array:
        """Days by stores: the panel's last `days`, from the days before them."""
        *_, memory = _mornings(panel.between(0, -days))
        future, codes = panel.between(-days, None), currency_codes(panel)
        clues = [_clues(Habits(memory, day, codes), ahead) for ahead, day in enumerate(days_of(future), 1)]
        return np.where(future.closed, 0, self.trees.predict(stacked(clues)).reshape(days, -1))


def _mornings(panel: Panel) -> Iterator[Memory]:
    """One memory, on each morning up to that after the last day."""
    memory, codes = Memory.empty(TRACES, len(panel.stores)), currency_codes(panel)
    for day in days_of(panel):
        yield memory
        habits = Habits(memory, day, codes)
        deposited, (date, day_of_year) = habits.deposited(day.amount), _yearly_slots(habits)
        for name in ("deposited_when_due", "deposited_when_due_long"):
            memory.add(name, deposited, weight=(habits.expected_rate > 0.6) & ~habits.holiday)
        memory.add("deposited_on_date", deposited - habits.expected_rate, date)
        memory.add("deposited_last_year", deposited - habits.expected_rate, day_of_year, ~habits.holiday)
        habits.record(day.amount)
    yield memory


def _clues(habits: Habits, ahead: int) -> Columns:
    """`habits` are those for the day to come, from a memory that ends `ahead` days before it."""
    mean, (date, day_of_year) = habits.memory.mean, _yearly_slots(habits)
    return {
        **first_guess(habits),
        "ahead": np.full(len(habits.rate), np.digitize(ahead, LEAD_STEPS)),
        "rate": habits.rate,
        "expected_rate": habits.expected_rate,
        "holiday": habits.holiday,
        "holiday_rate": habits.holiday_rate,
        "rate_after_gap": np.where(ahead == 1, habits.rate_after_gap, np.nan),
        "days_idle": habits.days_idle,
        "deposits_overdue": habits.deposits_overdue,
        "deposited_when_due": mean("deposited_when_due"),
        "deposited_when_due_long": mean("deposited_when_due_long"),
        "deposited_on_date": mean("deposited_on_date", date),
        "deposited_last_year": mean("deposited_last_year", day_of_year),
    }


def _yearly_slots(habits: Habits) -> tuple[int, int]:
    """The same date of other years, and the same weekday of the same week."""
    return int(habits.day.features["day_of_year"][0]), habits.day.number % 364
