"""The amount if there is a deposit: linear corrections to a first guess, then trees on the rest.

The inputs must have the `first_guess` of the deviation; `error`, the usual size of its residual; and the
`reporting_step`, which says how much of the day is known. Each step has its own weights and law of errors.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from econflow.deposits.model_file import State
from econflow.deposits.models.deviations import MAX_RATIO, new_store_error, to_deviation, to_ratio
from econflow.deposits.models.error_law import AGEING, ErrorLaw
from econflow.deposits.models.trees import Columns, Trees, rows_of
from econflow.deposits.panel import Array
from econflow.deposits.settings import PooledSettings

CORRECTION = "correction_"
# This correction starts from a weight of one, so that it works even if no store changed its level in the fit.
NEW_LEVEL = CORRECTION + "new_level"
RIDGE = 1e-4  # for each example; the corrections are few, and only need to be told apart
PRIOR_EXAMPLES = 30  # more, which count in a small chain
# On a shorter history the trees would learn single days by heart, and get fewer rounds.
ENOUGH_DAYS = 280
FEW_DAYS = 30  # a history of a few times as many has not shown all that goes wrong, and needs wider intervals
STEPS = 4
LARGEST_RESIDUAL = 5  # mean errors, beyond which a day would only teach the trees its own accident
LEAST_UNIT = 0.01  # keeps a very steady store from weighing nothing
LEAF_PENALTY = 10  # XGBoost's lambda
# The size of an error is far noisier than its mean, so its trees are fewer and have large leaves.
SPREAD_TREES: dict[str, Any] = {
    "objective": "count:poisson",
    "eta": 0.25,
    "max_depth": 4,
    "min_child_weight": 200,
}
ROUNDS_FOR_EACH_SPREAD_ROUND = 3
# Early reports and small stores weigh little, so the trees lose little by seeing only some of them.
CENTRE_SAMPLE, SPREAD_SAMPLE, FEWEST_SAMPLED = 0.5, 0.3, 20_000
SPREAD_RANGE = (0.01, 2 * LARGEST_RESIDUAL)


@dataclass
class AmountModel:
    corrections: list[str]
    weights: Array  # steps by corrections
    centre_trees: Trees
    spread_trees: Trees
    laws: list[ErrorLaw]  # one a step

    @classmethod
    def fit(
        cls,
        inputs: Columns,
        ratio: Array,
        weight: Array,
        held_out: Array,
        days: int,
        settings: PooledSettings,
    ) -> Self:
        """Fit to amounts as a `ratio` to the usual. The rows `held_out` calibrate, unseen by the trees.

        The rows come from so many `days`.
        """
        ratio = np.clip(ratio, -MAX_RATIO, MAX_RATIO)
        deviation, step = to_deviation(ratio), inputs["reporting_step"].astype(int)
        corrections = [name for name in inputs if name.startswith(CORRECTION)]
        x = np.array([inputs[name] for name in corrections], dtype=float).T
        start = np.array([name == NEW_LEVEL for name in corrections], dtype=float)
        # When few stores have reported, they all err alike, and the weights would fit the days held out.
        fitted = ~held_out | (step == STEPS - 1)
        residual = deviation - inputs["first_guess"] - x @ start
        weights = start + _ridge_by_step(x, residual, weight * fitted, step)
        inputs = _with_linear(inputs, corrections, weights)

        unit = _unit(inputs)
        rest = np.clip((ratio - to_ratio(inputs["linear"])) / unit, -LARGEST_RESIDUAL, LARGEST_RESIDUAL)
        random = np.random.default_rng(settings.seed)
        rows, tree_weight = _sample(weight * unit * ~held_out, CENTRE_SAMPLE, random)
        centre_trees = Trees.fit(
            rows_of(inputs, rows),
            rest[rows],
            tree_weight * (~held_out).sum() / tree_weight.sum(),
            max(1, round(settings.rounds * min(days / ENOUGH_DAYS, 1) ** 2)),
            base_score=0,
            eta=settings.learning_rate,
            max_depth=settings.depth,
            min_child_weight=settings.leaf_size,
            reg_lambda=LEAF_PENALTY,
        )
        rows, spread_weight = _sample(1.0 * ~held_out, SPREAD_SAMPLE, random)
        training, check = rows_of(inputs, rows), rows_of(inputs, held_out)
        size = np.abs(deviation[rows] - to_deviation(_ratio(training, centre_trees))) / training["error"]
        rounds = settings.rounds // ROUNDS_FOR_EACH_SPREAD_ROUND
        spread_trees = Trees.fit(training, size.clip(*SPREAD_RANGE), spread_weight, rounds, **SPREAD_TREES)
        error = deviation[held_out] - to_deviation(_ratio(check, centre_trees))
        standard = (AGEING + (FEW_DAYS / days) ** 2) * error / (check["error"] * spread_trees.predict(check))
        laws = [ErrorLaw.fit(standard[step[held_out] == index]) for index in range(len(weights))]
        return cls(corrections, weights, centre_trees, spread_trees, laws)

    def predict(self, inputs: Columns, deposit_count: Array) -> tuple[Array, Array]:
        """The expected ratio to the usual amount, and the unit of the error of its deviation."""
        inputs = _with_linear(inputs, self.corrections, self.weights)
        spread = inputs["error"] * self.spread_trees.predict(inputs)
        return _ratio(inputs, self.centre_trees), np.maximum(spread, new_store_error(deposit_count))

    def state(self) -> State:
        return {
            "corrections": self.corrections,
            "weights": self.weights,
            "centre_trees": self.centre_trees.state(),
            "spread_trees": self.spread_trees.state(),
            "error_quantiles": [law.quantiles for law in self.laws],
        }

    @classmethod
    def restored(cls, state: State) -> Self:
        centre, spread = (Trees.restored(state[name]) for name in ("centre_trees", "spread_trees"))
        laws = [ErrorLaw(quantiles) for quantiles in state["error_quantiles"]]
        return cls(state["corrections"], state["weights"], centre, spread, laws)


def _sample(weight: Array, share: float, random: np.random.Generator) -> tuple[Array, Array]:
    """About this share of the rows, each with a chance by its weight, and weights that make up for that."""
    wanted = max(share * np.count_nonzero(weight), FEWEST_SAMPLED)
    chance = (
        np.minimum(weight * wanted / weight.sum(), 1) if wanted < np.count_nonzero(weight) else weight > 0
    )
    rows = np.flatnonzero(random.random(len(weight)) < chance)
    return rows, weight[rows] / chance[rows]


def _ridge_by_step(x: Array, target: Array, weight: Array, step: Array) -> Array:
    """Weighted ridge regression for each step, drawn towards the weights for all rows."""

    def solve(rows: Array | slice, prior: Array) -> Array:
        weighted = x[rows].T * weight[rows]
        penalty = np.eye(len(prior)) * (RIDGE * weight[rows].sum() + PRIOR_EXAMPLES)
        return prior + np.linalg.solve(
            weighted @ x[rows] + penalty, weighted @ (target[rows] - x[rows] @ prior)
        )

    overall = solve(slice(None), np.zeros(x.shape[1]))
    return np.array([solve(step == index, overall) for index in range(STEPS)])


def _with_linear(inputs: Columns, corrections: list[str], weights: Array) -> Columns:
    step = inputs["reporting_step"].astype(int)
    correction = sum(inputs[name] * column[step] for name, column in zip(corrections, weights.T, strict=True))
    linear = inputs["first_guess"] + correction
    return inputs | {"linear": linear, "linear_correction": np.asarray(correction)}


def _unit(inputs: Columns) -> Array:
    return inputs["error"] + LEAST_UNIT


def _ratio(inputs: Columns, centre_trees: Trees) -> Array:
    return to_ratio(inputs["linear"]) + _unit(inputs) * centre_trees.predict(inputs)
