"""The players of the Axelrod library as opponents.

The noise is our game's: a player's own history and its opponent's
both hold what was publicly seen, and payoffs follow what was played.
"""

import importlib
import importlib.util
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from econflow.errors import InputError, did_you_mean
from econflow.games.game import LETTERS, Game
from econflow.games.strategy import Strategy

_MAX_MEMORY_DEPTH = 4


def axelrod_player(name: str, game: Game) -> "Strategy | BlackBox":
    """A strategy with states for finite-state and short-memory players, and a black box for the rest."""
    if not (game.has_letters and game.is_symmetric):
        raise InputError("Axelrod's players need a game that is the same for both, with the actions C and D.")
    box = BlackBox(name, _find(name), game)
    with box.blamed():
        player = box.new_game()[0]
        if type(player).strategy.__qualname__ == "FSMPlayer.strategy" and _is_undecorated(player):
            return _FiniteState(player)
        depth = player.classifier["memory_depth"]
        if 0 <= depth <= _MAX_MEMORY_DEPTH and (short := _ShortMemory(box, int(depth))).is_faithful():
            return short
    return box


def _is_undecorated(player: Any) -> bool:
    return not hasattr(player, "original_class")


def _find(name: str) -> Any:
    if importlib.util.find_spec("axelrod") is None:
        raise InputError("Axelrod opponents need an extra. Install it: pip install 'econflow[axelrod]'")
    known = {} if "axelrod" in sys.modules else _ordinary_players()
    if name not in known and (known == {} or name.startswith(("Meta", "NMWE", "NiceMeta", "MemoryDecay"))):
        known = {kind.__name__: kind for kind in importlib.import_module("axelrod").all_strategies}
    if name not in known:
        raise InputError(f"Axelrod has no strategy '{name}'. {did_you_mean(name, known)}")
    return known[name]


@cache
def _ordinary_players() -> dict[str, Any]:
    """All but the meta players, without the 18 seconds that Axelrod's two `__init__` files take."""
    try:
        for package in ("axelrod", "axelrod.strategies"):
            sys.modules[package] = importlib.util.module_from_spec(importlib.util.find_spec(package))  # type: ignore[arg-type]
        # What Axelrod's modules take from the package itself, in the order in which they need it.
        top = vars(sys.modules["axelrod"])
        top["Action"] = importlib.import_module("axelrod.action").Action
        top["_module_random"] = importlib.import_module("axelrod.random_").RandomGenerator(0)
        top["Player"] = importlib.import_module("axelrod.player").Player
        players = importlib.import_module("axelrod.strategies._strategies").all_strategies
        return {kind.__name__: kind for kind in players}
    except ImportError:  # another release's layout
        return {}
    finally:
        # Leave no half-made package behind for whoever imports Axelrod properly.
        for module in [name for name in sys.modules if name.partition(".")[0] == "axelrod"]:
            del sys.modules[module]


