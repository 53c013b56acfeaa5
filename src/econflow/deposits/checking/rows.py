"""Each day's verdict as rows of the check's table. Amounts are in the reporting currency."""

from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.checking.banking import FEWEST_DEPOSITS
from econflow.deposits.checking.cases import SHARED, TOTAL
from econflow.deposits.checking.casework import Mark
from econflow.deposits.checking.day import date_of
from econflow.deposits.checking.decisions import EXPLAINED, NEW_LEVEL, Decisions
from econflow.deposits.checking.listing import Listing
from econflow.deposits.checking.standing import Closures, Standing, decision_on
from econflow.deposits.checking.statuses import FLAGGED, NOT_JUDGED, OK, PENDING
from econflow.deposits.checking.watch import Verdict
from econflow.deposits.panel import Array, Panel

LEAST_REPORTED = 0.2  # of the due stores, before a deposit of a day that is still open can be called ok
LEAST_SCORE = 1e-12
_TEXTS = ("store", "status", "flag", "reason", "currency", "source", "decision", "note", "customer", "covers")
OF_THE_TILLS = ("declared", "covers", "in_transit", "transit_age")  # columns that checks.csv does not have


class Rows:
    def __init__(self, panel: Panel, decisions: Decisions, closures: Closures, listing: Listing) -> None:
        self.panel, self.decisions, self.closures, self.listing = panel, decisions, closures, listing
        self.stores = {name: panel.stores[name].to_numpy(object) for name in ("currency", "customer")}
        self.names, self.sources = (
            panel.stores.index.to_numpy(object),
            np.array([*panel.sources, ""], dtype=object),
        )
        self.decided = [store for store, name in enumerate(self.names) if decisions.concern(name)]
        self.days: list[dict[str, Array]] = []
        self.findings: list[dict[str, Any]] = []

    def add(self, verdict: Verdict, row: int) -> None:
        """A row for each store, and one for each shared finding."""
        day, prediction, scores = verdict.day, verdict.prediction, verdict.signals.scores
        status, reason = _unflagged(verdict)
        score = np.min(
            [scores.short, scores.excess, scores.repeat, scores.unexpected, verdict.signals.shortfalls.score],
            axis=0,
        )
        count, rate = len(self.names), day.rate
        columns = {
            "store": self.names,
            "date": np.full(count, self.panel.days[row].to_numpy()),
            "actual": np.where(day.amount == 0, 0, day.amount / rate),
            "expected": prediction.expected / rate,
            "lower": prediction.lower / rate,
            "upper": prediction.upper / rate,
            "status": status,
            "flag": np.full(count, "", dtype=object),
            "reason": reason,
            "at_stake": np.zeros(count),
            "chance": prediction.chance,
            "amount_if_deposit": prediction.amount / rate,
            "currency": self.stores["currency"],
            "original_amount": day.amount,
            "rate": rate,
            "source": self.sources[self.panel.source[row]],
            "case_since": np.full(count, np.datetime64("NaT", "us")),
            "surprise": -np.log10(np.clip(score, LEAST_SCORE, 1)) + 0,
            "decision": np.full(count, "", dtype=object),
            "note": np.full(count, "", dtype=object),
            "customer": self.stores["customer"],
            "takings": verdict.owed / rate,
            **_of_the_tills(verdict),
        }
        outcomes = verdict.reconciled.outcomes if verdict.reconciled else {}
        for store, each in outcomes.items():
            status[store], reason[store], columns["covers"][store] = each.status, each.reason, each.covers
        against_tills = {store: each.mark for store, each in outcomes.items() if each.mark}
        for store in self.decided:
            if decision := self.decisions.on(self.names[store], day.number):
                columns["decision"][store], columns["note"][store] = decision.decision, decision.note
        for store, mark in (*verdict.marks.items(), *against_tills.items()):
            if not mark.flag:
                columns["reason"][store] = columns["reason"][store] or mark.reason
            for name, value in self._marked(mark, day.number, rate[store]).items() if mark.flag else ():
                columns[name][store] = value
        self.days.append(columns)
        self.findings += [
            self._finding(mark, day.number, row)
            for mark in (
                *verdict.group_marks,
                *(verdict.reconciled.group_marks if verdict.reconciled else ()),
            )
        ]

    def _marked(self, mark: Mark, day: int, rate: float) -> dict[str, Any]:
        """An explained flag is settled. One that nobody has decided on is open."""
        case = mark.case
        decision = decision_on(case, day, self.decisions) or decision_on(case, case.last_day, self.decisions)
        if decision and decision.decision in (EXPLAINED, NEW_LEVEL):
            reason = f"{decision.decision.capitalize()}: {mark.reason}"
            return {"status": OK, "reason": reason, "decision": decision.decision, "note": decision.note}
        if self.listing.is_small(case):
            return {"status": OK, "reason": f"Too little money for a case: {mark.reason}"}
        standing = Standing.of(case, self.decisions, self.closures)
        return {
            "status": FLAGGED,
            "flag": mark.flag,
            "reason": mark.reason,
            "at_stake": mark.money / rate,
            "case_since": date_of(standing.case.since).as_unit("us").to_numpy(),
            "decision": standing.decision,
            "note": standing.note,
        }

    def _finding(self, mark: Mark, day: int, row: int) -> dict[str, Any]:
        entry = mark.case.entries[-1]
        return {
            "store": mark.case.store,
            "date": self.panel.days[row],
            "actual": entry.deposited,
            "expected": (entry.deposited or 0) + entry.money,
            "flag": "",
            "at_stake": 0.0,
            "currency": self.panel.currency,
            "source": ", ".join(filter(None, self.sources[np.unique(self.panel.source[row])])),
            "customer": mark.case.customer,
            "covers": "",
            **self._marked(mark, day, 1.0),
        }

    def table(self) -> pd.DataFrame:
        """By day, and within a day by the money at stake."""
        rows = pd.DataFrame({name: np.concatenate([day[name] for day in self.days]) for name in self.days[0]})
        if self.findings:
            rows = pd.concat([rows, pd.DataFrame(self.findings)], ignore_index=True)
        rows = rows.astype(
            dict.fromkeys(_TEXTS, str) | dict.fromkeys(["date", "case_since"], "datetime64[us]")
        )
        order = np.lexsort((-rows["at_stake"].fillna(0), rows["status"] != FLAGGED, rows["date"]))
        return rows.iloc[order].reset_index(drop=True)


