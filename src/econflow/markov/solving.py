"""Solve a game of two learners by the chosen method."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from pydantic import Field, model_validator

from econflow.markov import histories
from econflow.markov.cold_start import ColdStart, cold_start
from econflow.markov.counts import Counts
from econflow.markov.learners import OUTCOMES, Array, Learners
from econflow.markov.limit import infinite_order
from econflow.markov.processes import Process
from econflow.markov.stationary import RAREST, Regime, Unsettled, exact_long_run
from econflow.settings import Settings


class Method(Settings):
    """At most one of `order`, `shift` and `counts`. With none, the limit of infinite order."""

    order: int | None = Field(None, ge=1)
    shift: int | None = Field(None, ge=1)
    counts: int | None = Field(None, ge=1)
    base_order: int = Field(1, ge=1)  # of the m-shift estimate
    tolerance: float = Field(1e-8, gt=0)  # the error that the limit of infinite order aims for

    @model_validator(mode="after")
    def _one_method(self) -> Self:
        if sum(size is not None for size in (self.order, self.shift, self.counts)) > 1:
            raise ValueError(
                "Choose one of --order, --shift and --counts. --base-order sets the order under --shift."
            )
        if self.base_order != 1 and self.shift is None:
            raise ValueError("--base-order belongs to --shift. For the exact chain, use --order.")
        return self

    @property
    def description(self) -> str:
        if self.shift:
            return f"{self.shift}-shift estimate on order {self.base_order}"
        if self.order:
            return f"exact chain of order {self.order}"
        return f"counts chain over {self.counts} rounds" if self.counts else "limit of infinite order"


@dataclass(frozen=True)
class Solution:
    method: Method
    states: int
    shares: Array  # the stationary law of CC, CD, DC and DD
    regimes: tuple[Regime, ...]
    # From a number of rounds. None for the m-shift estimate, which is no process in time.
    cold_start: Callable[[int], ColdStart] | None
    error: float | None = None  # estimated, for the limit of infinite order
    resolved: tuple[bool, ...] = ()  # for each regime; where false, its stay is a lower estimate

    def as_dict(self, rounds: int) -> dict[str, Any]:
        """The results, with a cold start over this many rounds."""
        start = self.cold_start and self.cold_start(rounds)
        regimes = [
            {
                **named(regime.shares),
                "weight": regime.weight,
                "rounds_to_switch": min(regime.stay, 1 / RAREST),
                "at_least": not known or math.isinf(regime.stay),
            }
            for regime, known in zip(self.regimes, self.resolved, strict=True)
        ]
        return {
            **named(self.shares),
            "method": self.method.description,
            "states": self.states,
            "error": self.error,
            "cold_start": start and {"rounds": rounds, **named(start.mean), "last_round": named(start.last)},
            "regimes": regimes,
        }


def named(shares: Array) -> dict[str, float]:
    return dict(zip(OUTCOMES, shares.clip(0, 1).tolist(), strict=True))


def solve(learners: Learners, method: Method | None = None) -> Solution:
    """The long run of play, by default in the limit of infinite order."""
    try:
        return _solve(learners, method or Method())
    except Unsettled as error:
        raise Unsettled(
            f"The stationary law is out of reach. {error} "
            "Use `econflow markov simulate` for play from a cold start, or lower the memory or sensitivity."
        ) from None


def _solve(learners: Learners, method: Method) -> Solution:
    process = Process.from_learners(learners)
    play: Callable[[int], ColdStart] | None = None
    error, resolved = None, None
    if method.shift:
        result = histories.shift_estimate(process, method.shift, method.base_order)
    elif method.order:
        chain = histories.history_chain(process, method.order)
        result = exact_long_run(chain)
        play = partial(cold_start, chain, *histories.opening(process, method.order), limit=result)
    elif method.counts:
        counts = Counts(learners, method.counts)
        result = counts.long_run()
        play = partial(counts.cold_start, limit=result)
    else:
        limit = infinite_order(learners, method.tolerance)
        result, error, resolved = limit.long_run, limit.error, limit.resolved
        play = partial(cold_start, limit.chain, [], limit.start, limit=result)
    resolved = resolved or (True,) * len(result.regimes)
    return Solution(method, len(result.law), result.shares.clip(0, 1), result.regimes, play, error, resolved)
