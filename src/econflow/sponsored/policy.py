"""The policy question: what does allowing sponsored data change, against a ban, and for whom?"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from econflow.sponsored.boundaries import thresholds
from econflow.sponsored.equilibrium import Offer, allowed, first_best, forbidden
from econflow.sponsored.market import Array, Market
from econflow.sponsored.outcome import Outcome, Regime

PARTIES = {
    "isp_profit": "the ISP",
    "sponsor_profit": "the sponsor",
    "fringe_profit": "the other content providers",
    "consumer_surplus": "the consumer",
}
COMPARED = ("capacity", "welfare", *PARTIES)
ROUNDING = 1e-13


@dataclass(frozen=True)
class Comparison:
    market: Market
    offer: Offer
    first_best: Outcome
    forbidden: Outcome
    allowed: Outcome

    def change(self, quantity: str) -> Array:
        """Allowed less forbidden. A difference that is only rounding is 0, so its sign can be trusted."""
        after, before = getattr(self.allowed, quantity), getattr(self.forbidden, quantity)
        return np.where(np.abs(after - before) > ROUNDING * np.abs(before), after - before, 0)

    def parties(self, sign: int) -> list[str]:
        """Who gains (1) or loses (-1), in a single market."""
        return [party for quantity, party in PARTIES.items() if np.sign(self.change(quantity)) == sign]

    def verdict(self) -> str:
        """The answer in words, for a single market."""
        if self.allowed.regime == Regime.NSC:
            return "Allowing sponsored data changes nothing here: no sponsoring is agreed."
        effects = [self._effect(quantity) for quantity in ("capacity", "welfare")]
        sentences = [f"Allowing sponsored data {effects[0]} and {effects[1]}."]
        if self.allowed.regime == Regime.ESC:
            sentences.append("The consumer can then reach only the sponsor's content.")
        for label, sign in (("Better off", 1), ("Worse off", -1)):
            sentences.append(f"{label}: {' and '.join(self.parties(sign)) or 'nobody'}.")
        return " ".join(sentences)

    def as_dict(self) -> dict[str, Any]:
        """A single market's results. The outcome with sponsoring allowed is at the top level."""
        limits = {name: float(value) for name, value in vars(thresholds(self.market)).items()}
        return {
            **self.allowed.as_dict(),
            "offer": self.offer,
            "forbidden": self.forbidden.as_dict(),
            "first_best": self.first_best.as_dict(),
            "change": {quantity: float(self.change(quantity)) for quantity in COMPARED},
            "raises_capacity": bool(self.change("capacity") > 0),
            "raises_welfare": bool(self.change("welfare") > 0),
            "gainers": self.parties(1),
            "losers": self.parties(-1),
            "verdict": self.verdict(),
            "thresholds": {name: value if math.isfinite(value) else None for name, value in limits.items()},
        }

    def _effect(self, quantity: str) -> str:
        share = float(self.change(quantity) / getattr(self.forbidden, quantity))
        if share == 0:
            return f"leaves {quantity} as it is"
        size = f"{abs(share):,.1%}" if abs(share) >= 0.001 else "less than 0.1%"
        return f"{'raises' if share > 0 else 'lowers'} {quantity} by {size}"


def compare(market: Market, offer: Offer = "isp") -> Comparison:
    return Comparison(market, offer, first_best(market), forbidden(market), allowed(market, offer))
