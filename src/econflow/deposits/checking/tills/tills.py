"""The stores that declare their takings, on their way through a panel.

For those, the peers judge the declared figure as if it were a daily deposit, and the real deposits are
matched against the figures.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from pydantic import TypeAdapter

from econflow.deposits.checking import reasons
from econflow.deposits.checking.banking import Routine
from econflow.deposits.checking.cases import NOT_BANKED, SHARED, Case, Entry
from econflow.deposits.checking.casework import REPAYMENT_DAYS, Mark
from econflow.deposits.checking.day import Day, day_number
from econflow.deposits.checking.docket import Docket
from econflow.deposits.checking.group_cases import SETTLED
from econflow.deposits.checking.knowledge import Knowledge
from econflow.deposits.checking.situation import Situation
from econflow.deposits.checking.statuses import NOT_JUDGED, OK, PENDING
from econflow.deposits.checking.tills.by_balance import ByBalance
from econflow.deposits.checking.tills.by_days import ByDays
from econflow.deposits.checking.tills.carry import Carry
from econflow.deposits.checking.tills.claims import Claims
from econflow.deposits.checking.tills.matching import CENT
from econflow.deposits.checking.tills.store_day import Outcome
from econflow.deposits.checking.tills.till import (
    ESTIMATE,
    HIATUS,
    IN_GROUP,
    LONGEST_LAG,
    OPENING,
    UNSEEN,
    Item,
    Till,
)
from econflow.deposits.models.distribution import Prediction
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import Limits

LONGEST_SILENCE = 56  # days with neither figures nor money, after which a store has stopped for good
LAG_KNOWN_AFTER = 4  # deposits
MODEL_DAYS = 42  # until a model that was fitted to such a store's deposits has followed its takings
OPENING_SPREAD = 2.5  # days of takings; what a store holds before its first figure is hardly known
LAG_PRIOR = 0.1 * 0.5 ** np.arange(LONGEST_LAG + 1)  # deposits, imagined for each lag of the chain
_STORED = TypeAdapter(list[Till | None])


@dataclass(frozen=True)
class Reconciled:
    """One day's. Arrays have one value a store, in its currency."""

    outcomes: dict[int, Outcome]
    group_marks: list[Mark]
    declared: Array
    in_transit: Array
    transit_since: Array  # a day's number

    def replacing(self, prediction: Prediction, amounts: Array) -> Prediction:
        """The tills' figures take the place of the estimate."""
        stores = [*self.outcomes]
        outcomes = self.outcomes.values()
        expected, margin = np.array(
            [[each.expected for each in outcomes], [each.margin for each in outcomes]]
        )
        is_awaited = np.array([each.status != OK for each in outcomes]) | (amounts[stores] != 0)
        columns = [each.copy() for each in vars(prediction).values()]
        for column, values in zip(
            columns, (is_awaited, expected, expected - margin, expected + margin), strict=True
        ):
            column[stores] = values
        return Prediction(*columns)


