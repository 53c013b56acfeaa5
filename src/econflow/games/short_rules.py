"""A few rules over public facts, which a person can follow and which play."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Tally(NamedTuple):
    """What is public before a round, for each of a batch of games."""

    turn: np.ndarray
    mine: np.ndarray  # seen defections
    theirs: np.ndarray
    my_ds: np.ndarray  # current runs
    my_cs: np.ndarray
    their_ds: np.ndarray

    @classmethod
    def first(cls, games: int) -> "Tally":
        return cls(*np.zeros((len(cls._fields), games), np.int32))

    def after(self, seen: np.ndarray) -> "Tally":
        own, other = seen >> 1, seen & 1
        runs = (self.my_ds + 1) * own, (self.my_cs + 1) * (1 - own), (self.their_ds + 1) * other
        return Tally(self.turn + 1, self.mine + own, self.theirs + other, *runs)


FACTS: dict[str, Callable[[Tally], np.ndarray]] = {
    "my current run of seen Ds": lambda tally: tally.my_ds,
    "my current run of seen Cs": lambda tally: tally.my_cs,
    "their current run of seen Ds": lambda tally: tally.their_ds,
    "my count of seen Ds": lambda tally: tally.mine,
    "the lead of my seen Cs over my seen Ds": lambda tally: tally.turn - 2 * tally.mine,
    "the lead of my seen Ds over theirs": lambda tally: tally.mine - tally.theirs,
    "my percentage of seen Ds": lambda tally: 100 * tally.mine // np.maximum(tally.turn, 1),
    "their percentage of seen Ds": lambda tally: 100 * tally.theirs // np.maximum(tally.turn, 1),
    "the round": lambda tally: tally.turn + 1,
}


class Condition(NamedTuple):
    fact: str
    at_least: bool  # or else at most
    limit: int

    def holds(self, tally: Tally) -> np.ndarray:
        value = FACTS[self.fact](tally)
        return value >= self.limit if self.at_least else value <= self.limit


Rule = frozenset[Condition]


@dataclass(frozen=True)
class ShortRules:
    """Defects if all conditions of any rule hold."""

    rules: frozenset[Rule]

    @property
    def ordered(self) -> list[list[Condition]]:
        return sorted(map(sorted, self.rules))

    def start(self, games: int, rng: np.random.Generator) -> Tally:
        return Tally.first(games)

    def act(self, memory: Tally, turn: int) -> np.ndarray:
        defect = np.zeros(len(memory.turn), bool)
        for rule in self.rules:
            defect |= np.all([condition.holds(memory) for condition in rule], axis=0)
        return defect.astype(np.float32)

    def update(self, memory: Tally, seen: np.ndarray, played: np.ndarray) -> Tally:
        return memory.after(seen)

    def lines(self) -> list[str]:
        if not self.rules or not all(self.rules):
            return ["Defect." if self.rules else "Cooperate."]
        return [*(f"Defect if {_in_words(rule)}." for rule in self.ordered), "Otherwise cooperate."]


def _in_words(rule: list[Condition]) -> str:
    parts = []
    for fact in dict.fromkeys(condition.fact for condition in rule):
        low = max((limit for name, at_least, limit in rule if name == fact and at_least), default=None)
        high = min((limit for name, at_least, limit in rule if name == fact and not at_least), default=None)
        if low == high or (high == 0 and "lead" not in fact):
            parts.append(f"{fact} is {high}")
        elif low is None or high is None:
            parts.append(f"{fact} is at most {high}" if low is None else f"{fact} is at least {low}")
        else:
            parts.append(f"{fact} is from {low} to {high}")
    return " and ".join(parts)
