"""One run of two Q-learners, whose state is the last round as it was seen.

    Q[s, a] += rate * (payoff + discount * max Q[s'] - Q[s, a])

Each state keeps its best value, and a bound on all its others. So a round hardly ever searches the actions.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit, uint64

from econflow.games.duel.settings import DuelSettings
from econflow.games.game import Game

_NEVER = 1e-12  # a chance of exploring that 32 random bits cannot tell from 0


class Run(NamedTuple):
    policies: np.ndarray  # [player, state]: the action, in a state that is the first player's sight
    state: int  # the last
    rounds: int
    converged: bool


def learn_together(game: Game, settings: DuelSettings, number: int) -> Run:
    sides = game.own, game.other
    width = max(side.count for side in sides)
    values, noise = np.full((2, game.sights, width), -np.inf), np.ones((2, 2, width, width))
    for player, side in enumerate(sides):
        # Each starts with the value of its actions against a rival who plays at random.
        values[player, :, : side.count] = side.trembles @ side.payoffs.mean(axis=1) / (1 - game.discount)
        noise[player, :, : side.count, : side.count - 1] = np.cumsum([side.trembles, side.signals], 2)[
            ..., :-1
        ]
    return Run(
        *_run(
            values,
            np.stack([game.payoffs.ravel(), game.other.payoffs.T.ravel()]),
            (np.uint64(game.own.count), np.uint64(game.other.count)),
            noise if any(side.tremble or side.errors for side in sides) else None,
            settings.learning_rate,
            game.discount,
            math.exp(-settings.decay),
            settings.stable_rounds,
            settings.max_rounds,
            np.random.SeedSequence([settings.seed, number]).generate_state(1, np.uint64)[0],
        )
    )


@njit(inline="always")
def _bits(seed: Any, draw: int) -> Any:
    """SplitMix64, of Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators"."""
    bits = seed + uint64(draw) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))


@njit(inline="always")
def _halves(bits: Any) -> tuple[Any, Any]:
    return bits >> uint64(32), bits & uint64(0xFFFFFFFF)


@njit(inline="always")
def _one_of(count: Any, half: Any) -> Any:
    return (half * count) >> uint64(32)


@njit(cache=True)
def _blurred(action: int, noise: np.ndarray, bits: Any) -> tuple[Any, Any]:
    """What is played and what is seen, from the cumulative tables of trembles and of signals."""
    first, second = _halves(bits)
    played = uint64(np.searchsorted(noise[0, action], first / 2**32, side="right"))
    return played, uint64(np.searchsorted(noise[1, played], second / 2**32, side="right"))


@njit(cache=True)
def _run(
    values: np.ndarray,
    payoffs: np.ndarray,
    counts: tuple[Any, Any],
    noise: np.ndarray | None,
    rate: float,
    discount: float,
    fading: float,
    stable_rounds: int,
    max_rounds: int,
    seed: int,
) -> tuple[np.ndarray, int, int, bool]:
    policies = np.zeros(values.shape[:2], np.uint8)
    best, rest = np.empty(values.shape[:2]), np.empty(values.shape[:2])

    def search(player: int, state: int) -> None:
        top, second, choice = -np.inf, -np.inf, 0
        for action in range(values.shape[2]):
            value = values[player, state, action]
            second = max(second, min(top, value))
            choice = action if value > top else choice
            top = max(top, value)
        policies[player, state], best[player, state], rest[player, state] = choice, top, second

    def choose(player: int, state: int, exploring: float, bits: int) -> int:
        luck, pick = _halves(bits)
        at_random, greedy = _one_of(counts[player], pick), uint64(policies[player, state])
        return at_random if luck + 1.0 <= exploring * 2.0**32 else greedy

    def update(player: int, state: int, action: int, played: int, following: int) -> bool:
        """Whether the policy changes."""
        old, greedy = values[player, state, action], policies[player, state]
        new = old + rate * (payoffs[player, played] + discount * best[player, following] - old)
        values[player, state, action] = new
        top, others = best[player, state], rest[player, state]
        top, others = (new, others) if action == greedy else (top, max(others, new))
        best[player, state], rest[player, state] = top, others
        if top <= others:
            search(player, state)
        return policies[player, state] != greedy

    for each in range(values.shape[1]):
        search(0, each)
        search(1, each)
    state, exploring = _one_of(counts[0] * counts[1], _halves(_bits(seed, 0))[0]), 1.0
    rounds, last_change = 0, 0
    while rounds < max_rounds and rounds - last_change < stable_rounds:
        first = choose(0, state, exploring, _bits(seed, 4 * rounds + 1))
        second = choose(1, state, exploring, _bits(seed, 4 * rounds + 2))
        played = following = first * counts[1] + second
        if noise is not None:
            own, own_seen = _blurred(first, noise[0], _bits(seed, 4 * rounds + 3))
            other, other_seen = _blurred(second, noise[1], _bits(seed, 4 * rounds + 4))
            played, following = own * counts[1] + other, own_seen * counts[1] + other_seen
        rounds += 1
        if update(0, state, first, played, following) | update(1, state, second, played, following):
            last_change = rounds
        state, exploring = following, max(exploring * fading, _NEVER)
    return policies, state, rounds, rounds - last_change >= stable_rounds
