"""Boosted regression trees, by the rules of Chen and Guestrin, "XGBoost: A Scalable Tree Boosting System".

A leaf whose n residuals add up to G predicts G / (n + 1), and a split gains the rise in G**2 / (n + 1).
A learner refits after every block, on a few thousand rows of hundreds of yes-or-no features. Adding up
whole rows of those at once makes a run several times as quick as with the library.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

_LANES = 16  # rows that go down a tree side by side, so that none waits for its next node


class Trees(NamedTuple):
    """A row goes from a node to `child`, or to the node after that if row[column] >= threshold.

    A leaf is its own child, and has an infinite threshold.
    """

    roots: np.ndarray
    depths: np.ndarray  # of each tree
    column: np.ndarray
    threshold: np.ndarray
    child: np.ndarray
    value: np.ndarray


class Tests(NamedTuple):
    """The splits that may be made: first one for each flag, and then those of each binned column in turn."""

    flags: np.ndarray  # [row, flag], whether the row passes that test
    passed: (
        np.ndarray
    )  # [row, binned column], the last of the column's rising thresholds that the row reaches
    starts: np.ndarray  # where each binned column's tests start, and where the last one's end
    column: np.ndarray  # of each test
    threshold: np.ndarray


@njit(cache=True)
def predict(trees: Trees, marks: np.ndarray, counts: np.ndarray, values: np.ndarray) -> None:
    """Fill values[row, action]. A row's columns are its marks, its counts and the action."""
    roots, depths, column, threshold, child, value = trees
    first_count, action_column = marks.shape[1], marks.shape[1] + counts.shape[1]
    rows, nodes = np.zeros((_LANES, action_column + 1), np.float32), np.zeros(_LANES, np.uint32)
    for start in range(0, len(marks), _LANES):
        lanes = min(_LANES, len(marks) - start)
        for lane in range(lanes):
            row, own_marks = rows[lane], marks[start + lane]
            for place in range(first_count):
                row[place] = own_marks[place]
            for place in range(counts.shape[1]):
                row[first_count + place] = counts[start + lane, place]
        for action in range(2):
            rows[:, action_column] = action
            for tree in range(len(roots)):
                nodes[:] = roots[tree]
                for _ in range(depths[tree]):
                    for lane in range(lanes):
                        node = nodes[lane]
                        nodes[lane] = child[node] + (rows[lane, column[node]] >= threshold[node])
                for lane in range(lanes):
                    values[start + lane, action] += value[nodes[lane]]


@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def grow(
    tests: Tests,
    residuals: np.ndarray,
    sampled: np.ndarray,
    allowed: np.ndarray,
    max_depth: int,
    shrinkage: float,
    min_gain: float,
) -> Trees:
    """One tree for each of sampled[tree, row] and allowed[tree, test], which are 0 or 1."""
    count, size = sampled.shape
    room = count * min(2 ** (max_depth + 1), 2 * size)
    roots, depths = np.zeros(count, np.uint32), np.zeros(count, np.uint32)
    column, child = np.empty(room, np.uint32), np.empty(room, np.uint32)
    threshold, value = np.empty(room, np.float32), np.empty(room, np.float32)
    # Nodes wait on a stack. Each has its stretch of `order`, and the sums over its rows that pass each test.
    waiting = np.zeros((max_depth + 2, 4), np.int64)
    sums = np.zeros((max_depth + 2, 2, len(tests.column) + 1), np.float32)
    order, spare = np.empty(size, np.uint32), np.empty(size, np.uint32)
    gains, nodes = np.empty(len(tests.column), np.float32), 0
    for tree in range(count):
        weights = sampled[tree]
        order[:] = np.arange(size)
        roots[tree], waiting[0], top = nodes, (nodes, 0, size, 0), 0
        nodes += 1
        _add_up(tests, order, residuals, weights, sums[0])
        while top >= 0:
            node, start, end, depth = waiting[top]
            rows = order[start:end]
            test = _best_test(sums[top], allowed[tree], min_gain, gains) if depth < max_depth else -1
            if test < 0:
                column[node], threshold[node], child[node] = 0, np.inf, node
                value[node] = _settle(rows, residuals, weights, shrinkage)
                depths[tree], top = max(depths[tree], depth), top - 1
                continue
            column[node], threshold[node], child[node] = tests.column[test], tests.threshold[test], nodes
            value[node], middle = 0, start + _part(tests, test, rows, spare)
            failing, passing = (nodes, start, middle, depth + 1), (nodes + 1, middle, end, depth + 1)
            small, large = (failing, passing) if middle - start < end - middle else (passing, failing)
            waiting[top], waiting[top + 1] = large, small
            if depth + 1 < max_depth:
                _add_up(tests, order[small[1] : small[2]], residuals, weights, sums[top + 1])
                _subtract(sums[top].ravel(), sums[top + 1].ravel())
            nodes, top = nodes + 2, top + 1
    return Trees(roots, depths, column[:nodes], threshold[:nodes], child[:nodes], value[:nodes])


