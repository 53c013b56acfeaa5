"""The book: the cases, decisions and payments that are carried from one check to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from econflow.deposits.checking.cases import Case
from econflow.deposits.checking.decisions import OPEN, Decision
from econflow.deposits.checking.journal import Journal
from econflow.deposits.checking.sheets import Sheet
from econflow.deposits.model_file import State
from econflow.deposits.settings import Limits

Content = tuple[str, int, int, str, str]


@dataclass(frozen=True)
class Snapshot:
    """The accounts at the end of a day, which spare a later check with the same model from going back."""

    checker: str  # its identity
    day: int
    read: Callable[[], State]
    is_new: bool = False


@dataclass
class Book:
    """Days are numbers. A new book has none."""

    watching_since: int | None = None
    through: int | None = None
    cases: list[Case] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)  # only ever added to
    digests: dict[int, int] = field(default_factory=dict)  # of each day's deposits, to notice corrections
    stores: list[str] = field(default_factory=list)
    seen: dict[str, list[Content]] = field(default_factory=dict)  # what each source of decisions last held
    snapshots: list[Snapshot] = field(default_factory=list)
    journal: Journal = field(default_factory=Journal)
    limits: Limits = field(default_factory=Limits)
    new_numbers: dict[str, str] = field(default_factory=dict)
    # As the last check showed them, where that differs: with a day that is still open, or without closures.
    amended: list[Case] = field(default_factory=list)
    # For the desk, and not loaded: the last check's days, and the series of the weeks before.
    last_shown: int | None = None  # the sheets of later days are void
    sheets: list[Sheet] = field(default_factory=list)
    series: dict[int, Callable[[], pd.DataFrame]] = field(default_factory=dict)

    @property
    def shown_cases(self) -> list[Case]:
        amended = {case.key for case in self.amended}
        return [case for case in self.cases if case.key not in amended] + self.amended

    def take_in(self, source: str, decisions: list[Decision], who: str, when: str) -> None:
        """Add the rows that the source did not have when it was last seen."""
        before = set(self.seen.get(source, ()))
        self.decisions += [
            each._replace(who=who, when=when, source=source)
            for each in decisions
            if each.content not in before
        ]
        self.seen[source] = [each.content for each in decisions]

    def edits(self, source: str, listed: list[Decision]) -> list[Decision]:
        """Of a list of cases, without the rows that are still open as they were written."""
        decided = {content[:2] for content in self.seen.get(source, ())}
        return [each for each in listed if each.decision != OPEN or each.note or each.content[:2] in decided]
