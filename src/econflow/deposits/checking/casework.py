"""The life of a store's cases: they open, grow, and end when their money turns up. Time alone ends none."""

from dataclasses import dataclass

import numpy as np

from econflow.deposits.checking import reasons
from econflow.deposits.checking.cases import (
    DECLARED,
    MISSING,
    NEVER,
    REPEATED,
    SUSTAINED,
    TOO_HIGH,
    TOO_LOW,
    UNEXPECTED,
    UNREADABLE,
    WORSENING,
    WRONG_STORE,
    Case,
    Entry,
)
from econflow.deposits.checking.docket import Docket
from econflow.deposits.checking.knowledge import Knowledge
from econflow.deposits.checking.lasting import BACK, MOST_A_DEPOSIT
from econflow.deposits.checking.signals import NOTABLE, Signals

CARRIES_ON = 1.5  # standard errors, by which a deposit must be off to carry on the last one's case
SLIP = 2  # times the last deposit's excess level; one that is higher still is a case of its own
MATCH, WIDEST_MATCH = 3.5, 1 / 3  # two sums are the same money within so many standard errors, and this share
# A gap is taken to be the money of a case so many days old: at once, or if it would be flagged by itself.
FRESH_DAYS, REPAYMENT_DAYS = 7, 35
WHOLE_DEPOSIT = 0.4  # a smaller share of a deposit is no booking to the wrong store
SHORT_CASE = 3  # entries; such a case stops with one normal deposit, and a longer one needs two


@dataclass(frozen=True)
class Mark:
    """What a row says about a case."""

    case: Case
    flag: str  # empty if the day itself is in order
    money: float
    own_reason: str = ""  # if it is not the case's
    level_is_held: bool = False

    @property
    def reason(self) -> str:
        return reasons.about(self.case, self.own_reason) if self.own_reason else reasons.of_case(self.case)