class Tills:
    def __init__(
        self, panel: Panel, known: Knowledge, limits: Limits, positions: Array, state: str | None
    ) -> None:
        self.known, self.declared, self.offset = known, panel.declared, day_number(panel.days[0])
        self.currency, self.limits = panel.currency, limits
        stored = _STORED.validate_json(state) if state else []
        self.tills = {
            store: till
            for store, at in enumerate(positions.tolist())
            if stored and at >= 0 and (till := stored[at])
        }
        self.count, self.today = len(positions), list[int]()

    def state(self) -> str | None:
        return _STORED.dump_json([*map(self.tills.get, range(self.count))]).decode() if self.tills else None

    def as_declared(self, day: Day) -> Day:
        """The day as the peers are to judge it."""
        figures = self._figures(day)
        declaring = np.flatnonzero(~np.isnan(figures)).tolist()
        if begun := [
            store for store in declaring if not (store in self.tills and self.tills[store].is_active)
        ]:
            self._begin(begun, day, figures)
        for store in declaring:
            self.tills[store].last_declared = day.number
        self.today = [
            store for store, till in self.tills.items() if till.is_active and self._serves(store, till, day)
        ]
        if not self.today:
            return day
        # A first deposit may have been the same as its day's figure by chance.
        sure = [store for store in self.today if self.tills[store].deposits == LAG_KNOWN_AFTER]
        if late := [
            each for each in sure if self.tills[each].is_late and not self.known.regression.of_tills[each]
        ]:
            self._relearn(late, day)
        routine = self.known.banking.routine(day, self.known.regression.factors.trading(day.weekday))
        self.is_shut = (routine.trades == 0) | routine.may_be_shut
        (covered := np.zeros(self.count, dtype=bool))[self.today] = True
        amount = np.where(figures > 0, figures, np.where(self.is_shut & day.is_complete, 0, np.nan))
        return replace(
            day,
            amount=np.where(covered, amount, day.amount),
            deposits=np.where(covered, amount > 0, day.deposits),
            repeated=day.repeated * ~covered,
            by_tills=covered,
        )

    def reconcile(self, day: Day, today: Situation, docket: Docket) -> Reconciled | None:
        if not self.today:
            return None
        self.docket, self.day, figures = docket, day, self._figures(day)
        self._add_takings(day, today, figures)
        # A store that has never banked has no known cell, and yet no deposit.
        amounts = np.where(np.isnan(day.amount) & ~day.in_quarantine & day.is_complete, 0, day.amount)
        outcomes, marks = self._absent_together(amounts)
        tolerance, floats = self.limits.tolerance, (self.limits.cash_float or 0) * day.rate
        own = np.array([self.tills[store].lags for store in self.today])
        lags = own.sum(axis=0) + self._seen_at_once(amounts, figures) + LAG_PRIOR
        lag_costs = np.log((own.sum(axis=1, keepdims=True) + 1) / (own + lags / lags.sum()))
        in_transit, since = np.full(self.count, np.nan), np.zeros(self.count, dtype=int)
        of_stores, waiting = (each[self.today].tolist() for each in (amounts, floats, day.holiday)), []
        for store, amount, cash_float, holiday, costs in zip(
            self.today, *of_stores, lag_costs.tolist(), strict=True
        ):
            till = self.tills[store]
            if store not in outcomes:
                claims = Claims(docket, store, day.number)
                judge = (ByBalance if till.carry else ByDays)(
                    till, claims, day.number, docket.currencies[store], tolerance, cash_float, self._repay
                )
                outcomes[store] = self._outcome(judge, amount, holiday, costs)
            waiting.append(till.in_transit(day.number))
        in_transit[self.today], since[self.today] = zip(*waiting, strict=True)
        return Reconciled(outcomes, marks, figures, in_transit, since)

    def _outcome(
        self, own: ByDays | ByBalance, amount: float, is_holiday: bool, lag_costs: list[float]
    ) -> Outcome:
        till, day = own.till, self.day
        if math.isnan(amount):
            till.readings = []
            till.transit = [
                item._replace(state=UNSEEN) if item.is_owed and day.is_complete else item
                for item in till.transit
            ]
            status = (
                (NOT_JUDGED, "A row of this day is in quarantine")
                if day.is_complete
                else (PENDING, "Not reported yet")
            )
            return Outcome(*status, sum(item.money for item in till.owed), 0)
        is_due, has_traded = till.is_due(day.weekday), till.last_declared == day.number
        if day.is_complete and not is_holiday and (amount or (has_traded and till.transit)):
            till.note_day(day.weekday, bool(amount))
        if not amount:
            till.missed_its_day |= is_holiday or (is_due and not has_traded)
            return own.no_deposit(is_due and has_traded and not is_holiday)
        if isinstance(own, ByBalance):
            assert till.carry
            return own.deposit(amount, till.carry, day.is_complete)
        return own.deposit(amount, lag_costs, day.is_complete)

    def _figures(self, day: Day) -> Array:
        return (
            np.full(self.count, np.nan) if self.declared is None else self.declared[day.number - self.offset]
        )

    def _begin(self, stores: list[int], day: Day, figures: Array) -> None:
        """What a store's account holds becomes its first cash in transit."""
        known, account = self.known, self.known.account
        keeps = known.regression.keepers()
        for store in stores:
            till, safe = self.tills.setdefault(store, Till()), account.safe[store] + account.doubtful[store]
            till.is_active, till.readings, till.unplaced = True, [], 0
            till.transit = [Item(day.number - 1, float(safe), float(account.variance[store]), OPENING)]
            if keeps[store] and not till.deposits:
                till.carry = Carry()
        is_same = np.abs(day.amount - figures) <= self.limits.tolerance * figures
        self._relearn([store for store in stores if not is_same[store]], day)
        known.banking.gap[stores] = 0
        known.forget_safe(stores)

    def _relearn(self, stores: list[int], day: Day) -> None:
        """What was learnt from a store's deposits holds for its takings only if the two are the same."""
        known = self.known
        known.start_anew([store for store in stores if known.levels.held[store] == 1])
        known.regression.turn_to_tills(stores)
        known.nowcaster.settled_on[stores] = day.number + MODEL_DAYS

    def _serves(self, store: int, till: Till, day: Day) -> bool:
        """A daily deposit that holds no declared day is left to the peers, who see more in it."""
        if till.last_declared == day.number:
            return True
        # One that banks nothing either stays, since the peers could not tell what it owes.
        is_over = day.amount[store] > 0 or day.number - till.last_declared > LONGEST_SILENCE
        if day.number - till.last_declared > HIATUS and is_over and (till.carry or not till.owed):
            till.is_active = False
            if not till.banks_each_day_that_day:
                self.known.regression.of_tills[store] = False
                self.known.banking.reset(store)  # which has been learning the tills' habit
            return False
        return bool(till.transit) or not (day.amount[store] > 0 and till.banks_each_day_that_day)

    def _add_takings(self, day: Day, today: Situation, figures: Array) -> None:
        estimates, variances = today.normal_takings, today.statement.takings.variance * today.held**2
        trades = (today.routine.trades > 0) & (variances > 0)
        for store, figure in zip(self.today, np.nan_to_num(figures[self.today]).tolist(), strict=True):
            till = self.tills[store]
            if till.transit and (first := till.transit[0]).state == OPENING and first.day == day.number - 1:
                usual = abs(figure) or float(estimates[store])
                till.transit[0] = first._replace(
                    money=first.money + usual, variance=first.variance + (OPENING_SPREAD * usual) ** 2 + CENT
                )
            if figure:
                till.declare(day.number, figure)
            elif trades[store]:
                state = UNSEEN if self.is_shut[store] else ESTIMATE
                till.transit.append(Item(day.number, float(estimates[store]), float(variances[store]), state))

    def _seen_at_once(self, amounts: Array, figures: Array) -> Array:
        """The deposits that are plainly today's takings tell of the chain's lag, also on its first day."""
        count = np.sum(np.abs(amounts - figures) <= self.limits.tolerance * figures)
        is_usual = count > np.sum((amounts > 0) & (figures > 0)) / 4
        return np.eye(LONGEST_LAG + 1)[0] * count * is_usual

    def _absent_together(self, amounts: Array) -> tuple[dict[int, Outcome], list[Mark]]:
        """As when an export is cut or lost. The money is in one case, and still comes with later deposits."""
        day, due, chance = self.day, np.zeros(self.count, dtype=bool), np.zeros(self.count)
        tills = {store: self.tills[store] for store in self.today} if day.is_complete else {}
        stores = [
            store
            for store, till in tills.items()
            if till.last_declared == day.number and till.is_due(day.weekday)
        ]
        due[stores], chance[stores] = True, [tills[store].banked[day.weekday] for store in stores]
        due &= ~day.holiday
        routine = Routine(due, due, ~due, chance, 1 - chance, due, chance, np.zeros(self.count, dtype=bool))
        outcomes, marks = {}, []
        for finding in self.known.groups.absences(day, routine, day.amount if day.is_lost else amounts):
            stores, money = (
                [each for each in np.flatnonzero(finding.stores).tolist() if each not in outcomes],
                0.0,
            )
            for store in stores:
                till = self.tills[store]
                money += (owed := sum(item.money for item in till.owed)) / day.rate[store]
                till.transit = [
                    item._replace(state=IN_GROUP) if item.is_owed else item for item in till.transit
                ]
                till.missed_its_day, till.readings = True, []
                outcomes[store] = Outcome(
                    NOT_JUDGED, f"Absent with many others; see {finding.group}", owed, 0
                )
            if money > 0:
                entry = Entry(day.number, day.number, money, 0, money)
                reason = reasons.of_finding(finding, entry, len(stores), int(due.sum()), self.currency)
                members = [self.docket.names[store] for store in stores]
                case = Case(
                    finding.group,
                    SHARED,
                    day.number,
                    self.currency,
                    [entry],
                    reason,
                    day.number,
                    NOT_BANKED,
                    members,
                    stopped=day.number,
                )
                self.docket.add(case)
                marks.append(Mark(case, SHARED, money, reason))
        for store in self.today if day.is_lost else ():
            outcomes.setdefault(
                store,
                Outcome(
                    NOT_JUDGED,
                    "The ledger says nothing of this day",
                    sum(item.money for item in self.tills[store].owed),
                    0,
                ),
            )
        return outcomes, marks

    def _repay(self, store: int, item: Item) -> None:
        today, name = self.day.number, self.docket.names[store]
        cases = self.docket.of_groups_since(max(item.day, today - REPAYMENT_DAYS))
        if case := next((each for each in cases if each.kind == NOT_BANKED and name in each.members), None):
            case.repay(today, item.money / float(self.day.rate[store]))
            if case.money < SETTLED * case.entries[0].money:
                case.ended = today