class BlackBox:
    """Plays any Axelrod player, with one instance a game."""

    def __init__(self, name: str, kind: Any, game: Game) -> None:
        self.name, self.kind, self.game = name, kind, game
        # From the player's own copy of the library: actions of another copy would not compare equal.
        self.base = kind.__mro__[-2]
        library = self.base.__init__.__globals__
        self.actions = (library["C"], library["D"])
        self.payoffs = type(library["DefaultGame"])(*game.payoffs.ravel().tolist())
        slow = kind.classifier.get("long_run_time") or kind.__module__.endswith("meta")
        self.slowness = 1500 if slow else 40

    def new_game(self, seed: int = 0) -> tuple[Any, Any]:
        """A player that knows the payoffs and the length, and the stand-in for its opponent."""
        player = self.kind()
        noise = float(np.fliplr(self.game.own.sightings).trace()) / 2
        player.set_match_attributes(length=self.game.rounds or -1, game=self.payoffs, noise=noise)
        if player.classifier["stochastic"] or hasattr(player, "team"):
            player.set_seed(seed)
        return player, self.base()

    def show(self, player: Any, rival: Any, seen: int) -> None:
        own, other = self.actions[seen >> 1], self.actions[seen & 1]
        player.update_history(own, other)
        rival.update_history(other, own)

    def start(self, games: int, rng: np.random.Generator) -> list[tuple[Any, Any]]:
        with self.blamed():
            return [self.new_game(seed) for seed in rng.integers(2**31, size=games).tolist()]

    def act(self, memory: list[tuple[Any, Any]], turn: int) -> np.ndarray:
        defect = self.actions[1]
        with self.blamed():
            return np.array([player.strategy(rival) is defect for player, rival in memory], np.float32)

    def update(self, memory: list[tuple[Any, Any]], seen: np.ndarray, played: np.ndarray) -> Any:
        with self.blamed():
            for (player, rival), sight in zip(memory, seen.tolist(), strict=True):
                self.show(player, rival, sight)
        return memory

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise InputError(
                f"axelrod:{self.name} cannot play this game ({type(error).__name__}: {error}). "
                "It may need Axelrod's own payoffs: --reward 3 --sucker 0 --temptation 5 --punishment 1."
            ) from None


class _FiniteState:
    def __init__(self, player: Any) -> None:
        self.start = (player.initial_state, str(player.initial_action))
        self.moves = {
            (state, str(seen)): (following, str(action))
            for state, seen, following, action in player.fsm.transitions()
        }

    def act(self, state: tuple[int, str]) -> str:
        return state[1]

    def update(self, state: tuple[int, str], own: str, other: str) -> tuple[int, str]:
        return self.moves[state[0], other]


@dataclass(frozen=True)
class _ShortMemory:
    """A player that looks at the last `depth` rounds only. Its state is those rounds."""

    box: BlackBox
    depth: int
    start = ()

    def act(self, recent: tuple[int, ...]) -> dict[str, float]:
        *_, defect = self._chances(recent)
        return {"C": 1 - defect, "D": defect}

    def update(self, recent: tuple[int, ...], own: str, other: str) -> tuple[int, ...]:
        return (*recent, 2 * LETTERS.index(own) + LETTERS.index(other))[-max(self.depth, 1) :]

    def is_faithful(self) -> bool:
        """Whether the declared depth holds in trial games. For some of Axelrod's players it does not."""
        chance, act = random.Random(0), cache(self.act)
        try:
            for trial in range(40):
                rates = chance.random(), trial / 39
                rounds = range(min(self.box.game.horizon, 250) - 1)
                history = [2 * (chance.random() < rates[0]) + (chance.random() < rates[1]) for _ in rounds]
                for turn, defect in enumerate(self._chances(history)):
                    if act(tuple(history[max(0, turn - max(self.depth, 1)) : turn]))["D"] != defect:
                        return False
        except _OtherRandomness:
            return False
        return True

    def _chances(self, history: Iterable[int]) -> Iterator[float]:
        """The chance to defect before each round and after the last, from twins with opposite luck."""
        twins = [self.box.new_game() for _ in LETTERS]
        for seen in (*history, None):
            defect = 0.0
            for (player, rival), luck in zip(twins, self.box.actions, strict=True):
                player._random = coin = _LoadedCoin(luck, luck is self.box.actions[0])
                defects = player.strategy(rival) is self.box.actions[1]
                defect += defects * (0.5 if coin.chance is None else coin.chance)
                if seen is not None:
                    self.box.show(player, rival, seen)
            yield min(defect, 1.0)


class _OtherRandomness(Exception):
    pass


@dataclass
class _LoadedCoin:
    """Stands in for a player's generator: gives a set action, and notes how likely that was."""

    action: Any
    cooperates: bool
    chance: float | None = None

    def random_choice(self, p: float = 0.5) -> Any:
        if self.chance is not None:
            raise _OtherRandomness
        self.chance = p if self.cooperates else 1 - p
        return self.action

    def __getattr__(self, name: str) -> Any:
        raise _OtherRandomness