class Casework:
    """One day's."""

    def __init__(self, docket: Docket, known: Knowledge, signals: Signals) -> None:
        self.docket, self.known, self.signals, self.scores = docket, known, signals, signals.scores
        self.situation, self.today = signals.situation, signals.situation.day.number
        self.marks: dict[int, Mark] = {}

    def book(self) -> dict[int, Mark]:
        """The marks are by the stores' positions."""
        stores = sorted(
            {*self.docket.running_stores(), *np.flatnonzero(self.signals.needs_casework).tolist()}
        )
        for store in stores:
            if self.situation.paid[store]:
                self._deposit(store)
            elif self.situation.absent[store] and (
                self.signals.missing[store] or self.docket.running(store, MISSING)
            ):
                self._absence(store)
        for store in sorted({*stores, *np.flatnonzero(self.situation.day.in_quarantine).tolist()}):
            self._unreadable(store)
        for store, mark in list(self.marks.items()):
            is_deposit = not self.situation.day.by_tills[store]
            if is_deposit and mark.case.opened == self.today and mark.case.flag in (MISSING, TOO_LOW):
                self._look_for_wrong_store(store, mark.case)
        for store, mark in self.marks.items():
            if (
                self.situation.day.by_tills[store]
                and mark.case.opened == self.today
                and mark.case.flag != UNREADABLE
            ):
                mark.case.kind = DECLARED
        return self.marks

    def _unreadable(self, store: int) -> None:
        """The case holds the takings that could not be checked."""
        case, day = self.docket.running(store, UNREADABLE), self.situation.day
        if day.in_quarantine[store]:
            takings = float(self.situation.normal_takings[store])
            case = case or self.docket.open(store, UNREADABLE, self.today, [])
            case.entries.append(Entry(self.today, self.today, takings, None, takings))
        elif case and self.situation.paid[store]:
            case.stopped = self.today

    def _absence(self, store: int) -> None:
        """The first entry holds all that the safe should have held before."""
        situation, today = self.situation, self.today
        takings = float(situation.normal_takings[store] * situation.routine.trades[store])
        if not (case := self.docket.running(store, MISSING)):
            before = float(self.known.account.safe[store] * situation.held[store])
            due = int(self.known.banking.overdue_since[store]) or today
            case = self.docket.open(
                store, MISSING, today, [Entry(today, due, before, 0, before)] * (before > 0)
            )
        case.entries.append(Entry(today, today, takings, 0, takings))
        money = case.money if case.opened == today else takings
        self.marks[store] = Mark(case, MISSING, money)

    def _deposit(self, store: int) -> None:
        flag = str(self.signals.flag[store])
        if missing := self.docket.running(store, MISSING):
            if not self._makes_up(store, missing):
                return
            flag = "" if flag in (TOO_LOW, MISSING) else flag
        for kind in (REPEATED, UNEXPECTED):
            if kind != flag and (case := self.docket.running(store, kind)):
                case.stopped = self.today
        if flag in (REPEATED, UNEXPECTED):
            return self._single(store, flag)
        if self._settles(store, bool(flag)):
            return
        lasting, carried_on = self.docket.lasting(store), self._carried_on(store)
        if lasting:
            self._go_on(store, lasting, carried_on, bool(flag))
        elif carried_on:
            self._turn_lasting(store, carried_on)
        if flag and not carried_on:
            self._single(store, flag)
        if self.signals.sustained[store] and flag in ("", TOO_LOW) and not (lasting or carried_on):
            self._sustained(store)

    def _single(self, store: int, flag: str) -> None:
        today, scores = self.today, self.scores
        deposited, money = float(self.situation.amount[store]), -float(scores.residual[store])
        day = today
        if flag in (REPEATED, UNEXPECTED):
            money = -abs(float(scores.repeated[store]) if flag == REPEATED else deposited)
        elif flag == MISSING:
            day = int(self.known.banking.overdue_since[store])
        elif flag == TOO_LOW and not self.situation.routine.young[store]:
            money, day = float(scores.loss[store]), int(scores.loss_day[store])
        then = deposited if day == today else self.known.lasting.deposited_on(day, store)
        entry = Entry(today, day, money, then, max(then + money, 0))
        reason = reasons.of_deposit(flag, entry, self.signals, store, self.docket.currencies[store])
        if flag == REPEATED and (case := self.docket.running(store, REPEATED)):
            case.entries.append(entry)
        else:
            case = self.docket.open(store, flag, today, [entry], reason)
            case.stopped = today if flag == MISSING else NEVER
        self.marks[store] = Mark(case, flag, abs(money), reason)

    def _makes_up(self, store: int, case: Case) -> bool:
        """A deposit after an absence. Says whether it brought all the money."""
        today, statement = self.today, self.signals.statement
        still_short = -float(self.scores.residual[store] * self.situation.held[store])
        smallest_day = min((entry.expected for entry in case.entries if entry.expected), default=0)
        if still_short < min(
            MATCH * statement.error[store], max(smallest_day / 2, WIDEST_MATCH * case.money / 2)
        ):
            self._settle(store, case)
            return True
        case.stopped, deposited = today, float(self.situation.amount[store])
        of_the_day = float(statement.takings.amount[store] - statement.takings.kept[store])
        surplus = deposited - of_the_day
        if (
            abs(surplus)
            < MATCH * np.sqrt(statement.takings.variance + 2 * statement.takings.kept_variance)[store]
        ):
            self.marks[store] = Mark(case, "", 0, reasons.still_open(case))
        elif surplus > 0:
            case.repay(today, min(surplus, case.money - still_short / 2))
            self.marks[store] = Mark(case, "", 0, reasons.partly_settled(case))
        else:
            case.entries.append(Entry(today, today, -surplus, deposited, of_the_day))
            self.marks[store] = Mark(case, TOO_LOW, -surplus, reasons.short_again(case, -surplus))
        return False

    def _settles(self, store: int, is_flagged: bool) -> bool:
        """Whether today's gap is the money of an earlier case, coming back."""
        gap, error = float(self.scores.residual[store]), float(self.scores.error[store])
        if self.docket.lasting(store):
            gap = float(self.situation.amount[store] - self.signals.normal[store])
        if abs(gap) < NOTABLE * error:
            return False
        oldest = self.today - (REPAYMENT_DAYS if is_flagged and gap > 0 else FRESH_DAYS)
        for case in self.docket.booked_since(store, oldest):
            money = case.money
            may_return = case.flag not in (UNEXPECTED, UNREADABLE, WRONG_STORE) and (
                gap > 0 or not case.is_lasting
            )
            if (
                may_return
                and not case.is_against_tills
                and abs(money - gap) < min(MATCH * error, WIDEST_MATCH * abs(money))
            ):
                if case.is_running and case.is_lasting:
                    self.known.levels.release(store, self.today, case.first_day, is_back=True)
                self._settle(store, case)
                return True
        return False

    def _settle(self, store: int, case: Case) -> None:
        case.ended = self.today
        self.marks[store] = Mark(case, "", 0, reasons.settled(case))

    def _carried_on(self, store: int) -> Case | None:
        """The case of the last deposit, if this one is off like it."""
        if not (case := self.docket.running(store, TOO_LOW, TOO_HIGH)):
            return None
        # By the regression too, which is to follow the store's level from here on.
        amount, share = self.situation.amount[store], case.share() or np.inf
        statements = (self.signals.statement, self.situation.by_regression)
        is_alike = all((1 - amount / each.expected[store]) / share > 1 / 2 for each in statements)
        is_alike &= amount < SLIP * max(1 - share, 1) * self.signals.statement.expected[store]
        if is_alike and abs(self.scores.residual[store]) > CARRIES_ON * self.scores.error[store]:
            return case
        case.stopped = self.today
        return None

    def _turn_lasting(self, store: int, case: Case) -> None:
        deposited, expected = float(self.situation.amount[store]), float(self.signals.normal[store])
        case.entries.append(Entry(self.today, self.today, expected - deposited, deposited, expected))
        self.known.levels.hold(store, self.today, case, float(self.known.regression.level[store]))
        self.marks[store] = Mark(case, case.flag, abs(expected - deposited))

    def _go_on(self, store: int, case: Case, carried_on: Case | None, is_flagged: bool) -> None:
        """Measured against the level before the case. What is flagged on top of it is a case of its own.

        If the next deposit has `carried_on` with that, the level has moved again, and the two cases are one.
        """
        today, lasting, levels = self.today, self.known.lasting, self.known.levels
        if lasting.recovery[store] >= (BACK if len(case.entries) > SHORT_CASE else MOST_A_DEPOSIT):
            case.stopped = today
            levels.release(store, today, case.first_day, is_back=True)
            self.marks[store] = Mark(case, "", 0, reasons.back(case))
            return
        deposited, normal = float(self.situation.amount[store]), float(self.signals.normal[store])
        residual, flag = float(self.scores.residual[store]), case.flag
        if (
            lasting.recovery[store] >= MOST_A_DEPOSIT
            and deposited / normal > 1 - lasting.share[store] / 2 > 0
        ):
            self.marks[store] = Mark(case, "", 0, reasons.still_open(case))
            return
        money = normal - deposited + residual * (is_flagged and not carried_on)
        case.entries.append(Entry(today, today, money, deposited, normal))
        lasting.share[store] = case.telling_share()
        if carried_on:
            carried_on.ended = today
            case.entries.append(Entry(today, carried_on.first_day, carried_on.money))
            lasting.test_from(store, today, carried_on.first_day)
        elif self.signals.sustained[store] and case.money > 0:
            case.worsened, flag = today, WORSENING
            lasting.test_from(store, today, today - int(self.signals.shortfalls.days[store]))
        if carried_on or (residual > MATCH * self.scores.error[store] and not is_flagged):
            levels.jump(store, today, deposited / self.signals.statement.expected[store])
        self.marks[store] = Mark(case, flag, abs(money), level_is_held=True)

    def _sustained(self, store: int) -> None:
        """The case reaches back to where the shortfall began, and takes in the single ones since."""
        today, found = self.today, self.signals.shortfalls
        level, days = self.known.lasting.since_onset(
            today, store, float(found.level[store]), int(found.days[store])
        )
        entries = [
            Entry(today, day, expected - deposited, deposited, expected) for day, deposited, expected in days
        ]
        if sum(entry.money for entry in entries) <= 0:
            return
        singles = [each for each in self.docket.booked_since(store, entries[0].day) if each.flag == TOO_LOW]
        case = self.docket.open(store, SUSTAINED, today, entries)
        for each in singles:
            if each.first_day >= case.first_day and not each.is_lasting:
                each.ended, case.since = today, min(case.since, each.since)
        self.known.levels.hold(store, today, case, level)
        self.marks[store] = Mark(case, SUSTAINED, case.money)

    def _look_for_wrong_store(self, store: int, case: Case) -> None:
        """A whole deposit that one store lacks, and that another had too much of since its last."""
        today, entry, error = self.today, case.entries[0], float(self.scores.error[store])
        if case.ended != NEVER or case.share() < WHOLE_DEPOSIT or case.is_lasting:
            return
        lacking = sum(each.money for each in case.entries if each.day == entry.day)
        excesses = self.docket.excesses_since(int(self.known.banking.last_banked[store]) + 1, case.currency)
        gaps = [
            (abs(other.money + lacking), index)
            for index, other in enumerate(excesses)
            if other.store != case.store
        ]
        if not gaps or min(gaps)[0] > min(2 * MATCH * error, WIDEST_MATCH * lacking):
            return
        other = excesses[min(gaps)[1]]
        reason = reasons.wrong_store(case, other)
        moved = Entry(
            today, other.first_day, -other.money, self.known.lasting.deposited_on(other.first_day, store)
        )
        both = self.docket.open(store, WRONG_STORE, today, [moved], reason)
        both.members, both.stopped, both.since, other.ended = [other.store], today, other.since, today
        if case.last_day == entry.day:
            case.ended = today
        else:
            case.entries.append(Entry(today, entry.day, -lacking))
        if not self.situation.paid[store] and case.ended == today:
            self.known.forget_safe(store)
            self.situation.absent[store] = False  # it has banked, though under another number
        self.marks[store] = Mark(both, WRONG_STORE, both.money, reason)
        if other.opened == today:
            self.marks[self.docket.positions[other.store]] = Mark(both, WRONG_STORE, 0, reason)
