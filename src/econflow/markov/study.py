"""The study's settings."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from econflow.markov.counts import MAX_WINDOW
from econflow.markov.histories import longest_history
from econflow.markov.learners import Array, Learners
from econflow.markov.processes import Process
from econflow.settings import Settings

Points = Annotated[int, Field(ge=2, le=200)]


class Map(Settings):
    """Each axis as lowest value, highest value and number of points. Both players take each value."""

    memory: tuple[float, float, Points] = (0.7, 0.98, 15)
    sensitivity: tuple[float, float, Points] = (0.1, 1, 10)

    @model_validator(mode="after")
    def _axes_rise(self) -> Self:
        if not (0 <= self.memory[0] < self.memory[1] < 1 and 0 <= self.sensitivity[0] < self.sensitivity[1]):
            raise ValueError("Each axis must rise from 0 or more, and memory must stay below 1.")
        return self

    def axes(self) -> tuple[Array, Array]:
        return np.linspace(*self.memory).round(12), np.linspace(*self.sensitivity).round(12)


class Study(Settings):
    learners: Learners = Field(default_factory=lambda: Learners(memory=(0.93, 0.93)))
    rounds: int = Field(10_000, ge=1, le=10**6)  # of a cold start
    # Left out, these two are the paper's 12 and 1,000, or 9 and 50 where no two outcomes can be merged.
    longest_order: int | None = Field(None, ge=1)  # the largest k and m in Figures 1 and 2
    long_window: int | None = Field(None, ge=1)  # the order that stands for a very long memory
    map: Map = Field(default_factory=Map)

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if max(self.learners.memory) == 1:
            raise ValueError("Give the learners a memory below 1. The figures cover memory 1 anyway.")
        process = Process.from_learners(self.learners)
        limits = {"longest_order": longest_history(process), "long_window": MAX_WINDOW[process.letters]}
        for name, limit in limits.items():
            if (getattr(self, name) or 0) > limit:
                raise ValueError(f"For these payoffs {name} goes up to {limit:,}. Lower it, or leave it out.")
        return self

    @property
    def orders(self) -> range:
        return range(1, 1 + (self.longest_order or (12 if self._merges else 9)))

    @property
    def window(self) -> int:
        return self.long_window or (1000 if self._merges else 50)

    @property
    def is_the_papers_game(self) -> bool:
        return np.array_equal(self.learners.increments, Learners(memory=(1, 1)).increments)

    @property
    def _merges(self) -> bool:
        return Process.from_learners(self.learners).letters < len(self.learners.payoffs)

    def players(self, **changes: Any) -> Learners:
        return Learners(**(dict(self.learners) | changes))
