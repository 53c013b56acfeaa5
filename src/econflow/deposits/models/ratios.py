"""The scale on which amounts are modelled.

An amount's `swing` is twice the square root of its ratio to the usual amount, less two. Near the usual it
equals the log ratio, so 0.1 is about 10% more; but it is finite at zero and defined for refunds.
"""

import numpy as np

from econflow.deposits.panel import Array

# Larger ratios are rare, and say more about a slip than about the store.
MAX_RATIO = 9.0
YOUNG_DAYS = 14


def to_swing(ratio: Array) -> Array:
    return 2 * np.copysign(np.sqrt(np.abs(ratio)), ratio) - 2


def to_ratio(swing: Array) -> Array:
    root = swing / 2 + 1
    return root * np.abs(root)


def capped_swing(ratio: Array) -> Array:
    return to_swing(np.minimum(np.maximum(ratio, -MAX_RATIO), MAX_RATIO))


def youth(deposit_days: Array) -> Array:
    """The least error of a new store's swing. A fit holds too few such stores to measure it."""
    return np.maximum(0, 1 - deposit_days / YOUNG_DAYS) * 0.8 / np.sqrt(1 + deposit_days)


def mean_of_others(values: Array, weights: float | Array = 1.0) -> Array:
    """For each store, the mean of the other stores' values that are not NaN; 0 if there is none."""
    missing = np.isnan(values)
    weights = ~missing * weights
    weighted = np.where(missing, 0, values) * weights
    others = weights.sum() - weights
    # Rounding removes the last bits, in which the store's own value survives the subtraction.
    return np.divide(weighted.sum() - weighted, others, out=np.zeros(len(values)), where=others > 1e-6).round(
        9
    )
