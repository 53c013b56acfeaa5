"""The first best, and the equilibria with sponsored data forbidden and allowed, in closed form."""

from typing import Literal

import numpy as np

from econflow.errors import InputError
from econflow.sponsored.boundaries import provider_threshold, regime_thresholds
from econflow.sponsored.market import Market
from econflow.sponsored.outcome import Outcome, Regime, first_best_fill, settle

Offer = Literal["isp", "provider"]


def first_best(market: Market) -> Outcome:
    """A planner's choice. The price is a mere transfer there; it is set as in the other outcomes."""
    return settle(market, first_best_fill(market), np.full(market.cost.shape, Regime.NSC))


def forbidden(market: Market) -> Outcome:
    return settle(market, 1 - market.cost, np.full(market.cost.shape, Regime.NSC))


def allowed(market: Market, offer: Offer = "isp") -> Outcome:
    """`offer` names who makes the take-it-or-leave-it offer. On a threshold, the lower regime holds."""
    beta, cost, d = market.preference, market.cost, market.profitability
    if offer == "isp":
        sponsoring, exclusive = regime_thresholds(market)
        regime = np.select([d <= sponsoring, d <= exclusive], [Regime.NSC, Regime.SC], Regime.ESC)
        with_sponsor = np.maximum(1 - (1 - beta) * (cost + d * beta), beta)
        return settle(market, np.where(regime == Regime.NSC, 1 - cost, with_sponsor), regime)
    if offer == "provider":
        declined = d <= provider_threshold(market)
        regime = np.select([declined, cost + beta < 1], [Regime.NSC, Regime.SC], Regime.ESC)
        return settle(market, np.where(regime == Regime.ESC, beta, 1 - cost), regime, sponsor_offers=True)
    raise InputError(f"offer must be 'isp' or 'provider', not {offer!r}.")
