"""The chance of a deposit."""

import numpy as np

from econflow.deposits.models.habits import Habits
from econflow.deposits.models.trees import START, Columns, Trees
from econflow.deposits.panel import Array
from econflow.deposits.settings import PooledSettings

# Days without a deposit are few, and free trees learn single closures by heart. So the chance may only
# rise with each input, except these.
_FREE = {
    "days_idle",
    "deposits_overdue",
    "holiday",
    "miss_last",
    "ratio_yesterday",
    "share_reported",
    "ahead",
}


def first_guess(habits: Habits) -> Columns:
    """The log-odds that the trees correct. They also hold for a store unlike any in the fit."""
    rate = np.clip(habits.expected_rate, 0.03, 0.97)
    return {START: np.log(rate / (1 - rate))}


def chance_sample(habits: Habits, share: float, draw: Array) -> tuple[Array, Columns]:
    """The stores to learn from on one day, given a uniform draw for each, and their targets."""
    deposited = habits.deposited(habits.day.amount)
    # Most days go as everyone expects. Few of those are needed, and all of the others.
    shares = np.minimum(1, share * np.where(np.abs(deposited - habits.expected_rate) > 0.2, 4, 0.25))
    stores = np.flatnonzero(~np.isnan(deposited) & ~habits.day.closed & (draw < shares))
    return stores, {"deposited": deposited[stores], "weight": 1 / shares[stores]}


def fit_chance(inputs: Columns, targets: Columns, settings: PooledSettings) -> Trees:
    deposited, weight = targets["deposited"], targets["weight"]
    return Trees.fit(
        inputs,
        deposited,
        weight,
        settings.rounds * 3 // 4,
        bins=512,  # the rare, extreme values are the telling ones
        objective="binary:logistic",
        eta=0.18,
        max_depth=4,
        min_child_weight=0.5,
        reg_lambda=3,
        monotone_constraints=tuple(int(name not in _FREE) for name in inputs if name != START),
    )
