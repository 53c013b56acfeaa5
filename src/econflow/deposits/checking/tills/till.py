"""What is remembered of a store that declares its takings: its cash in transit, and how it banks that."""

from dataclasses import dataclass, field
from typing import NamedTuple

from econflow.deposits.checking.tills.carry import Carry
from econflow.deposits.models.week import WEEK

# What is special about an item. Its day had no figure, it is from before the first, it is left of a deposit,
# it may be in a deposit that could not be read, or it is in a group's case.
ESTIMATE, OPENING, REST, UNSEEN, IN_GROUP = "estimate", "opening", "rest", "unseen", "in group"
LONGEST_LAG = 3  # days of takings that a deposit leaves for the next; longer lags are counted together
FIRST_WAIT, LONGEST_WAIT = 6, 14  # days of takings in transit: until a habit is known, and at the most
KNOWN_AFTER, REMEMBERED = 10, 150  # deposits
DUE, FEWEST_WEEKS = 0.85, 3  # a store is due on a weekday on which it has banked so often, so many times
RETURNS_STEP = 1 / 20  # of the moving average
# The shares of deposits that bring earlier money: of a store that splits, and of one that keeps a share over.
SOMETIMES, KEEPS = 0.01, 0.2
KEPT_FIGURES = 8
RARELY_SILENT = 0.02  # the share of trading days with neither a figure nor money, below which one is a case


class Item(NamedTuple):
    """One day's takings that are not banked yet."""

    day: int
    money: float
    variance: float = 0.0  # above zero if it is only estimated
    state: str = ""

    @property
    def is_owed(self) -> bool:
        return self.state in ("", REST)


class Reading(NamedTuple):
    day: int
    deposit: float
    transit: list[Item]  # before it
    stop: int  # the items that it was taken to cover
    cost: float


@dataclass(slots=True)
class Till:
    last_declared: int = 0  # a day's number
    last_takings: float = 0.0
    is_active: bool = False
    transit: list[Item] = field(default_factory=list)
    kept: float = 0.0  # of the float
    last: Reading | None = None  # of the last deposit, which the next may show to be wrong
    # The shortfalls inside the tolerance since their sum was last nothing: day, gap, deposited and expected.
    small: list[tuple[int, float, float, float]] = field(default_factory=list)
    small_sum: float = 0.0
    in_order: int = 0  # deposits in a row
    carry: Carry | None = None  # for a store that keeps a share over
    figures: list[Item] = field(default_factory=list)  # the latest, for such a store
    # Its habit.
    deposits: int = 0
    lags: list[int] = field(default_factory=lambda: [0] * (LONGEST_LAG + 1))
    waits: dict[int, int] = field(
        default_factory=dict
    )  # days of takings at a deposit: which last had so many
    banked: list[float] = field(default_factory=lambda: [0.0] * WEEK)  # the share of each weekday
    weeks: list[int] = field(default_factory=lambda: [0] * WEEK)
    missed_its_day: bool = False  # since the last deposit, as it was shut or the banks were
    returns: float = 0.0
    return_count: int = 0
    days: int = 0
    silent_days: int = 0

    @property
    def owed(self) -> list[Item]:
        return [item for item in self.transit if item.is_owed]

    @property
    def longest_wait(self) -> int:
        """The most days of takings that may be in transit after a day without a deposit."""
        seen = [wait for wait, deposit in self.waits.items() if deposit > self.deposits - REMEMBERED]
        usual = max([*seen, FIRST_WAIT if self.deposits < KNOWN_AFTER else 1])
        return min(usual * (1 + self.missed_its_day), LONGEST_WAIT)

    @property
    def splits(self) -> bool:
        return self.return_count > 1 and self.returns > SOMETIMES

    @property
    def banks_each_day_that_day(self) -> bool:
        chances = [share for share, weeks in zip(self.banked, self.weeks, strict=True) if weeks]
        return not self.carry and self.lags[0] == max(self.lags) and sum(chances) >= DUE * len(chances)

    def is_due(self, weekday: int) -> bool:
        return self.banked[weekday] > DUE and self.weeks[weekday] >= FEWEST_WEEKS

    def declare(self, day: int, figure: float) -> None:
        self.transit.append(item := Item(day, figure))
        self.last_takings, self.days = figure, self.days + 1
        self.figures = [*self.figures[1 - KEPT_FIGURES :], item] if self.carry else []

    def note_day(self, weekday: int, has_banked: bool) -> None:
        """One on which it had something to bank."""
        self.weeks[weekday] += 1
        self.banked[weekday] += (has_banked - self.banked[weekday]) / min(self.weeks[weekday], 26)

    def note_deposit(self, wait: int, brings_earlier_money: bool) -> None:
        """A thief never brings money back, so no theft is taken for a habit."""
        if not self.missed_its_day:
            self.waits[wait] = self.deposits
        self.deposits, self.missed_its_day = self.deposits + 1, False
        self.return_count += brings_earlier_money
        self.returns += (brings_earlier_money - self.returns) * max(RETURNS_STEP, 1 / (self.deposits + 1))
        if not self.carry and self.return_count > 2 and self.returns > KEEPS:
            self.carry, self.last = Carry(), None

    def take(self, money: float) -> list[Item]:
        """Remove so much from the oldest items on, and return those that it reaches."""
        reached = []
        while self.transit and (money > 0 or self.transit[0].money < 0):
            reached.append(item := self.transit.pop(0))
            money -= item.money
        if money < 0 or (not self.transit and money):
            self.transit.insert(0, Item(reached[-1].day if reached else self.last_declared, -money, 0, REST))
        return reached
