"""Hyperpar-Tree (Collin and Kies 2020, section 5) as a sampler for any Optuna study."""

import math
import zlib
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.samplers import BaseSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from econflow.deposits.tuning.leaves import Array, Box, Side, TreeRules, leaves

Distributions = dict[str, BaseDistribution]


class HyperparTreeSampler(BaseSampler):
    """Draw `start_trials` at random. Then, for each cycle of `cycle_trials`, fit a regression tree to the
    results so far, and draw from its `best_leaves`. After each cycle the `removed` worst are forgotten.

    The other arguments shape the tree, and all defaults are the thesis's. A trial's values depend only on
    the seed, its number and the trials of earlier cycles. So a resumed study goes on as if it had never
    stopped, and the trials of a cycle may run in parallel. Failed and pruned trials count as the worst.
    A parameter that only some trials have is drawn at random.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        start_trials: int = 100,
        cycle_trials: int = 20,
        best_leaves: int = 3,
        removed: int = 15,
        leaf_size: int = 5,
        split_size: int = 10,
        complexity: float = 0.01,
        depth: int = 10,
    ) -> None:
        if min(start_trials, cycle_trials, best_leaves, leaf_size) < 1 or min(removed, complexity) < 0:
            raise ValueError(
                "start_trials, cycle_trials, best_leaves and leaf_size must be at least 1, "
                "and removed and complexity at least 0."
            )
        self._entropy: Any = np.random.SeedSequence(seed).entropy
        self._start, self._cycle, self._best, self._removed = start_trials, cycle_trials, best_leaves, removed
        self._rules = TreeRules(leaf_size, split_size, complexity, depth)
        self._last_tree: tuple[object, list[Box]] = None, []

    def cycle_start(self, number: int) -> int:
        """The first trial of the cycle that this trial is in. The random start is cycle 0."""
        return 0 if number < self._start else number - (number - self._start) % self._cycle

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Distributions:
        if len(study.directions) > 1:
            raise ValueError("Hyperpar-Tree takes one objective. Combine yours, or use another sampler.")
        complete = [each for each in self._earlier(study, trial) if each.state == TrialState.COMPLETE]
        shared = dict(sorted(complete[0].distributions.items())) if complete else {}
        return {
            name: distribution
            for name, distribution in shared.items()
            if not distribution.single()
            and all(each.distributions.get(name) == distribution for each in complete)
        }

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Distributions
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        boxes = self._leaves(study, trial, search_space)[: self._best]
        random = np.random.default_rng([self._entropy, trial.number])
        box = boxes[random.integers(len(boxes))]
        return {
            name: _draw(distribution, side, random)
            for (name, distribution), side in zip(search_space.items(), box, strict=True)
        }

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        random = np.random.default_rng([self._entropy, trial.number, zlib.crc32(param_name.encode())])
        return _draw(param_distribution, _whole(param_distribution), random)

    def _earlier(self, study: Study, trial: FrozenTrial) -> list[FrozenTrial]:
        start = self.cycle_start(trial.number)
        return [each for each in study.get_trials(deepcopy=False)[:start] if each.state.is_finished()]

    def _leaves(self, study: Study, trial: FrozenTrial, space: Distributions) -> list[Box]:
        sign = 1 if study.direction == StudyDirection.MINIMIZE else -1
        trials = [each for each in self._earlier(study, trial) if space.items() <= each.distributions.items()]
        # All trials of a cycle share a tree, unless earlier ones finish in the meantime.
        key = (study.study_name, sign, space, [(each.number, each.values, each.params) for each in trials])
        if (last := self._last_tree)[0] == key:
            return last[1]
        losses = sign * np.array(
            [each.value if each.state == TrialState.COMPLETE else np.nan for each in trials], dtype=float
        )
        kept = self._kept(np.array([each.number for each in trials]), losses, trial.number)
        points = np.array([[_place(space[name], each.params[name]) for name in space] for each in trials])
        whole = [_whole(distribution) for distribution in space.values()]
        boxes = leaves(points[kept], _finite(losses[kept]), whole, self._rules)
        self._last_tree = key, boxes
        return boxes

    def _kept(self, numbers: Array, losses: Array, number: int) -> Array:
        """Failed trials stay, or the tree would forget where they lie. So do enough others for a split."""
        kept = np.ones(len(losses), dtype=bool)
        for end in range(self._start + self._cycle, self.cycle_start(number) + 1, self._cycle):
            present = np.flatnonzero(kept & (numbers < end) & np.isfinite(losses))
            stay = max(len(present) - self._removed, 2 * self._rules.split_size)
            kept[present[np.argsort(losses[present], kind="stable")[stay:]]] = False
        return kept


def _finite(losses: Array) -> Array:
    """On a scale from 0 for the best to 1 for the worst, which a failure equals."""
    finite = losses[np.isfinite(losses)]
    best, span = (finite.min(), np.ptp(finite) or 1) if len(finite) else (0, 1)
    return np.nan_to_num((losses - best) / span, nan=1, posinf=1, neginf=0)


def _place(distribution: Any, value: Any) -> float:
    """Where a value lies on the axis that the tree splits."""
    if isinstance(distribution, CategoricalDistribution):
        return distribution.to_internal_repr(value)
    value = min(max(value, distribution.low), distribution.high)  # an enqueued trial may lie outside
    return math.log(value) if distribution.log else value


def _whole(distribution: Any) -> Side:
    if isinstance(distribution, CategoricalDistribution):
        return list(range(len(distribution.choices)))
    margin = (distribution.step or 0) / 2  # so that the outer values are as likely as the inner
    low, high = distribution.low - margin, distribution.high + margin
    return (math.log(low), math.log(high)) if distribution.log else (low, high)


def _draw(distribution: Any, side: Side, random: np.random.Generator) -> Any:
    if isinstance(side, list):
        return distribution.choices[side[random.integers(len(side))]]
    value = math.exp(random.uniform(*side)) if distribution.log else random.uniform(*side)
    if distribution.step:
        value = distribution.low + round((value - distribution.low) / distribution.step) * distribution.step
    value = min(max(value, distribution.low), distribution.high)
    return int(value) if isinstance(distribution, IntDistribution) else float(value)
