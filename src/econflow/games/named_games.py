"""Stage games by name, and from a file."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from econflow.errors import InputError, did_you_mean
from econflow.games.stage_game import MAX_ACTIONS, StageGame
from econflow.settings import Settings, read_yaml

DILEMMA = "dilemma"  # whose payoffs are settings of the repeated game
_MAX_FILE_BYTES = 2_000_000  # several times what the most actions need


class TwoByTwo(Settings):
    reward: float
    sucker: float
    temptation: float
    punishment: float

    def stage(self, name: str) -> StageGame:
        payoffs = (self.reward, self.sucker), (self.temptation, self.punishment)
        return StageGame(name=name, actions=("C", "D"), payoffs=payoffs)


class Bertrand(Settings):
    """Firms set prices, and demand is logit. The defaults are the baseline of Calvano, Calzolari, Denicolò
    and Pastorello, "Artificial Intelligence, Algorithmic Pricing, and Collusion"."""

    prices: int = Field(15, ge=2, le=MAX_ACTIONS)
    cost: float = Field(1.0, ge=0, le=100)
    quality: float = Field(2.0, ge=0, le=100)
    differentiation: float = Field(0.25, ge=0.01, le=100)
    reach: float = Field(0.1, ge=0, le=10)  # beyond the Nash price and the joint best, in their distance

    def demand(self, own: Any, other: Any) -> Any:
        own, other = ((self.quality - price) / self.differentiation for price in (own, other))
        return np.exp(own - np.logaddexp(np.logaddexp(own, other), 0))

    def best_price(self, firms: int) -> float:
        """The common price at which so many firms, deciding together, gain nothing by a change."""
        from scipy.optimize import brentq

        def slope(price: float) -> float:
            return self.differentiation - (price - self.cost) * (1 - firms * self.demand(price, price))

        return brentq(slope, self.cost, self.cost + self.quality + 10 * self.differentiation)

    def stage(self, name: str) -> StageGame:
        nash, joint = ends = np.array([self.best_price(1), self.best_price(2)])
        beyond = self.reach * (joint - nash)
        prices = np.linspace(nash - beyond, joint + beyond, self.prices)
        if (step := prices[1] - prices[0]) < 1e-6:
            raise InputError("Demand is so low that the firms do not compete. Raise the quality.")
        decimals = max(2, 1 - int(np.floor(np.log10(step))))
        return StageGame(
            name=name,
            actions=tuple(f"{price:.{decimals}f}" for price in prices),
            payoffs=(prices[:, None] - self.cost) * self.demand(prices[:, None], prices),
            profit_range=tuple((ends - self.cost) * self.demand(ends, ends)),
        )


class Cournot(Settings):
    """Firms set quantities from 0 to a monopolist's, and the price is `demand` less their sum."""

    quantities: int = Field(13, ge=2, le=MAX_ACTIONS)  # 13 have the textbook's quantities among them
    demand: float = Field(24.0, gt=0, le=1e5)
    cost: float = Field(0.0, ge=0)

    def stage(self, name: str) -> StageGame:
        if (margin := self.demand - self.cost) <= 0:
            raise InputError("The cost must be below the demand.")
        amounts = np.linspace(0, margin / 2, self.quantities)
        return StageGame(
            name=name,
            actions=tuple(f"{amount:.5g}" for amount in amounts),
            payoffs=(amounts[:, None] * (margin - amounts[:, None] - amounts)).round(9),
            profit_range=(margin**2 / 9, margin**2 / 8),
        )


NAMED: dict[str, tuple[type[TwoByTwo | Bertrand | Cournot], dict[str, float]]] = {
    "stag-hunt": (TwoByTwo, {"reward": 4, "sucker": 0, "temptation": 3, "punishment": 2}),
    "chicken": (TwoByTwo, {"reward": 3, "sucker": 1, "temptation": 4, "punishment": 0}),
    "bertrand": (Bertrand, {}),
    "cournot": (Cournot, {}),
}


def stage_game(source: str | Path) -> StageGame:
    """A name such as `cournot` or `bertrand:prices=21,cost=0.5`, or the path of a YAML file."""
    name, _, options = str(source).partition(":")
    try:
        if name in NAMED:
            kind, defaults = NAMED[name]
            given = dict(option.strip().partition("=")[::2] for option in options.split(",") if option)
            return kind(**(defaults | given)).stage(str(source))
        if Path(source).is_file():
            return _from_file(Path(source))
    except InputError as error:
        raise InputError(str(error) if str(source) in str(error) else f"{source}: {error}") from None
    if Path(source).suffix:
        raise InputError(f"There is no file {source}. Check the path.")
    hint = did_you_mean(name.lower(), [DILEMMA, *NAMED])
    raise InputError(f"Unknown game '{source}'. {hint} You may also give a YAML file.")


def _from_file(path: Path) -> StageGame:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError(
            f"This is too large for a game, which may have up to {MAX_ACTIONS} actions a player."
        )
    if not isinstance(values := read_yaml(path), dict):
        raise InputError("A game needs `actions` and `payoffs`, each as a key on a line of its own.")
    return StageGame(**{"name": path.stem} | {str(key): value for key, value in values.items()})
