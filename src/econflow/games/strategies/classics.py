"""Well-known strategies (Kies, section 2.1.2), and the test of exploration in his appendix E."""

from collections.abc import Mapping
from dataclasses import dataclass


def defect_if(condition: bool) -> str:
    return "D" if condition else "C"


@dataclass(frozen=True)
class Constant:
    action: str | Mapping[str, float]
    start = 0

    def act(self, state: int) -> str | Mapping[str, float]:
        return self.action

    def update(self, state: int, own: str, other: str) -> int:
        return state


@dataclass(frozen=True)
class Trigger:
    """Defects for good once it has seen `limit` defections."""

    limit: int
    start = 0

    def act(self, defections: int) -> str:
        return defect_if(defections == self.limit)

    def update(self, defections: int, own: str, other: str) -> int:
        return min(self.limit, defections + (other == "D"))


class NashReversion:
    """Defects for good once anyone has been seen to defect, itself too. The textbooks' grim trigger."""

    start = "C"

    def act(self, action: str) -> str:
        return action

    def update(self, action: str, own: str, other: str) -> str:
        return defect_if("D" in (action, own, other))


@dataclass(frozen=True)
class TitForTat:
    """Repeats what it saw, but lets a defection pass with the chance `forgiveness`."""

    forgiveness: float = 0.0
    start = "C"

    def act(self, last: str) -> str | dict[str, float]:
        return "C" if last == "C" else {"C": self.forgiveness, "D": 1 - self.forgiveness}

    def update(self, last: str, own: str, other: str) -> str:
        return other


class ContriteTitForTat:
    """Accepts the retaliation for a defection of its own."""

    start = "content"

    def act(self, mood: str) -> str:
        return defect_if(mood == "provoked")

    def update(self, mood: str, own: str, other: str) -> str:
        if mood == "content" and own != other:
            return "provoked" if other == "D" else "contrite"
        if (mood, other) == ("provoked", "C") or (mood, own) == ("contrite", "C"):
            return "content"
        return mood


class ForgiveAfterTwo:
    """Tit for tat that forgives a defection which follows two cooperations."""

    start = ""

    def act(self, recent: str) -> str:
        return defect_if(recent.endswith("D") and recent != "CCD")

    def update(self, recent: str, own: str, other: str) -> str:
        return (recent + other)[-3:]


class Pavlov:
    """Win-stay, lose-shift: cooperates when both were seen to do the same."""

    start = "C"

    def act(self, action: str) -> str:
        return action

    def update(self, action: str, own: str, other: str) -> str:
        return defect_if(own != other)


@dataclass(frozen=True)
class NetNice:
    """Defects while the other is more than `tolerance` defections ahead."""

    tolerance: int
    start = 0

    def act(self, ahead: int) -> str:
        return defect_if(ahead > self.tolerance)

    def update(self, ahead: int, own: str, other: str) -> int:
        return ahead + (other == "D") - (own == "D")


class CompareExploration:
    """Grim for nine rounds, then tit for tat that cooperates regardless in fifteen fixed rounds."""

    FREE_ROUNDS = frozenset({11, 15, 17, 23, 26, 28, 30, 34, 37, 38, 40, 51, 53, 56, 58})
    TRIGGERED = (0, "D")
    start = (1, "C")

    def act(self, state: tuple[int, str]) -> str:
        round_number, last = state
        return "C" if round_number in self.FREE_ROUNDS else last

    def update(self, state: tuple[int, str], own: str, other: str) -> tuple[int, str]:
        round_number, _ = state
        if state == self.TRIGGERED or (round_number < 10 and other == "D"):
            return self.TRIGGERED
        return min(round_number, max(self.FREE_ROUNDS)) + 1, other