def _of_the_tills(verdict: Verdict) -> dict[str, Array]:
    day, tills, blank = verdict.day, verdict.reconciled, np.full(len(verdict.owed), np.nan)
    return {
        "declared": tills.declared / day.rate if tills else blank,
        "covers": np.full(len(blank), "", dtype=object),
        "in_transit": tills.in_transit / day.rate if tills else blank,
        "transit_age": np.where(tills.in_transit > 0, day.number - tills.transit_since, np.nan)
        if tills
        else blank,
    }


def _unflagged(verdict: Verdict) -> tuple[Array, Array]:
    """Each store's status and reason if it has no flag. The first that applies counts."""
    today = verdict.signals.situation
    day, routine, unknown = today.day, today.routine, np.isnan(today.day.amount)
    is_open, no_deposit = not day.is_complete, day.amount == 0
    is_early = is_open and today.paid.sum() < LEAST_REPORTED * routine.due.sum()
    together = [
        (
            each.stores & ((today.shift != 1) & today.paid | (each.kind != TOTAL)),
            NOT_JUDGED,
            _with_others(each.kind, each.group),
        )
        for each in today.absences + today.totals
    ]
    rules = [
        (day.in_quarantine, NOT_JUDGED, "A row of this day is in quarantine"),
        (day.closed & (no_deposit | unknown), OK, "Closed as planned"),
        (unknown & is_open, PENDING, "Not reported yet"),
        (today.unfinished, PENDING, "Fewer deposits so far than the store usually makes in a day"),
        (today.paid & is_early, PENDING, "Too few other stores have reported yet"),
        *together,
        (
            routine.young,
            NOT_JUDGED,
            f"Too little history at this level: a store needs {FEWEST_DEPOSITS} deposits",
        ),
        (unknown, NOT_JUDGED, "The ledger says nothing of this day"),
        (
            no_deposit & today.missing_before,
            PENDING,
            "None was due today, and the earlier ones are still missing",
        ),
        (
            verdict.overdue,
            PENDING,
            "A deposit is overdue; the store is sometimes late, so the next one will tell",
        ),
        (
            no_deposit & today.absent,
            OK,
            "No deposit, as is usual for this store; the takings stay in its account",
        ),
        (no_deposit, OK, "No deposit, and none was due"),
    ]
    first = np.select([applies for applies, _, _ in rules], range(len(rules)), -1)
    statuses, reasons = (
        np.array([*(rule[part] for rule in rules), last], dtype=object) for part, last in ((1, OK), (2, ""))
    )
    return statuses[first], reasons[first]


def _with_others(kind: str, group: str) -> str:
    return f"{'Off together with' if kind == TOTAL else 'Absent with'} many others; see {group}"


def alarms(rows: pd.DataFrame) -> pd.DataFrame:
    """The flagged rows of stores that open a case, or bring a new kind of flag to one."""
    flags = rows[(rows["status"] == FLAGGED) & (rows["flag"] != SHARED)]
    return flags[~flags.duplicated(["store", "case_since", "flag"])]
