"""The entries of the Ulm tournament (Kies, appendix F).

Where the printed pseudo-code and the published scores disagree, these follow the scores.
"""

import math

from econflow.games.game import Game
from econflow.games.strategies.classics import defect_if


class Majority:
    """strat.a cooperates unless it has seen more defections than cooperations."""

    start = 0

    def act(self, lead: int) -> str:
        return defect_if(lead < 0)

    def update(self, lead: int, own: str, other: str) -> int:
        return lead + (1 if other == "C" else -1)


class AlternatelyGenerous:
    """strat.b is tit for tat that may forgive, except after defections 3, 5, 7 and so on."""

    start = (0, "C")

    def act(self, state: tuple[int, str]) -> str | dict[str, float]:
        count, last = state
        return last if last == "C" or count == 3 else {"C": 0.15, "D": 0.85}

    def update(self, state: tuple[int, str], own: str, other: str) -> tuple[int, str]:
        count, _ = state
        if other == "D":
            count = 2 if count == 3 else count + 1
        return count, other


class Bayesian:
    """strat.c cooperates while it believes that it faces a copy of itself.

    Its state holds two log-odds: its own belief in that, and the belief that a copy would have.
    """

    THRESHOLD = math.log(0.25 / 0.75)
    STRANGER_COOPERATES = 0.4
    start = (0.0, 0.0)

    def __init__(self, game: Game) -> None:
        error_d, error_c, rate = game.error_d, game.error_c, self.STRANGER_COOPERATES
        clear = 1 - error_d - error_c
        # By whether a copy would cooperate, and by what is seen.
        self.evidence = {
            (True, "C"): _log_ratio(1 - error_d, error_c + rate * clear),
            (True, "D"): _log_ratio(error_d, error_d + (1 - rate) * clear),
            (False, "C"): _log_ratio(error_c, error_c + (1 - rate) * clear),
            (False, "D"): _log_ratio(1 - error_c, error_d + rate * clear),
        }

    def act(self, state: tuple[float, float]) -> str:
        return defect_if(state[0] < self.THRESHOLD)

    def update(self, state: tuple[float, float], own: str, other: str) -> tuple[float, float]:
        mine, theirs = state
        return (
            mine + self.evidence[theirs >= self.THRESHOLD, other],
            theirs + self.evidence[mine >= self.THRESHOLD, own],
        )

    def coarse(self, state: tuple[float, float]) -> tuple[float, float]:
        """A grid that is finest near the threshold, and finer for the belief that decides."""
        mine, theirs = (math.asinh(max(odds - self.THRESHOLD, -1e9) / 4) for odds in state)
        return math.floor(200 * mine), math.floor(20 * theirs)


def _log_ratio(copy: float, stranger: float) -> float:
    if copy <= 0 or stranger <= 0:
        return -math.inf
    # Multiples of 2**-32 add without rounding, so the order of the evidence makes no new states.
    return round(math.log(copy / stranger) * 2**32) / 2**32


class StreaksThenMajority:
    """strat.d cooperates for five rounds, then goes by the latest streak, or else by the majority."""

    start = (0, 0, 0)

    def act(self, state: tuple[int, int, int]) -> str:
        played, streak, lead = state
        return defect_if(played == 5 and (streak == -3 or (streak < 2 and lead <= 0)))

    def update(self, state: tuple[int, int, int], own: str, other: str) -> tuple[int, int, int]:
        played, streak, lead = state
        if other == "C":
            return min(played + 1, 5), min(max(streak, 0) + 1, 2), lead + 1
        return min(played + 1, 5), max(min(streak, 0) - 1, -3), lead - 1


class ThreeForOne:
    """strat.f repays a cooperation with three, and only then looks again."""

    start = 1

    def act(self, owed: int) -> str:
        return defect_if(owed == 0)

    def update(self, owed: int, own: str, other: str) -> int:
        if owed > 1:
            return owed - 1
        return 3 if other == "C" else 0


class PeaceOffer:
    """strat.g answers a run of defections with the cycle C, D, D, D, D, C."""

    start = 0

    def act(self, run: int) -> str:
        return defect_if(run >= 2)

    def update(self, run: int, own: str, other: str) -> int:
        return (run + 1) % 6 if other == "D" else 0


class StreakOrTrigger:
    """strat.h defects after three defections in a row, and for good after ten in all."""

    start = (0, 0)

    def act(self, state: tuple[int, int]) -> str:
        run, total = state
        return defect_if(run == 3 or total == 10)

    def update(self, state: tuple[int, int], own: str, other: str) -> tuple[int, int]:
        run, total = state
        return (min(run + 1, 3), min(total + 1, 10)) if other == "D" else (0, total)


class Mistrust:
    """strat.i punishes ever shorter runs of defections, and builds up mistrust as it does."""

    start = ("first", 1, 0, 0)

    def act(self, state: tuple[str, int, int, int]) -> str:
        return defect_if(state[0] == "D")

    def update(self, state: tuple[str, int, int, int], own: str, other: str) -> tuple[str, int, int, int]:
        action, patience, run, mistrust = state
        if action == "first":
            return ("C", patience, 0, 0) if other == "C" else ("D", patience, 1, 1)
        if other == "C":
            return defect_if(mistrust - 1 > 2), patience, 0, mistrust - 1
        if mistrust > 3:
            return "D", patience, 0, mistrust
        if run > patience:
            return "D", max(patience - 1, -1), 0, mistrust + 2
        return "C", patience, run + 1, mistrust
