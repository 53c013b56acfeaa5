"""What every party gets, once capacity and the contracts are fixed."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from econflow.errors import InputError
from econflow.sponsored.market import Array, Market


class Regime(IntEnum):
    NSC = 0  # no sponsored content
    SC = 1  # sponsored content, beside a quota for the rest
    ESC = 2  # exclusively sponsored content: the quota is zero


REGIME_NAMES = np.array([regime.name for regime in Regime])


@dataclass(frozen=True)
class Outcome:
    """Each field has the market's shape. The price takes the consumer's whole surplus."""

    regime: Array  # codes of Regime
    capacity: Array
    quota: Array
    price: Array  # paid by the consumer
    fee: Array  # paid by the sponsor
    sponsor_traffic: Array
    fringe_traffic: Array
    isp_profit: Array
    sponsor_profit: Array
    fringe_profit: Array
    consumer_surplus: Array
    welfare: Array
    investment_distortion: Array  # welfare lost because capacity is not the first best's
    choice_distortion: Array  # welfare lost because the consumer does not get her own mix

    def columns(self) -> dict[str, Array]:
        """The fields by name, with regimes as "NSC", "SC" and "ESC"."""
        return vars(self) | {"regime": REGIME_NAMES[self.regime]}

    def as_dict(self) -> dict[str, Any]:
        return {name: values.tolist() for name, values in self.columns().items()}


def at_capacity(market: Market, capacity: ArrayLike, *, sponsoring: bool) -> Outcome:
    """The outcome if this capacity is given. A sponsor pays all that sponsoring is worth to it."""
    filled = np.asarray(capacity, dtype=float) / market.affinity
    least = market.preference if sponsoring else 0
    if not ((filled >= least - 1e-12) & (filled <= 1)).all():
        lowest = "preference times affinity" if sponsoring else "0"
        raise InputError(f"capacity must lie between {lowest} and affinity.")
    regime = np.where(filled > least, Regime.SC, Regime.ESC) * sponsoring
    return settle(market, np.maximum(filled, least), regime)


def settle(market: Market, filled: Array, regime: Array, *, sponsor_offers: bool = False) -> Outcome:
    """The outcome at a capacity of `filled` times affinity. Every quantity is proportional to affinity."""
    alpha, beta, cost, d = market.affinity, market.preference, market.cost, market.profitability
    sponsoring = regime != Regime.NSC
    unmet = np.where(sponsoring, 1 - filled, 0)
    choice_distortion = beta * unmet**2 / (2 * (1 - beta))
    price = filled * (1 - filled / 2) - choice_distortion
    # Whoever makes the offer leaves the other side indifferent.
    fee = choice_distortion if sponsor_offers else d * beta * unmet
    sponsor_traffic = beta * np.where(sponsoring, 1, filled)
    fringe_traffic = filled - sponsor_traffic
    best = first_best_fill(market)
    amounts = {
        "capacity": filled,
        "quota": np.where(sponsoring, fringe_traffic, filled),
        "price": price,
        "fee": fee,
        "sponsor_traffic": sponsor_traffic,
        "fringe_traffic": fringe_traffic,
        "isp_profit": price + fee - cost * filled,
        "sponsor_profit": d * sponsor_traffic - fee,
        "fringe_profit": d * fringe_traffic,
        "consumer_surplus": np.zeros_like(filled),
        "welfare": price + (d - cost) * filled,
        "investment_distortion": (best - filled) * (1 - cost + d - (best + filled) / 2),
        "choice_distortion": choice_distortion,
    }
    return Outcome(
        np.asarray(regime, dtype=np.int8), **{name: alpha * unit for name, unit in amounts.items()}
    )


def first_best_fill(market: Market) -> Array:
    return np.minimum(1 - market.cost + market.profitability, 1)
