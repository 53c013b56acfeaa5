"""The scale on which amounts are modelled.

An amount's deviation is the Box-Cox transform, with power 1/2, of its ratio to the usual amount. Near the
usual it equals the log ratio, so 0.1 is about 10% more; but it is finite at zero and defined for refunds.
"""

import numpy as np

from econflow.deposits.panel import Array

MAX_RATIO = 9.0  # larger ratios are rare, and say more about a slip than about the store
NEW_STORE_DEPOSITS = 14  # two weeks, by which each weekday has been seen twice
FIRST_DEPOSIT_ERROR = 0.8  # about how much the stores of a chain differ in size
_NEGLIGIBLE_WEIGHT = 1e-6
_DECIMALS = 9


def to_deviation(ratio: Array) -> Array:
    return 2 * np.copysign(np.sqrt(np.abs(ratio)), ratio) - 2


def to_ratio(deviation: Array) -> Array:
    root = deviation / 2 + 1
    return root * np.abs(root)


def capped_deviation(ratio: Array) -> Array:
    return to_deviation(np.minimum(np.maximum(ratio, -MAX_RATIO), MAX_RATIO))


def new_store_error(deposits: Array) -> Array:
    """The least error of a store with so many deposits. A fit holds too few new stores to measure it."""
    return np.maximum(0, 1 - deposits / NEW_STORE_DEPOSITS) * FIRST_DEPOSIT_ERROR / np.sqrt(1 + deposits)


def mean_of_others(values: Array, weights: float | Array = 1.0) -> Array:
    """For each store, along the last axis, the mean of the others' values that are not NaN; or else 0."""
    missing = np.isnan(values)
    weights = ~missing * weights
    weighted = np.where(missing, 0, values) * weights
    others = weights.sum(axis=-1, keepdims=True) - weights
    theirs = weighted.sum(axis=-1, keepdims=True) - weighted
    mean = np.divide(theirs, others, out=np.zeros(theirs.shape), where=others > _NEGLIGIBLE_WEIGHT)
    # Rounding removes the last bits, in which the store's own value survives the subtraction.
    return mean.round(_DECIMALS)
