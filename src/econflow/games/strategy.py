"""The shape of a strategy, and the checks that tell users how to mend theirs."""

import random
import reprlib
from collections.abc import Hashable, Mapping
from functools import cache
from itertools import product
from numbers import Real
from typing import Any, Protocol

import numpy as np

from econflow.errors import InputError
from econflow.games.game import Game
from econflow.games.side import Side
from econflow.own_code import failure

_TRIAL_STEPS = 3000
IMPOSSIBLE = 1e-14  # a chance that is only a rounding error

Chances = tuple[float, ...]  # of each action but the first


class WrongSeatError(InputError):
    """A strategy plays actions that its player does not have."""


class Strategy(Protocol):
    """A strategy keeps all that it remembers in a hashable state.

    It may also offer `coarse(state)`, a hashable key under which similar states are merged when
    there are too many to list.
    """

    @property
    def start(self) -> Any: ...

    def act(self, state: Any) -> str | Mapping[str, float]:
        """An action, or the probabilities of the actions."""

    def update(self, state: Any, own: str, other: str) -> Any:
        """The next state, given both actions as they were publicly seen."""


class Rules:
    """A strategy in numbers, with each of its faults turned into a plain message."""

    def __init__(self, name: str, strategy: Strategy, game: Game) -> None:
        """`game` is told from the strategy's own side."""
        self.name, self.strategy, self.game = name, strategy, game
        self._sights = list(product(game.actions, game.other.actions))
        self._pure = dict(zip(game.actions, map(tuple, np.eye(game.own.count)[:, 1:].tolist()), strict=True))
        for part in ("start", "act", "update"):
            if not hasattr(strategy, part):
                raise InputError(
                    f"{name} has no `{part}`. A strategy needs a first state `start`, and the methods "
                    "`act(self, state)` and `update(self, state, own, other)`."
                )
        self.start = self._hashable(strategy.start, "`start` is")
        self.has_hint = hasattr(strategy, "coarse")

    def chances(self, state: Hashable) -> Chances:
        try:
            action = self.strategy.act(state)
        except Exception as error:
            raise failure(f"{self.name}: act({reprlib.repr(state)})", error) from None
        if isinstance(action, str) and action in self._pure:
            return self._pure[action]
        # Actions with numbers for names may be given as numbers.
        mixed = action.items() if isinstance(action, Mapping) else [(action, 1)]
        given: dict[str, Any] = {str(name): chance for name, chance in mixed}
        if not given.keys() <= self._pure.keys():
            first, second, *_ = names = [f'"{name}"' for name in self._pure]
            remedy = f"Return {', '.join(names)} or probabilities such as {{{first}: 0.85, {second}: 0.15}}."
            raise WrongSeatError(self._returned(state, action, remedy))
        if not all(isinstance(chance, Real) and 0 <= float(chance) <= 1 for chance in given.values()):
            raise InputError(self._returned(state, action, "Make each probability a number from 0 to 1."))
        if abs((total := sum(given.values())) - 1) > 1e-9:
            raise InputError(self._returned(state, action, f"These sum to {total:.10g}; make them sum to 1."))
        return tuple([float(given.get(name, 0)) for name in self.game.actions[1:]])

    def after(self, state: Hashable, seen: int) -> Hashable:
        """The state after a round that showed this sight."""
        own, other = self._sights[seen]
        try:
            following = self.strategy.update(state, own, other)
        except Exception as error:
            raise failure(f"{self.name}: update({reprlib.repr(state)}, '{own}', '{other}')", error) from None
        if following is None and self.start is not None:
            raise InputError(f"{self.name}: update() returned None. Make it return the next state.")
        return self._hashable(following, "update() returned")

    def coarse(self, state: Hashable) -> Hashable:
        try:
            key = self.strategy.coarse(state)  # type: ignore[attr-defined]
        except Exception as error:
            raise failure(f"{self.name}: coarse({reprlib.repr(state)})", error) from None
        return self._hashable(key, "coarse() returned")

    def check_purity(self) -> None:
        """Play trial games and ask old questions again: the answers must never change."""
        chance, game = random.Random(0), self.game
        acts: dict[Hashable, Chances] = {}
        moves: dict[tuple[Hashable, int], Hashable] = {}
        asked: list[tuple[Hashable, int]] = []

        def ask_act(state: Hashable) -> Chances:
            chances = self.chances(state)
            if acts.setdefault(state, chances) != chances:
                raise self._impure(f"act({reprlib.repr(state)})")
            return chances

        @cache
        def odds(side: Side, chances: Chances) -> list[float]:
            shown = side.shown(np.array(chances)[:, None])[:, 0]
            return np.where(shown > IMPOSSIBLE, shown, 0).cumsum().tolist()

        def seen_as(side: Side, chances: Chances) -> int:
            return chance.choices(range(side.count), cum_weights=odds(side, chances))[0]

        def ask_update(state: Hashable, seen: int) -> Hashable:
            following = self.after(state, seen)
            if moves.setdefault((state, seen), following) != following:
                raise self._impure(f"update({reprlib.repr(state)}, ...)")
            return following

        for step in range(_TRIAL_STEPS):
            if step % min(game.horizon, 100) == 0:
                weights = [chance.expovariate(1) for _ in game.other.actions]
                state, rival = self.start, tuple(weight / sum(weights) for weight in weights[1:])
            seen = game.other.count * seen_as(game.own, ask_act(state)) + seen_as(game.other, rival)
            asked.append((state, seen))
            state = ask_update(state, seen)
            earlier, seen = chance.choice(asked)
            ask_act(earlier)
            ask_update(earlier, seen)

    def _hashable(self, state: Any, origin: str) -> Hashable:
        try:
            hash(state)
        except TypeError:
            raise InputError(
                f"{self.name}: {origin} {reprlib.repr(state)}, which is not hashable. "
                "Use numbers, strings, tuples or frozen dataclasses, in place of lists, sets and dicts."
            ) from None
        return state

    def _returned(self, state: Hashable, action: Any, remedy: str) -> str:
        return f"{self.name}: act({reprlib.repr(state)}) returned {reprlib.repr(action)}. {remedy}"

    def _impure(self, call: str) -> InputError:
        return InputError(
            f"{self.name}: {call} gave two different results, so the strategy has hidden randomness or "
            "mutation. Draw no random numbers: let act() return probabilities such as "
            '{"C": 0.9, "D": 0.1}. Change neither `self` nor the state: let update() return a new '
            "state that holds all memory and compares by value, such as a tuple."
        )
