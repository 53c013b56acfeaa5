"""The paper's reduced chain for memory 1, whose state is how often each outcome is in the window.

Counts do not say which round is the oldest, so the chain forgets one drawn at random. That only
approximates the sliding window of the exact chain.
"""

import itertools
import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse

from econflow.errors import InputError
from econflow.markov.chain import Chain, leaping, sparse_chain
from econflow.markov.cold_start import MAX_SQUARED, TAIL_ERROR, ColdStart, cold_start
from econflow.markov.learners import Array, Learners, outcome_chances
from econflow.markov.stationary import LongRun, exact_long_run

MAX_WINDOW = {1: 2000, 2: 2000, 3: 1500, 4: 100}  # by the number of letters
LEAP_FROM = 30
LONG_LEAPS_FROM = 400
NEGLIGIBLE = 1e-22


class Counts:
    """The chain of `window` rounds. A state is the counts of all letters but the last, which follows."""

    def __init__(self, learners: Learners, window: int) -> None:
        if learners.memory != (1, 1):
            raise InputError("--counts needs memory 1 for both players. Leave it out, or use --order.")
        self.increments, self.spelling = learners.letters()
        letters = self.spelling.shape[1]
        if window > MAX_WINDOW[letters]:
            raise InputError(
                f"For these payoffs --counts goes up to {MAX_WINDOW[letters]:,}. "
                f"Use `econflow markov simulate --order {window}`."
            )
        self.window = window
        shape = (window + 1,) * (letters - 1)
        cells = np.indices(shape).reshape(letters - 1, math.prod(shape))
        self.cells = np.flatnonzero(cells.sum(axis=0) <= window)
        self.counts = cells[:, self.cells]
        self.state_of_cell = np.zeros(math.prod(shape), dtype=np.int32)
        self.state_of_cell[self.cells] = np.arange(len(self.cells))
        self.strides = np.append((window + 1) ** np.arange(letters - 1)[::-1], 0)

        counts = self._all_counts(self.counts, window)
        chances = outcome_chances(*self.increments @ counts)
        self.matrix = self._moves(counts, chances @ self.spelling)
        self.chain = sparse_chain(self.matrix, chances, span=window)

    @cached_property
    def quick(self) -> Chain:
        """A chain with the same long run. Factorising is quick on a plane of states, but not in space."""
        if self.window < LEAP_FROM or len(self.strides) > 3:
            return self.chain
        return leaping(self.chain, self.matrix, self.window * (0.25 if self.window < LONG_LEAPS_FROM else 2))

    def long_run(self) -> LongRun:
        return exact_long_run(self.quick)

    def cold_start(self, rounds: int, limit: LongRun | None = None) -> ColdStart:
        """Follow play on the states that it visits, or on all of them if any mass leaks out of those."""
        opening, start = self.opening()
        if self.quick is not self.chain and rounds > self.window:
            law, visited = start, start > NEGLIGIBLE
            for _ in range(self.quick.steps(10)):
                law = self.quick.forward(law)
                visited |= law > NEGLIGIBLE
            kept = np.flatnonzero(visited)
            # Squaring would hide a leak, as it rescales each row.
            if len(kept) > MAX_SQUARED:
                part = sparse_chain(self.matrix[kept][:, kept], self.chain.chances[kept], self.window)
                result = cold_start(
                    part, opening, start[kept], rounds, limit and replace(limit, law=limit.law[kept])
                )
                if result.last.sum() > 1 - TAIL_ERROR:
                    return result
        return cold_start(self.chain, opening, start, rounds, limit)

    def opening(self) -> tuple[list[Array], Array]:
        """The chances of each round while the window fills, and the law of the full window."""
        law: Array = np.zeros(len(self.cells))
        rounds = []
        law[0] = 1
        for played in range(self.window):
            live = np.flatnonzero(law > NEGLIGIBLE)
            chances = outcome_chances(*self.increments @ self._all_counts(self.counts[:, live], played))
            rounds.append(law[live] @ chances)
            targets = self.state_of_cell[self.cells[live, None] + self.strides]
            law = np.bincount(targets.ravel(), (law[live, None] * chances @ self.spelling).ravel(), len(law))
        return rounds, law

    @staticmethod
    def _all_counts(counts: Array, total: int) -> Array:
        return np.vstack([counts, total - counts.sum(axis=0)])

    def _moves(self, counts: Array, letter_chances: Array) -> sparse.csr_array:
        sources, targets, chances = [], [], []
        for dropped, added in itertools.product(range(len(counts)), repeat=2):
            states = np.flatnonzero(counts[dropped]).astype(np.int32)
            sources.append(states)
            targets.append(
                self.state_of_cell[self.cells[states] + self.strides[added] - self.strides[dropped]]
            )
            chances.append(counts[dropped, states] / self.window * letter_chances[states, added])
        places = np.concatenate(sources), np.concatenate(targets)
        return sparse.csr_array((np.concatenate(chances), places), shape=(len(self.cells),) * 2)
