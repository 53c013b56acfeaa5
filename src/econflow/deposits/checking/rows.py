"""A day's verdict as rows of the check's table."""

import numpy as np
import pandas as pd

from econflow.deposits.checking.decisions import Decisions
from econflow.deposits.checking.judging import FEWEST_DEPOSITS, NO_FLAG, Verdict
from econflow.deposits.checking.reasons import explain_finding, explain_flag
from econflow.deposits.checking.shared import Finding
from econflow.deposits.checking.surprises import KINDS
from econflow.deposits.panel import Array, Panel

OK, FLAGGED, PENDING, NOT_JUDGED = "ok", "flagged", "pending", "not judged"
SHARED = "shared"


def day_rows(verdict: Verdict, panel: Panel, decisions: Decisions, coverage: float) -> pd.DataFrame:
    """A row for each store, and one for each shared finding. Amounts are in the reporting currency."""
    row, day = verdict.row, panel.days[verdict.row]
    rate, original = panel.between(row, row + 1).rate[0], panel.amount[row]
    prediction = verdict.nowcast.prediction(coverage)
    status, reason = _unflagged(verdict, panel)
    flagged = verdict.kind != NO_FLAG
    at_stake = np.zeros(len(rate))
    for store in np.flatnonzero(flagged).tolist():
        reason[store], at_stake[store] = explain_flag(verdict, panel, store)
    rows = pd.DataFrame(
        {
            "store": panel.stores.index,
            "date": day,
            "actual": np.where(original == 0, 0, original / rate),
            "expected": prediction.expected / rate,
            "lower": prediction.lower / rate,
            "upper": prediction.upper / rate,
            "status": np.where(flagged, FLAGGED, status),
            "flag": np.array([*KINDS, ""])[verdict.kind],
            "reason": reason,
            "at_stake": at_stake / rate,
            "chance": prediction.chance,
            "amount_if_deposit": prediction.amount / rate,
            "currency": panel.stores["currency"].array,
            "original_amount": original,
            "rate": rate,
            "source": np.array([*panel.sources, ""], dtype=object)[panel.source[row]],
            "case_since": pd.Series(
                day
                - pd.to_timedelta(day.toordinal() - 1 - np.where(flagged, verdict.case_start, np.nan), "D")
            ),
            "surprise": -np.log10(np.clip(verdict.score, 1e-12, 1)) + 0,
        }
    )
    entry = list(decisions.entry[row])
    if verdict.findings:
        shared = [_finding_row(finding, verdict, panel, rate) for finding in verdict.findings]
        rows = pd.concat([rows, pd.DataFrame(shared)], ignore_index=True)
        entry += [decisions.on_finding(finding.group, day) for finding in verdict.findings]
    return _decided(rows, decisions, np.array(entry))


def _unflagged(verdict: Verdict, panel: Panel) -> tuple[Array, Array]:
    """Each store's status and reason if it has no flag. The first case that applies counts."""
    amount, closed, has_row = (
        panel.amount[verdict.row],
        panel.closed[verdict.row],
        panel.source[verdict.row] >= 0,
    )
    is_open = panel.days[verdict.row] > panel.complete_through
    unknown = np.isnan(amount)
    cases = [
        (unknown & has_row, NOT_JUDGED, "A row of this day is in quarantine"),
        (closed & (np.nan_to_num(amount) == 0), OK, "Closed as planned"),
        (unknown & is_open, PENDING, "Not reported yet"),
        (verdict.unfinished, PENDING, "Fewer deposits so far than the store usually makes in a day"),
        *(
            (finding.stores, NOT_JUDGED, f"Absent with many others; see {finding.group}")
            for finding in verdict.findings
            if finding.kind != "total"
        ),
        (
            verdict.young | unknown,
            NOT_JUDGED,
            f"Too little history: a store needs {FEWEST_DEPOSITS} earlier deposits",
        ),
        *(
            (finding.stores, OK, f"In line with the others, but their total is off; see {finding.group}")
            for finding in verdict.findings
        ),
        (
            (amount == 0) & (verdict.nowcast.chance > 0.5),
            OK,
            "No deposit, which is not rare enough for this store to be flagged",
        ),
        (amount == 0, OK, "No deposit, and none was due"),
    ]
    case = np.select([applies for applies, _, _ in cases], range(len(cases)), -1)
    return np.array([*(status for _, status, _ in cases), OK])[case], np.array(
        [*(text for _, _, text in cases), ""], dtype=object
    )[case]


def _finding_row(finding: Finding, verdict: Verdict, panel: Panel, rate: Array) -> dict[str, object]:
    blind, stores, day = verdict.blind, finding.stores, panel.days[verdict.row]
    forecast = blind.amount if finding.kind == "total" else blind.amount * blind.chance
    actual, expected = (
        float(np.nansum((values / rate)[stores])) for values in (panel.amount[verdict.row], forecast)
    )
    return {
        "store": finding.group,
        "date": day,
        "actual": actual,
        "expected": expected,
        "status": FLAGGED,
        "flag": SHARED,
        "reason": explain_finding(finding, actual, expected, panel.currency),
        "at_stake": abs(actual - expected),
        "currency": panel.currency,
        "source": ", ".join(
            panel.sources[index] for index in np.unique(panel.source[verdict.row]) if index >= 0
        ),
        "case_since": day,
        "surprise": -np.log10(max(finding.score, 1e-12)),
    }


def _decided(rows: pd.DataFrame, decisions: Decisions, entry: Array) -> pd.DataFrame:
    """An explained flag is settled. A flag that nobody has decided on is open."""
    decision, note = (np.append(decisions.table[name].to_numpy(), "")[entry] for name in ("decision", "note"))
    flagged = (rows["status"] == FLAGGED).to_numpy()
    rows = rows.assign(
        decision=pd.array(np.where(flagged & (decision == ""), "open", decision), dtype=str),
        note=pd.array(note, dtype=str),
    )
    settled = flagged & (decision == "explained")
    if settled.any():
        rows.loc[settled, "reason"] = "Explained: " + rows.loc[settled, "reason"]
        rows.loc[settled, ["status", "flag", "at_stake", "case_since"]] = [OK, "", 0.0, pd.NaT]
    return rows
