"""Let a strategy that knows only C and D play any game."""

from collections.abc import Hashable, Mapping
from typing import Any

from econflow.games.game import Game
from econflow.games.strategy import Strategy


class _InRoles:
    """Plays the game's actions for cooperation and defection, and takes all but cooperation for D."""

    def __init__(self, strategy: Any, game: Game) -> None:
        self.strategy, self.start, own = strategy, strategy.start, game.own
        self.actions = {"C": own.actions[own.cooperation], "D": own.actions[own.defection]}
        self.others_cooperation = game.other.actions[game.other.cooperation]
        if hasattr(strategy, "coarse"):
            self.coarse = strategy.coarse

    def act(self, state: Hashable) -> str | Mapping[str, float]:
        action = self.strategy.act(state)
        if isinstance(action, str) or self.actions["C"] == self.actions["D"]:
            return self.actions[action if isinstance(action, str) else "C"]
        return {self.actions[letter]: chance for letter, chance in action.items()}

    def update(self, state: Hashable, own: str, other: str) -> Hashable:
        own, other = "CD"[own != self.actions["C"]], "CD"[other != self.others_cooperation]
        return self.strategy.update(state, own, other)


def in_roles(strategy: Strategy, game: Game) -> Strategy:
    is_plain = game.has_letters and all(
        (s.cooperation, s.defection) == (0, 1) for s in (game.own, game.other)
    )
    return strategy if is_plain else _InRoles(strategy, game)
