"""Gradient boosting as the approximator. It cannot be updated, so each fit starts afresh."""

from typing import Any

import numpy as np
from numba import njit

from econflow.games.archives import Arrays
from econflow.games.learning.q.features import Features
from econflow.games.learning.q.settings import QSettings
from econflow.games.learning.q.trees import Tests, Trees, grow, predict

_BINS = 64  # enough to tell all rounds of the thesis's game apart
_DEEPEST = 1000  # far beyond what the settings allow
_KINDS = Trees(np.uint32, np.uint32, np.uint32, np.float32, np.uint32, np.float32)  # type: ignore[arg-type]


class Boosting:
    def __init__(self, settings: QSettings, inputs: int, runs: int) -> None:
        self.settings, self.columns = settings, inputs + 1  # the action is the last
        self.trees = [Trees(*(np.zeros(0, kind) for kind in _KINDS))] * runs
        self.levels = np.zeros(runs, np.float32)  # to which the trees add

    def values(self, features: Features, hidden: Any = None) -> tuple[np.ndarray, Any]:
        runs, pieces, steps, _ = features.marks.shape
        values = np.repeat(self.levels, pieces * steps * 2).reshape(runs, -1, 2)
        for run, trees in enumerate(self.trees):
            predict(trees, _rows(features.marks[run]), _rows(features.counts[run]), values[run])
        return values.reshape(runs, pieces, steps, 2), None

    def fit(
        self, features: Features, actions: np.ndarray, targets: np.ndarray, rng: np.random.Generator
    ) -> None:
        settings = self.settings
        for run, (marks, counts, taken, aims) in enumerate(zip(*features, actions, targets, strict=True)):
            tests = _tests(marks, np.column_stack([_rows(counts), taken.ravel()]).T.copy())
            self.levels[run] = aims.mean()
            sampled = rng.random((settings.trees, aims.size), np.float32) < settings.row_share
            allowed = rng.random((settings.trees, self.columns)) < settings.column_share
            self.trees[run] = grow(
                tests,
                (aims.ravel() - self.levels[run]).astype(np.float32),
                sampled.astype(np.float32),
                allowed.take(tests.column, axis=1).astype(np.float32),
                settings.depth,
                settings.shrinkage,
                settings.min_gain,
            )

    def state(self, run: int) -> Arrays:
        return {**self.trees[run]._asdict(), "level": np.array(self.levels[run])}

    def restore(self, run: int, state: Arrays) -> None:
        trees = Trees(*(state[name].astype(kind).ravel() for name, kind in _KINDS._asdict().items()))
        # The compiled code checks no index.
        nodes = len(trees.value)
        if not (
            len(trees.column) == len(trees.threshold) == len(trees.child) == nodes
            and len(trees.roots) == len(trees.depths)
            and (trees.roots < nodes).all()
            and (trees.depths <= _DEEPEST).all()
            and (trees.column < self.columns).all()
            and (trees.child.astype(int) + (trees.threshold < np.inf) < nodes).all()
        ):
            raise ValueError("The trees are damaged.")
        self.trees[run], self.levels[run] = trees, state["level"]


def _rows(pieces: np.ndarray) -> np.ndarray:
    count, steps, width = pieces.shape
    return np.ascontiguousarray(pieces.reshape(count * steps, width))


def _tests(marks: np.ndarray, counts: np.ndarray) -> Tests:
    """From marks[piece, step, mark] and counts[column, row]."""
    width = marks.shape[2]
    levels = [0, 1] if marks.max() > 0 else [0]
    flags = _rows(np.concatenate([marks >= level for level in levels], axis=2)).view(np.uint8)
    edges = [_edges(column) for column in np.sort(counts)]
    sizes = [len(own) for own in edges]
    columns = np.r_[np.tile(np.arange(width), len(levels)), np.repeat(width + np.arange(len(edges)), sizes)]
    thresholds = np.concatenate([np.repeat(levels, width), *edges], dtype=np.float32)
    starts = flags.shape[1] + np.cumsum([0, *sizes])
    return Tests(flags, _binned(counts, thresholds, starts), starts, columns, thresholds)


def _edges(ordered: np.ndarray) -> np.ndarray:
    """Each distinct value, or quantiles if there are too many."""
    distinct = ordered[np.r_[True, ordered[1:] > ordered[:-1]]]
    return distinct if len(distinct) <= _BINS else np.unique(ordered[:: -(-len(ordered) // _BINS)])


@njit(cache=True)
def _binned(counts: np.ndarray, thresholds: np.ndarray, starts: np.ndarray) -> np.ndarray:
    # Comparing with every threshold beats a search, since the processor does eight at once.
    passed = np.empty(counts.shape[::-1], np.uint8)
    for column in range(len(counts)):
        values, reached = counts[column], np.zeros(counts.shape[1], np.int32)
        for test in range(starts[column] + 1, starts[column + 1]):
            threshold = thresholds[test]
            for row in range(len(values)):
                reached[row] += values[row] >= threshold
        passed[:, column] = reached
    return passed
