"""The sponsored-data game by backward induction: numerical searches, and no closed form."""

import numpy as np


def maximise(objective, low, high, steps=40):
    """Bisect on the sign of the slope, for arrays of problems at once.

    The slope has a fixed width, so that rounding in an inner search cannot mislead an outer one.
    """
    left, right, width = low, high, 2e-5 * (high - low)
    for _ in range(steps):
        middle = (left + right) / 2
        rising = objective(np.maximum(middle - width, low)) < objective(np.minimum(middle + width, high))
        left, right = np.where(rising, middle, left), np.where(rising, right, middle)
    return (left + right) / 2


class Game:
    def __init__(self, affinity, preference, cost, profitability):
        self.alpha, self.beta, self.cost, self.d = affinity, preference, cost, profitability
        self.sated = maximise(lambda sponsor: self.utility(0, sponsor), 0, 2 * affinity)

    def utility(self, fringe, sponsor):
        alpha, beta = self.alpha, self.beta
        return fringe + sponsor - fringe**2 / (2 * (1 - beta) * alpha) - sponsor**2 / (2 * beta * alpha)

    def outcome(self, capacity, fringe, sponsor, fee):
        price = self.utility(fringe, sponsor)
        profits = {
            "isp_profit": price + fee - self.cost * capacity,
            "sponsor_profit": self.d * sponsor - fee,
            "fringe_profit": self.d * fringe,
        }
        traffic = {"sponsor_traffic": sponsor, "fringe_traffic": fringe}
        money = {"price": price, "fee": fee + 0 * price, "welfare": sum(profits.values())}
        return {"capacity": capacity, **traffic, **money, **profits}

    def unsponsored(self, capacity):
        sponsor = maximise(lambda sponsor: self.utility(capacity - sponsor, sponsor), 0, capacity)
        return self.outcome(capacity, capacity - sponsor, sponsor, 0) | {"quota": capacity}

    def sponsored(self, capacity, offer):
        """The fee leaves whoever receives the offer as well off as after refusing it."""
        quota = np.maximum(capacity - self.sated, 0)
        fringe = maximise(lambda fringe: self.utility(fringe, self.sated), 0, quota)
        refusal, free = self.unsponsored(capacity), self.outcome(capacity, fringe, self.sated, 0)
        fee = free["sponsor_profit"] - refusal["sponsor_profit"]
        if offer == "provider":
            fee = refusal["isp_profit"] - free["isp_profit"]
        return self.outcome(capacity, fringe, self.sated, fee) | {"quota": quota}

    def best(self, play, aim, low=0):
        return play(maximise(lambda capacity: play(capacity)[aim], low, self.alpha))

    def first_best(self):
        return self.best(self.unsponsored, "welfare")

    def forbidden(self):
        return self.best(self.unsponsored, "isp_profit")

    def allowed(self, offer="isp"):
        if offer == "provider":
            return self.best(self.providers_choice, "isp_profit")
        deal = self.best(lambda capacity: self.sponsored(capacity, offer), "isp_profit", self.sated)
        ban = self.forbidden()
        return self.either(deal["isp_profit"] > ban["isp_profit"], deal, ban)

    def providers_choice(self, capacity):
        deal, none = self.sponsored(capacity, "provider"), self.unsponsored(capacity)
        return self.either(
            (capacity >= self.sated) & (deal["sponsor_profit"] > none["sponsor_profit"]), deal, none
        )

    def either(self, agreed, deal, none):
        regime = np.where(agreed, np.where(deal["quota"] > 1e-6 * self.alpha, "SC", "ESC"), "NSC")
        return {name: np.where(agreed, deal[name], none[name]) for name in deal} | {"regime": regime}
