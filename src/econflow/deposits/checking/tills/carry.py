"""A store that keeps a share over matches no day exactly. But a loss stays in its balance."""

import math
from dataclasses import dataclass, field

MEMORY = 90  # deposits
FIRST_SHARE, FIRST_SPREAD, FIRST_WEIGHT = 0.3, 0.2, 3  # of a day's takings, and as how many deposits
SLOPE_PRIOR = 0.05  # as a variance of the takings, relative to their square
LEAST_SPREAD = 3  # tolerances; counting errors pile up in the balance
KNOWN_AFTER = 8  # deposits
# A cumulative sum of standard errors: what each deposit is allowed, the limit, and up to where it learns.
ALLOWANCE, LIMIT, CALM = 1.0, 5.0, 2.5


@dataclass(slots=True)
class Carry:
    """What it keeps after a deposit is regressed on its last takings: a share of them, and a fixed sum."""

    count: int = 0
    takings: float = 0.0
    balance: float = 0.0
    takings_variance: float = 0.0
    covariance: float = 0.0
    variance: float = FIRST_SPREAD**2  # relative to the takings
    run: list[float] = field(default_factory=list)  # the gaps since the sum was last nothing
    sum: float = 0.0  # above zero for money that is missing
    # How many deposits in a row were exactly whole days' takings, and through which day.
    whole_deposits: int = 0
    whole_through: int = 0

    def usual(self, takings: float) -> float:
        if not self.count:
            return FIRST_SHARE * takings
        prior = SLOPE_PRIOR * self.takings**2 / self.count
        share = (self.covariance + prior * FIRST_SHARE) / (self.takings_variance + prior or 1)
        return self.balance + share * (takings - self.takings)

    def error(self, takings: float, tolerance: float) -> float:
        variance = self.variance * (1 + FIRST_WEIGHT / max(self.count, 0.1))
        return max(math.sqrt(variance), LEAST_SPREAD * tolerance) * self._size(takings)

    def judge(self, balance: float, takings: float, tolerance: float) -> float:
        """The money that is missing, or below zero an excess; and nothing as long as that is not sure."""
        gap = balance - self.usual(takings)
        errors = gap / self.error(takings, tolerance)
        side = math.copysign(1, self.sum)
        going_on = side * max(0, abs(self.sum) + side * errors - ALLOWANCE) if self.sum else 0
        self.run = [*self.run, gap] if going_on else [gap]
        self.sum = going_on or math.copysign(max(0, abs(errors) - ALLOWANCE), errors)
        if abs(self.sum) > LIMIT:
            latest, self.sum = [gap] if abs(errors) > LIMIT else self.run[len(self.run) // 2 :], 0.0
            return sum(latest) / len(latest)
        if abs(self.sum) < CALM:
            self._learn(balance, takings, gap)
        return 0.0

    def _learn(self, balance: float, takings: float, gap: float) -> None:
        if self.count:
            self.variance += ((gap / self._size(takings)) ** 2 - self.variance) / min(
                self.count + FIRST_WEIGHT, MEMORY
            )
        self.count += 1
        step, off = 1 / min(self.count, MEMORY), takings - self.takings
        self.takings_variance = (1 - step) * (self.takings_variance + step * off**2)
        self.covariance = (1 - step) * (self.covariance + step * off * (balance - self.balance))
        self.takings += step * off
        self.balance += step * (balance - self.balance)

    def _size(self, takings: float) -> float:
        return max(abs(takings), self.takings / 2) or 1
