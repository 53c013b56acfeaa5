"""The amount if there is a deposit: linear corrections to a first guess, then trees on the rest.

The inputs must have `base`, the first guess of the swing; `error`, the store's usual miss; and `step`, which
says how much is known, from 0 to 3. Each step has its own linear weights and its own law of errors.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from econflow.deposits.models.error_law import AGEING, ErrorLaw
from econflow.deposits.models.ratios import MAX_RATIO, to_ratio, to_swing, youth
from econflow.deposits.models.trees import Columns, Trees, rows_of
from econflow.deposits.panel import Array
from econflow.deposits.settings import PooledSettings

CORRECTION = "correction_"
# This correction starts from a weight of one, so that it works even if no store changed its level in the fit.
NEW_LEVEL = "new_level"
PENALTY = 1e-4
STEPS = 4
ERROR_CAP = 5


@dataclass
class AmountModel:
    corrections: list[str]
    weights: Array  # steps by corrections
    centre_trees: Trees
    spread_trees: Trees
    laws: list[ErrorLaw]  # one a step

    @classmethod
    def fit(
        cls, inputs: Columns, ratio: Array, weight: Array, held_out: Array, settings: PooledSettings
    ) -> Self:
        """Fit to amounts as a `ratio` to the usual.

        The trees never see the rows `held_out`, which calibrate.
        """
        ratio = np.clip(ratio, -MAX_RATIO, MAX_RATIO)
        swing, step = to_swing(ratio), inputs["step"].astype(int)
        corrections = [name for name in inputs if name.startswith(CORRECTION)]
        x = np.array([inputs[name] for name in corrections], dtype=float).T
        start = np.array([name == CORRECTION + NEW_LEVEL for name in corrections], dtype=float)
        # When few stores have reported, they all miss alike, and the weights would fit the few days that
        # calibrate.
        fitted = ~held_out | (step == STEPS - 1)
        weights = start + _ridge_by_step(x, swing - inputs["base"] - x @ start, weight * fitted, step)
        inputs = _with_linear(inputs, corrections, weights)

        learn = rows_of(inputs, ~held_out)
        unit = _unit(inputs)
        rest = np.clip((ratio - to_ratio(inputs["linear"])) / unit, -ERROR_CAP, ERROR_CAP)
        tree_weight = (weight * unit)[~held_out]
        centre_trees = Trees.fit(
            learn,
            rest[~held_out],
            tree_weight / tree_weight.mean(),
            settings.rounds,
            base_score=0,
            eta=settings.learning_rate,
            max_depth=settings.depth,
            min_child_weight=settings.leaf_size,
            reg_lambda=10,
        )
        error = swing - to_swing(_ratio(inputs, centre_trees))
        size = np.clip(np.abs(error) / inputs["error"], 0.01, 2 * ERROR_CAP)[~held_out]
        spread_trees = Trees.fit(
            learn,
            size,
            np.ones(len(size)),
            settings.rounds // 3,
            objective="count:poisson",
            eta=0.25,
            max_depth=4,
            min_child_weight=200,
        )
        check = rows_of(inputs, held_out)
        standard = AGEING * error[held_out] / (check["error"] * spread_trees.predict(check))
        laws = [ErrorLaw.fit(standard[step[held_out] == index]) for index in range(len(weights))]
        return cls(corrections, weights, centre_trees, spread_trees, laws)

    def predict(self, inputs: Columns, deposit_days: Array) -> tuple[Array, Array]:
        """The expected ratio to the usual amount, and the unit of the error of its swing."""
        inputs = _with_linear(inputs, self.corrections, self.weights)
        spread = inputs["error"] * self.spread_trees.predict(inputs)
        return _ratio(inputs, self.centre_trees), np.maximum(spread, youth(deposit_days))


def _ridge_by_step(x: Array, target: Array, weight: Array, step: Array) -> Array:
    """Weighted ridge regression for each step, drawn towards the weights for all rows."""

    def solve(rows: Array | slice, prior: Array) -> Array:
        weighted = x[rows].T * weight[rows]
        penalty = np.eye(len(prior)) * (PENALTY * weight[rows].sum() + 1)
        return prior + np.linalg.solve(
            weighted @ x[rows] + penalty, weighted @ (target[rows] - x[rows] @ prior)
        )

    overall = solve(slice(None), np.zeros(x.shape[1]))
    return np.array([solve(step == index, overall) for index in range(STEPS)])


def _with_linear(inputs: Columns, corrections: list[str], weights: Array) -> Columns:
    step = inputs["step"].astype(int)
    correction = sum(inputs[name] * column[step] for name, column in zip(corrections, weights.T, strict=True))
    linear = inputs["base"] + correction
    return inputs | {"linear": linear, "linear_correction": np.asarray(correction)}


def _unit(inputs: Columns) -> Array:
    return inputs["error"] + 0.01


def _ratio(inputs: Columns, centre_trees: Trees) -> Array:
    return to_ratio(inputs["linear"]) + _unit(inputs) * centre_trees.predict(inputs)
