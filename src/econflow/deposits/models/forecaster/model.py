"""The forecaster. Its fit weighs the calendar's patterns, and all else follows the days that it is given."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from econflow.deposits.features import with_features
from econflow.deposits.model_file import State
from econflow.deposits.models.base import without_last
from econflow.deposits.models.forecaster.amounts import Amounts, Deviations
from econflow.deposits.models.forecaster.banking import Banking
from econflow.deposits.models.forecaster.occasions import occasions
from econflow.deposits.models.forecaster.opening import chance_of_trading
from econflow.deposits.models.forecaster.patterns import Calendar
from econflow.deposits.models.forecaster.simulation import Simulation
from econflow.deposits.models.scenarios import Simulating
from econflow.deposits.models.week import Week
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import COVERAGE

HISTORY_DAYS = 1100  # three of each yearly event; the cost grows with the cube
GROSS_RATIO, LARGE_DEPOSIT = 6, 0.75  # no honest deposit is so many times this quantile of its store's
FEWEST_DAILY = 0.25  # the share of stores from which the fit does without the spread takings of the others


class Forecaster(Simulating):
    name = "forecaster"
    recent_days = HISTORY_DAYS

    @threadpool_limits.wrap(1, "blas")
    def _fit(self, panel: Panel) -> None:
        panel = with_features(_plausible(panel.between(-HISTORY_DAYS, None)))
        banking = Banking.of(panel)
        self.week, daily = Week.of(panel), ~banking.bundles & np.nan_to_num(panel.amount).any(axis=0)
        self.weights = Deviations(panel, _traded(banking), self.week).fitted_weights(
            Calendar(panel, self.week, occasions(panel)), daily | (daily.mean() < FEWEST_DAILY)
        )

    @threadpool_limits.wrap(1, "blas")
    def scenarios(self, panel: Panel, days: int, coverage: float = COVERAGE) -> Simulation:
        ahead = with_features(_plausible(without_last(panel.between(-HISTORY_DAYS - days, None), days)))
        banking, named = Banking.of(ahead.between(0, -days)), occasions(ahead)
        parts = Deviations(ahead, _traded(banking), self.week)
        amounts = Amounts(parts, Calendar(ahead, self.week, named), self.weights)
        trades = chance_of_trading(ahead, banking.takings, named)
        return Simulation(ahead.between(-days, None), coverage, amounts, trades, banking)

    def state(self) -> State:
        return {"days_off": self.week.days_off, "pattern_weights": self.weights}

    def restore(self, state: State) -> None:
        self.week, self.weights = Week(tuple(state["days_off"])), state["pattern_weights"]


def _plausible(panel: Panel) -> Panel:
    """Without the gross amounts, which are slips that the check has flagged."""
    size = np.abs(panel.deposited_amount)
    large = pd.DataFrame(size).quantile(LARGE_DEPOSIT, interpolation="lower").to_numpy()
    return panel.hiding(size > GROSS_RATIO * large)


def _traded(banking: Banking) -> Array:
    return np.where(banking.takings == 0, np.nan, banking.takings)
