"""Where one regime gives way to the next, and where the answer to the policy question turns."""

from dataclasses import dataclass

import numpy as np

from econflow.sponsored.market import Array, Market


@dataclass(frozen=True)
class Thresholds:
    """Profitabilities above which something happens (infinite if it never does), and two costs."""

    sponsoring: Array  # the ISP sells sponsoring (Proposition 6)
    exclusive: Array  # it sells nothing else (Proposition 7)
    capacity_falls: Array  # it builds less than under a ban (Proposition 9)
    welfare_rises: Array  # sponsoring is exclusive and beats a ban (Proposition 16)
    provider_offers: Array  # the sponsor makes an offer, if offers are its to make (section 8)
    cost_capacity_rises: Array  # above this cost, sponsoring always adds capacity (Proposition 10)
    cost_only_exclusive: Array  # above this cost, all sponsoring is exclusive (Proposition 8)


def thresholds(market: Market) -> Thresholds:
    """They depend on preference and cost alone."""
    beta, cost = market.preference, market.cost
    sponsoring, exclusive = regime_thresholds(market)
    excess = cost + beta - 1
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        gains = ((1 - cost) ** 2 - beta * (1 - 2 * cost)) / (2 * excess)
    return Thresholds(
        sponsoring=sponsoring,
        exclusive=exclusive,
        capacity_falls=np.where(excess < 0, cost / (1 - beta), np.inf),
        welfare_rises=np.where(excess > 0, np.maximum(exclusive, gains), np.inf),
        provider_offers=provider_threshold(market),
        cost_capacity_rises=1 - beta,
        cost_only_exclusive=np.sqrt(1 - beta),
    )


def regime_thresholds(market: Market) -> tuple[Array, Array]:
    """Equations 60 and 85, rearranged so that nothing cancels at a small preference."""
    beta, cost = market.preference, market.cost
    root = np.sqrt(1 - beta)
    with np.errstate(over="ignore"):
        straight_to_exclusive = 0.5 + (cost + beta - 1) ** 2 / (2 * beta * (1 - beta))
        return (
            np.where(cost <= root, cost / (root * (1 + root)), straight_to_exclusive),
            np.where(cost <= root, (1 - cost) / beta, straight_to_exclusive),
        )


def provider_threshold(market: Market) -> Array:
    """The sponsor's gain must cover the choice distortion, and the network must carry its traffic."""
    beta, cost = market.preference, market.cost
    return np.where(cost + beta <= 1, cost / (2 * (1 - beta)), np.inf)
