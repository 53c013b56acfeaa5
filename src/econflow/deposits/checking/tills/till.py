"""What is remembered of a store that declares its takings: its cash in transit, and how it banks that."""

from dataclasses import dataclass, field
from typing import NamedTuple

from econflow.deposits.checking.tills.carry import Carry
from econflow.deposits.models.week import WEEK

# What is special about an item. Its day had no figure, it is from before the first, it is left of a deposit,
# it may be in an unreadable deposit, it is in a group's case, or the first deposits seem to hold it.
ESTIMATE, OPENING, REST, UNSEEN, IN_GROUP = "estimate", "opening", "rest", "unseen", "in group"
PRESUMED = "presumed"
OWED = ("", REST)
LONGEST_LAG = 5  # days of takings that a deposit leaves for the next; longer lags are counted together
# The most days of takings in transit: until a habit is known, which may be a weekly pick-up, and ever.
FIRST_WAIT, LONGEST_WAIT = 10, 18
KNOWN_AFTER, REMEMBERED = 10, 150  # deposits
DUE, FEWEST_WEEKS = 0.85, 3  # a store is due on a weekday on which it has banked so often, so many times
# A store splits if so many of its latest deposits, of so many, have brought the rest of an earlier one.
SPLITS, SPLITS_AMONG = 2, 60
KEEPS, KEEPS_AMONG = 3, 12  # it keeps a share over if so many were more than the takings
KEPT_FIGURES = 14
HIATUS = 7  # days without a figure, after which the peers alone judge a store's deposits again


class Item(NamedTuple):
    """One day's takings that are not banked yet."""

    day: int
    money: float
    variance: float = 0.0  # above zero if it is only estimated
    state: str = ""

    @property
    def is_owed(self) -> bool:
        return self.state in OWED

    @property
    def is_trading_day(self) -> bool:
        return not self.variance or self.state == ESTIMATE


class Reading(NamedTuple):
    day: int
    deposit: float
    transit: list[Item]  # before it
    stop: int  # the items that it was taken to cover
    cost: float
    lag: int | None  # if it was counted
    was_short: bool  # the one before it

    @property
    def covered(self) -> list[Item]:
        return self.transit[: self.stop]


@dataclass(slots=True)
class Till:
    last_declared: int = 0  # a day's number
    last_takings: float = 0.0
    is_active: bool = False
    transit: list[Item] = field(default_factory=list)
    kept: float = 0.0  # of the float
    readings: list[Reading] = field(default_factory=list)  # the latest, which the next may show to be wrong
    unplaced: float = 0.0  # of the first deposits, what no whole day's takings account for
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
    usual_wait: int = FIRST_WAIT  # the most days of takings in transit after a day without a deposit
    missed_its_day: bool = False  # since the last deposit, as it was shut or the banks were
    # The numbers of the latest deposits that brought a rest, and of those that were more than the takings.
    rests: list[int] = field(default_factory=list)
    excesses: list[int] = field(default_factory=list)
    was_short: bool = False  # the last one
    days: int = 0
    silences: int = 0  # spells of trading days with neither a figure nor money

    @property
    def owed(self) -> list[Item]:
        return [item for item in self.transit if item.state in OWED]

    @property
    def longest_wait(self) -> int:
        return min(self.usual_wait * (1 + self.missed_its_day), LONGEST_WAIT)

    @property
    def splits(self) -> bool:
        return len(self.rests) == SPLITS and self.rests[-1] > self.deposits - SPLITS_AMONG

    @property
    def keeps_a_share(self) -> bool:
        """A thief never brings money back, so no theft is taken for a habit."""
        return len(self.excesses) == KEEPS and self.excesses[0] > self.deposits - KEEPS_AMONG

    @property
    def is_late(self) -> bool:
        return self.lags[0] < max(self.lags)

    @property
    def banks_each_day_that_day(self) -> bool:
        chances = [share for share, weeks in zip(self.banked, self.weeks, strict=True) if weeks]
        return not (self.carry or self.is_late) and sum(chances) >= DUE * len(chances)

    def in_transit(self, today: int) -> tuple[float, int]:
        """The declared money, and the day since which it has been waiting."""
        money, since = self.kept, today
        for item in reversed(self.transit):
            if not item.variance:
                money, since = money + item.money, item.day
        return max(money, 0), since

    def is_due(self, weekday: int) -> bool:
        return self.banked[weekday] > DUE and self.weeks[weekday] >= FEWEST_WEEKS

    def declare(self, day: int, figure: float) -> None:
        self.transit.append(item := Item(day, figure))
        self.last_takings, self.days = figure, self.days + 1
        if self.carry:
            self.figures = [*self.figures[1 - KEPT_FIGURES :], item]

    def count_lag(self, reading: Reading, times: int = 1) -> None:
        if reading.lag is not None:
            self.lags[reading.lag] += times

    def note_day(self, weekday: int, has_banked: bool) -> None:
        """One on which it had something to bank."""
        self.weeks[weekday] += 1
        self.banked[weekday] += (has_banked - self.banked[weekday]) / min(self.weeks[weekday], 26)

    def note_deposit(self, wait: int, brings_rest: bool = False, is_excess: bool = False) -> None:
        """A wait that is longer than any before counts as one day longer."""
        if not self.missed_its_day:
            self.waits[wait := min(wait, self.usual_wait + 1, LONGEST_WAIT)] = self.deposits
        self.deposits, self.missed_its_day = self.deposits + 1, False
        if (
            wait > self.usual_wait
            or self.waits.get(self.usual_wait, -REMEMBERED) <= self.deposits - REMEMBERED
            or self.deposits == KNOWN_AFTER
        ):
            seen = [each for each, deposit in self.waits.items() if deposit > self.deposits - REMEMBERED]
            self.usual_wait = max([*seen, FIRST_WAIT if self.deposits < KNOWN_AFTER else 1])
        if brings_rest:
            self.rests = [*self.rests, self.deposits][-SPLITS:]
        if is_excess:
            self.excesses = [*self.excesses, self.deposits][-KEEPS:]

    def take(self, money: float) -> list[Item]:
        """Remove so much from the oldest items on, and return those that it reaches."""
        reached = []
        while self.transit and (money > 0 or self.transit[0].money < 0):
            reached.append(item := self.transit.pop(0))
            money -= item.money
        if money < 0 or (not self.transit and money):
            self.transit.insert(0, Item(reached[-1].day if reached else self.last_declared, -money, 0, REST))
        return reached
