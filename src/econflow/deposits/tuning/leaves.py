"""A regression tree of losses on settings, as the boxes that its leaves span."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Side = tuple[float, float] | list[int]  # an interval, or the numbers of some categories
Box = list[Side]


@dataclass(frozen=True)
class TreeRules:
    leaf_size: int
    split_size: int
    complexity: float
    depth: int


def leaves(points: Array, losses: Array, box: Box, rules: TreeRules) -> list[Box]:
    """The leaves of a tree on `points` (trials by parameters) inside `box`, from the lowest mean loss up.

    Unlike scikit-learn's trees, and like rpart, it splits categories into any two groups.
    """
    price = rules.complexity * _spread(losses)

    def grow(rows: Array, box: Box, depth: int) -> tuple[float, list[tuple[float, Box]]]:
        """The cost of the best subtree, at `price` a leaf, and its leaves with their mean losses."""
        spread = _spread(losses[rows])
        as_leaf = spread + price, [(losses[rows].mean(), box)]
        if len(rows) < rules.split_size or depth >= rules.depth or spread <= price:
            return as_leaf
        splits = [
            _best_split(points[rows, axis], losses[rows], side, rules.leaf_size)
            for axis, side in enumerate(box)
        ]
        axis = int(np.argmax([split.gain if split else -1 for split in splits]))
        if (split := splits[axis]) is None:
            return as_leaf
        (left_cost, left), (right_cost, right) = (
            grow(rows[inside], [*box[:axis], side, *box[axis + 1 :]], depth + 1)
            for inside, side in zip((split.goes_left, ~split.goes_left), split.sides, strict=True)
        )
        return (left_cost + right_cost, left + right) if left_cost + right_cost < as_leaf[0] else as_leaf

    return [box for _, box in sorted(grow(np.arange(len(losses)), box, 0)[1], key=lambda leaf: leaf[0])]


@dataclass(frozen=True)
class _Split:
    gain: float
    goes_left: Array
    sides: tuple[Side, Side]


def _best_split(values: Array, losses: Array, side: Side, leaf_size: int) -> _Split | None:
    if isinstance(side, list):
        # The best two groups are a cut through the categories in the order of their mean loss (Fisher).
        # A category without a trial comes first, so that it is still tried.
        means = {each: losses[values == each].mean() if each in values else -np.inf for each in side}
        side = sorted(side, key=means.__getitem__)
        values = np.array([side.index(value) for value in values])
    order = np.argsort(values, kind="stable")
    ordered, count = values[order], np.arange(1, len(values))
    gains = np.cumsum(losses[order] - losses.mean())[:-1] ** 2 * len(values) / (count * count[::-1])
    allowed = (np.diff(ordered) > 0) & (np.minimum(count, count[::-1]) >= leaf_size)
    if not allowed.any():
        return None
    best = np.argmax(np.where(allowed, gains, -1))
    last, cut = ordered[best], (ordered[best] + ordered[best + 1]) / 2
    if isinstance(side, list):
        return _Split(gains[best], values <= last, (side[: last + 1], side[last + 1 :]))
    return _Split(gains[best], values <= last, ((side[0], cut), (cut, side[1])))


def _spread(losses: Array) -> float:
    return float(((losses - losses.mean()) ** 2).sum())
