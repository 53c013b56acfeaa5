"""From a name on the command line to something that plays."""

import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from econflow.errors import InputError, did_you_mean
from econflow.games.game import Game
from econflow.games.players import Player, Unlisted
from econflow.games.side import pure, trembled
from econflow.games.simulation import Games
from econflow.games.storage import load_policy
from econflow.games.strategies.registry import BUILT_IN, FAMILIES, GROUPS, built_in, is_built_in
from econflow.games.strategy import Rules, Strategy, WrongSeatError
from econflow.games.table import Listing, list_states
from econflow.own_code import failure, is_own, load_member

DEFAULT_STATES = 200_000
MAX_STATES = 10_000_000
MAX_MOVES = 4 * MAX_STATES  # states times sights
# A plan holds one byte for each state, round and action but the first.
MAX_PLAN_SIZE = 500_000_000


@dataclass(frozen=True)
class Opponent:
    name: str
    player: Player  # a Table if all states could be listed
    max_states: int = DEFAULT_STATES
    rules: Rules | None = None  # None for a saved policy or a black box
    listing: Listing | None = None
    load: Callable[[Game], "Opponent"] | None = None  # the same strategy as the opponent in another game
    is_mix: bool = False

    def in_game(self, game: Game) -> "Opponent":
        return self.load(game) if self.load else self

    def as_partner(self, game: Game) -> "Opponent | None":
        """The same strategy as the game's own player, unless it plays only the opponent's actions."""
        if game.is_symmetric:
            return self
        with suppress(WrongSeatError):
            return self.load(game.swapped()) if self.load else None
        return None


def expand_groups(names: Iterable[str]) -> list[str]:
    """Replace `classics`, `pool` and `answers` by their members, and keep each name once."""
    return list(dict.fromkeys(member for name in names for member in GROUPS.get(name, [name])))


def load_opponent(name: str, game: Game, max_states: int = DEFAULT_STATES) -> Opponent:
    """A built-in name, `file.py:Name`, `axelrod:Name`, or the path of a saved policy.

    It plays the other side of the game. For a player on the game's own side, give `game.swapped()`.
    """
    if not 1 <= max_states <= MAX_STATES:
        raise InputError(f"The budget of states must be from 1 to {MAX_STATES:,}, not {max_states:,}.")
    found = _by_name(name, game.swapped(), max_states)
    return replace(found, load=partial(load_opponent, name, max_states=max_states))


def _by_name(name: str, game: Game, max_states: int) -> Opponent:
    source, _, member = name.rpartition(":")
    if is_built_in(name):
        return listed(Rules(name, built_in(name, game), game), max_states)
    if source == "axelrod":
        from econflow.games.axelrod_players import BlackBox, axelrod_player

        found = axelrod_player(member, game)
        if isinstance(found, BlackBox):
            return Opponent(name, found, max_states)
        return listed(Rules(name, found, game), max_states)
    if is_own(name):
        return from_strategy(name, _from_file(name, game), game.swapped(), max_states)
    if name.endswith(".py"):
        raise InputError(f"Name the strategy within the file, as in {name}:MyStrategy.")
    if name in GROUPS:
        raise InputError(f"'{name}' is a group. Name one of its strategies: {', '.join(GROUPS[name])}.")
    if Path(name).is_file():
        return Opponent(name, load_policy(Path(name), game), max_states)
    if name.endswith(".npz"):
        raise InputError(f"There is no saved policy {name}. Check the path.")
    hint = did_you_mean(name.lower().partition(":")[0], [*BUILT_IN, *GROUPS, *(f"{f}:" for f in FAMILIES)])
    raise InputError(
        f"Unknown strategy '{name}'. {hint} You may also give file.py:Name, axelrod:Name or a saved policy."
    )


def from_strategy(name: str, strategy: Strategy, game: Game, max_states: int = DEFAULT_STATES) -> Opponent:
    """Check a strategy of one's own, and list its states."""
    rules = Rules(name, strategy, game.swapped())
    rules.check_purity()
    return replace(
        listed(rules, max_states), load=partial(from_strategy, name, strategy, max_states=max_states)
    )


def listed(rules: Rules, max_states: int) -> Opponent:
    game = rules.game
    plan_bytes = (game.rounds or 1) * (game.other.count - 1)
    max_states = max(1, min(max_states, MAX_PLAN_SIZE // plan_bytes, MAX_MOVES // game.sights))
    listing = list_states(rules, max_states)
    player = listing.table if listing.complete else Unlisted(rules, _slowness(rules))
    return Opponent(rules.name, player, max_states, rules, listing)


def _slowness(rules: Rules) -> int:
    """High if trial games hardly ever share a state, as when a strategy keeps its whole history."""
    game = rules.game.swapped()
    games, rounds = 500, min(game.horizon, 60)
    trial, calls = Games(Unlisted(rules), game, games, np.random.default_rng(0)), 0
    mostly_cooperating = trembled(pure(np.full(games, game.own.cooperation), game.own.count), 0.1)
    for _ in range(rounds):
        trial.step(mostly_cooperating)
        calls += len(trial.memory[0])
    return 10 if calls > 0.75 * games * rounds else 1


def _from_file(address: str, game: Game) -> Any:
    found = load_member(
        address, lambda value: hasattr(value, "act"), "Define a class with `start`, `act` and `update`."
    )
    if type not in type(found).__mro__:  # an instance already
        return found
    try:
        return found(game=game) if "game" in inspect.signature(found).parameters else found()
    except Exception as error:
        raise failure(f"{address}()", error) from None
