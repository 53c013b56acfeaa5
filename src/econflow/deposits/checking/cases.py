"""A case: money that a store or a group owes or has in excess, from the day that the check saw it."""

from bisect import bisect
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple, Self

REPEATED, UNEXPECTED, MISSING, TOO_LOW, TOO_HIGH = "repeated", "unexpected", "missing", "too low", "too high"
SUSTAINED, WORSENING, WRONG_STORE, SHARED = "sustained", "worsening", "wrong store", "shared"
UNREADABLE = "unreadable"  # of a case alone; its rows are not judged
SHORT_OF_TAKINGS, OVER_TAKINGS = "short of takings", "over takings"
FLAGS = (
    *(REPEATED, UNEXPECTED, MISSING, TOO_LOW, TOO_HIGH, SUSTAINED, WORSENING, WRONG_STORE, SHARED),
    *(SHORT_OF_TAKINGS, OVER_TAKINGS),
)
LOST, ABSENT, TOTAL = "lost", "absent", "total"  # the kinds of a shared finding
# With tills: many stores have not banked their takings, one is overdue with them, or its figures are too low.
NOT_BANKED, OVERDUE, DECLARED = "not banked", "overdue", "declared"
SHARE_ENTRIES = 42  # the latest, which give a lasting case its present share
FADING = 0.75  # of its first share, which is measured too high since it was picked for being high
NEVER = 10**7  # a day's number
CaseKey = tuple[str, str, int, str]


class Entry(NamedTuple):
    """Days are numbers, as `day_number` gives them."""

    booked: int  # the day whose check made the entry
    day: int  # the day whose money it is
    money: float  # above zero if it is missing, and below if it is in excess or has turned up
    deposited: float | None = None  # on that day, as the ledger had it
    expected: float = 0.0


_BOOKED, _DAY, _MONEY, _EXPECTED = map(attrgetter, ("booked", "day", "money", "expected"))


def _share(entries: list[Entry]) -> float:
    expected = sum(map(_EXPECTED, entries))
    return sum(map(_MONEY, entries)) / expected if expected else 0.0


@dataclass
class Case:
    """Entries are only ever added, so the case as it stood on any earlier day can be told from them."""

    store: str  # or a group's name
    flag: str
    opened: int
    currency: str
    entries: list[Entry] = field(default_factory=list)
    reason: str = ""  # of its first entry
    since: int = 0  # the day on which the clerk first saw it, or a case that it has taken in
    kind: str = ""  # of a shared finding, or of a case with tills
    members: list[str] = field(default_factory=list)  # of a shared finding, or the wrong store
    worsened: int = NEVER
    stopped: int = NEVER  # the day on which it was seen not to go on
    ended: int = NEVER  # the day on which its money turned up, or another case took it in

    @property
    def key(self) -> CaseKey:
        return self.store, self.flag, self.opened, self.kind

    @property
    def money(self) -> float:
        return sum(map(_MONEY, self.entries))

    @property
    def days(self) -> list[int]:
        """Of each entry."""
        return list(map(_DAY, self.entries))

    @property
    def first_day(self) -> int:
        return min(map(_DAY, self.entries))

    @property
    def last_day(self) -> int:
        return max(map(_DAY, self.entries))

    @property
    def is_running(self) -> bool:
        return self.stopped == self.ended == NEVER

    @property
    def is_lasting(self) -> bool:
        """Whether it is about a store's level, and not about single deposits."""
        goes_on = self.flag in (TOO_LOW, TOO_HIGH) and len(self.entries) > 1 and self.entries[1].expected > 0
        return goes_on or self.flag == SUSTAINED

    @property
    def is_against_tills(self) -> bool:
        return self.flag in (SHORT_OF_TAKINGS, OVER_TAKINGS) or self.kind == NOT_BANKED

    @property
    def is_shortfall(self) -> bool:
        return self.flag == SUSTAINED or self.entries[0].money > 0

    @property
    def day_count(self) -> int:
        return len(set(map(_DAY, self.entries)))

    @property
    def customer(self) -> str:
        """Of a finding that a customer's stores share."""
        return self.store[len("(customer ") : -1] if self.store.startswith("(customer ") else ""

    def share(self, latest: int | None = None) -> float:
        """Of the expected money that is missing, over all entries or the `latest` so many."""
        return _share(self.entries[-latest:] if latest else self.entries)

    def telling_share(self) -> float:
        """The share that a lasting case must keep to go on. It does not fade as the store recovers."""
        at_first = _share(self._booked_by(self.entries[:2][-1].booked))
        return max(self.share(SHARE_ENTRIES), FADING * at_first, key=lambda share: share * at_first)

    def _booked_by(self, day: int) -> list[Entry]:
        return self.entries[: bisect(self.entries, day, key=_BOOKED)]

    def repay(self, booked: int, money: float) -> None:
        """Money that has turned up is set against the latest days first."""
        owed: dict[int, float] = {}
        for entry in self.entries:
            owed[entry.day] = owed.get(entry.day, 0) + entry.money
        for day in sorted(owed, reverse=True):
            if (part := min(money, owed[day])) > 0:
                self.entries.append(Entry(booked, day, -part))
                money -= part

    def as_of(self, day: int) -> Self:
        events = [event if event <= day else NEVER for event in (self.worsened, self.stopped, self.ended)]
        opening = self.store, self.flag, self.opened, self.currency
        return type(self)(
            *opening, self._booked_by(day), self.reason, self.since, self.kind, [*self.members], *events
        )

    def overlaps(self, other: "Case") -> bool:
        """Whether both are about the same days' money, on the same side."""
        return (
            self.store == other.store
            and self.is_shortfall == other.is_shortfall
            and (self.flag == UNREADABLE) == (other.flag == UNREADABLE)
            and self.is_against_tills == other.is_against_tills
            and self.first_day <= other.last_day
            and other.first_day <= self.last_day
        )

    def stored(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _STORED} | {"entries": list(self.entries)}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Self:
        return cls(**{name: stored[name] for name in _STORED}, entries=[*map(Entry._make, stored["entries"])])


_STORED = (
    "store",
    "flag",
    "opened",
    "currency",
    "reason",
    "since",
    "kind",
    "members",
    "worsened",
    "stopped",
    "ended",
)


def cases_as_of(cases: list[Case], day: int) -> list[Case]:
    return [case.as_of(day) for case in cases if case.opened <= day]
