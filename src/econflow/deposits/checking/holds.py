"""How much of a deposit stays held, once the decisions are laid over its doubts."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from econflow.deposits.checking.cases import Case, CaseKey
from econflow.deposits.checking.decisions import CONFIRMED, DESK, EXPLAINED, NEW_LEVEL, OVER, Decisions
from econflow.deposits.checking.journal import Deposit, Doubt
from econflow.deposits.checking.standing import names_of

# The states of a doubt, from the one that most needs a person.
WAITING, UNDECIDED, WRONG, CLEARED = STATES = ("second person", "undecided", "confirmed wrong", "cleared")


class Hold(NamedTuple):
    mills: int
    state: str
    reason: str


class Holds:
    def __init__(self, doubts: Iterable[Doubt], cases: Iterable[Case], decisions: Decisions) -> None:
        self.decisions = decisions
        self.cases: dict[CaseKey | None, Case] = {case.key: case for case in cases}
        self.doubts: dict[Deposit, list[Doubt]] = defaultdict(list)
        for doubt in doubts:
            self.doubts[doubt.deposit].append(doubt)

    def of(self, deposit: Deposit, unreleased: int) -> Hold:
        """What has been released stays so: a later doubt takes nothing back."""
        holds = sorted(map(self._hold, self.doubts[deposit]), key=lambda hold: STATES.index(hold.state))
        return holds[0]._replace(mills=max(0, min(unreleased, sum(hold.mills for hold in holds))))

    def leading(self, deposit: Deposit) -> Doubt:
        """Of its doubts, the one that most needs a person."""
        return min(self.doubts[deposit], key=lambda doubt: STATES.index(self._hold(doubt).state))

    def names(self, doubt: Doubt) -> list[str]:
        """Those under which it is decided."""
        return names_of(case) if (case := self.cases.get(doubt.case)) else [(doubt.case or doubt)[0]]

    def _hold(self, doubt: Doubt) -> Hold:
        case = self.cases.get(doubt.case)
        of_names = (
            [*self.decisions.covering(name, doubt.day, doubt.day, case, "" if case else OVER)]
            for name in self.names(doubt)
        )
        # A new level covers the days after those it names, but must not let a single slip on them pass.
        latest_first = [
            each
            for each in next(filter(None, of_names), [])
            if (doubt.day <= each.last or (case and case.is_lasting)) and each.number >= doubt.decided_before
        ]
        clearing = [*takewhile(lambda each: each.decision in (EXPLAINED, NEW_LEVEL), latest_first)]
        if not clearing:
            is_wrong = bool(latest_first) and latest_first[0].decision == CONFIRMED
            how = "Confirmed as wrong, and held until the export is corrected" if is_wrong else "Held"
            return Hold(doubt.mills, WRONG if is_wrong else UNDECIDED, f"{how}: {doubt.reason}")
        # A file does not tell who wrote it.
        people = dict.fromkeys(each.who for each in reversed(clearing) if each.source == DESK)
        if doubt.needs_two and len(people) < 2:
            who = f"a second person beside {next(iter(people))}" if people else "two people at the desk"
            return Hold(doubt.mills, WAITING, f"Held, as the release needs {who}: {doubt.reason}")
        by = f" by {' and '.join(people)}" if people else ""
        return Hold(0, CLEARED, f"Released, as decided{by} ({clearing[0].decision}): {doubt.reason}")
