"""Trees for the chance of a deposit."""

import numpy as np

from econflow.deposits.models.habits import Habits
from econflow.deposits.models.trees import START, Columns, Trees
from econflow.deposits.panel import Array
from econflow.deposits.settings import PooledSettings

FIRST_GUESS_RANGE = (0.03, 0.97)  # a few weeks of habit prove no more than this
# Most days go as everyone expects. Few of those are needed, and more of the others.
SURPRISE, SURPRISING_SAMPLE, EXPECTED_SAMPLE = 0.2, 4, 0.25
ROUNDS_SHARE = 0.75  # of the amount's rounds, since these trees take longer steps
BINS = 512  # the rare, extreme values are the telling ones
# Shallow, with small leaves: a leaf of days without a deposit has little weight under the logistic loss.
TREES = {
    "objective": "binary:logistic",
    "eta": 0.18,
    "max_depth": 4,
    "min_child_weight": 0.5,
    "reg_lambda": 3,
}


def first_guess(habits: Habits) -> Columns:
    """The log-odds that the trees correct. They also hold for a store unlike any in the fit."""
    rate = np.clip(habits.expected_rate, *FIRST_GUESS_RANGE)
    return {START: np.log(rate / (1 - rate))}


def chance_sample(habits: Habits, amount: Array, share: float, draw: Array) -> tuple[Array, Columns]:
    """The store-days to learn from, as flat positions, given a uniform draw for each, and their targets."""
    deposited = habits.deposited(amount)
    surprising = np.abs(deposited - habits.expected_rate) > SURPRISE
    shares = np.minimum(1, share * np.where(surprising, SURPRISING_SAMPLE, EXPECTED_SAMPLE))
    cells = np.flatnonzero(~np.isnan(deposited) & ~habits.day.closed & (draw < shares))
    return cells, {"deposited": deposited.take(cells), "weight": 1 / shares.take(cells)}


def fit_chance(inputs: Columns, targets: Columns, free: set[str], settings: PooledSettings) -> Trees:
    """Days without a deposit are few, and free trees learn single closures by heart.

    So the chance may only rise with each input, except those named `free`.
    """
    return Trees.fit(
        inputs,
        targets["deposited"],
        targets["weight"],
        int(settings.rounds * ROUNDS_SHARE),
        BINS,
        monotone_constraints=tuple(int(name not in free) for name in inputs if name != START),
        **TREES,
    )
