"""The hand-made answers to the Ulm entries (Kies, appendix F). Most watch how they themselves are seen."""

import math
from dataclasses import dataclass

from econflow.games.strategies.classics import defect_if
from econflow.games.strategies.ulm import Bayesian


@dataclass(frozen=True)
class KeepLead:
    """Defects whenever its cooperations lead its defections by `lead`."""

    lead: int
    start = 0

    def act(self, lead: int) -> str:
        return defect_if(lead >= self.lead)

    def update(self, lead: int, own: str, other: str) -> int:
        return lead + (1 if own == "C" else -1)


class PoseAsBayesian(Bayesian):
    """Plays as strat.c does, but defects whenever strat.c is sure enough to face a copy."""

    SURE = math.log(0.85 / 0.15)

    def act(self, state: tuple[float, float]) -> str:
        mine, theirs = state
        return defect_if(theirs >= self.SURE or mine < self.THRESHOLD)


class CooperateUntilTriggered:
    start = 0

    def act(self, defections: int) -> str:
        return defect_if(defections == 4)

    def update(self, defections: int, own: str, other: str) -> int:
        return min(4, defections + (own == "D"))


class BuyThreeRounds:
    """Cooperates until that is seen, and then defects twice."""

    start = 0

    def act(self, free: int) -> str:
        return defect_if(free > 0)

    def update(self, free: int, own: str, other: str) -> int:
        if free:
            return free - 1
        return 2 if own == "C" else 0


class AlternateAndTakePeace:
    """Defects after each seen cooperation, and when one more defection earns strat.g's peace offer."""

    start = 0

    def act(self, run: int) -> str:
        return defect_if(run in (0, 5))

    def update(self, run: int, own: str, other: str) -> int:
        return (run + 1) % 6 if own == "D" else 0


class SpendHalfTheLimit:
    """Alternates until five defections were seen, and keeps the other five for errors."""

    start = ("C", 0)

    def act(self, state: tuple[str, int]) -> str:
        last, total = state
        return defect_if(total == 10 or (last == "C" and total < 5))

    def update(self, state: tuple[str, int], own: str, other: str) -> tuple[str, int]:
        return own, min(10, state[1] + (own == "D"))


class Alternate:
    """Cooperates at first, and after each round in which it was seen to defect."""

    start = "D"

    def act(self, last: str) -> str:
        return defect_if(last == "C")

    def update(self, last: str, own: str, other: str) -> str:
        return own