@njit(cache=True, fastmath={"reassoc", "contract"})
def _add_up(
    tests: Tests, rows: np.ndarray, residuals: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    """The residuals and the number of the sampled rows that pass each test, and last those of all."""
    flags, passed, starts = tests.flags, tests.passed, tests.starts
    sums[:] = 0
    total, number, last = sums[0], sums[1], len(rows) - 1
    # Four rows at a time save three of four trips to the sums.
    for at in range(0, len(rows), 4):
        a, b, c, d = rows[at], rows[min(at + 1, last)], rows[min(at + 2, last)], rows[min(at + 3, last)]
        wa, wb = weights[a], weights[b] * np.float32(at + 1 <= last)
        wc, wd = weights[c] * np.float32(at + 2 <= last), weights[d] * np.float32(at + 3 <= last)
        ra, rb, rc, rd = wa * residuals[a], wb * residuals[b], wc * residuals[c], wd * residuals[d]
        for flag in range(flags.shape[1]):
            xa, xb = np.float32(flags[a, flag]), np.float32(flags[b, flag])
            xc, xd = np.float32(flags[c, flag]), np.float32(flags[d, flag])
            total[flag] += ra * xa + rb * xb + rc * xc + rd * xd
            number[flag] += wa * xa + wb * xb + wc * xc + wd * xd
        total[-1] += ra + rb + rc + rd
        number[-1] += wa + wb + wc + wd
    for row in rows:
        weight, residual = weights[row], weights[row] * residuals[row]
        for binned in range(passed.shape[1]):
            place = np.uint64(starts[binned] + passed[row, binned])
            total[place] += residual
            number[place] += weight
    for binned in range(passed.shape[1]):
        running_total = running_number = np.float32(0)
        for test in range(starts[binned + 1] - 1, starts[binned] - 1, -1):
            running_total += total[test]
            running_number += number[test]
            total[test], number[test] = running_total, running_number


@njit(cache=True)
def _subtract(whole: np.ndarray, part: np.ndarray) -> None:
    for place in range(len(whole)):
        whole[place] -= part[place]


@njit(cache=True, error_model="numpy")
def _best_test(sums: np.ndarray, allowed: np.ndarray, min_gain: float, gains: np.ndarray) -> int:
    """-1 if no split gains enough."""
    total, number, one = sums[0], sums[1], np.float32(1)
    all_total, all_number = total[-1], number[-1]
    if all_number < 2:
        return -1
    for test in range(len(gains)):
        other_total, other_number = all_total - total[test], all_number - number[test]
        gain = total[test] ** 2 / (number[test] + one) + other_total**2 / (other_number + one)
        gains[test] = gain * allowed[test] * min(number[test], other_number, one)
    best, most = -1, all_total**2 / (all_number + one) + np.float32(min_gain)
    for test in range(len(gains)):
        if gains[test] > most:
            best, most = test, gains[test]
    return best


@njit(cache=True)
def _part(tests: Tests, test: int, rows: np.ndarray, spare: np.ndarray) -> int:
    """Move the rows that fail the test to the front, and count them."""
    binned = np.searchsorted(tests.starts, test, side="right") - 1
    codes = tests.flags[:, test] if binned < 0 else tests.passed[:, binned]
    needed = 1 if binned < 0 else test - tests.starts[binned]
    failing = passing = 0
    for row in rows:
        passes = codes[row] >= needed
        rows[failing], spare[passing] = row, row
        failing, passing = failing + 1 - passes, passing + passes
    for place in range(passing):
        rows[failing + place] = spare[place]
    return failing


@njit(cache=True)
def _settle(rows: np.ndarray, residuals: np.ndarray, weights: np.ndarray, shrinkage: float) -> float:
    """A leaf's value, which is taken off its rows' residuals."""
    total = number = 0.0
    for row in rows:
        total += weights[row] * residuals[row]
        number += weights[row]
    value = np.float32(shrinkage * total / (number + 1))
    for row in rows:
        residuals[row] -= value
    return float(value)
