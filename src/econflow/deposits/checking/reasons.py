"""Say in a clerk's words why a store or a region is flagged."""

import numpy as np

from econflow.deposits.checking.judging import Verdict
from econflow.deposits.checking.shared import CHAIN, Finding
from econflow.deposits.checking.surprises import KINDS
from econflow.deposits.panel import Panel

_SLIPS = {
    10: "a slipped decimal point",
    100: "a slipped decimal point",
    0.1: "a slipped decimal point",
    0.01: "a slipped decimal point",
    2: "a deposit booked twice",
}


def money(amount: float, currency: str = "", beside: float | None = None) -> str:
    """Without cents, unless the amount, or the one `beside` which it stands, is small."""
    return f"{amount:,.{0 if abs(beside or amount) >= 100 else 2}f} {currency}".strip()


def explain_flag(verdict: Verdict, panel: Panel, store: int) -> tuple[str, float]:
    """The reason, and the money at stake in the store's own currency."""
    kind, seen = KINDS[verdict.kind[store]], verdict.surprises
    currency = panel.stores["currency"].iloc[store]
    actual, expected = panel.amount[verdict.row, store], verdict.nowcast.amount[store]
    if kind == "repeated":
        repeated = seen.repeated[store]
        how = (
            "appears more than once today"
            if seen.within_day[store]
            else "is exactly the same as the last deposit"
        )
        return f"{repeated:,.2f} {currency}".strip() + f" {how}; it may be booked twice", abs(repeated)
    if kind == "unexpected":
        closed = "is listed as closed" if panel.closed[verdict.row, store] else "normally makes none"
        return f"A deposit of {money(actual, currency)} on a day when the store {closed}", abs(actual)
    if kind == "missing":
        return f"No deposit, though about {money(expected, currency)} was due", abs(expected)
    if kind == "sustained":
        days, share = int(seen.days_short[store]), -seen.drift[store]
        return (
            f"About {share:.0%} short against similar stores, and below them on the last {days} deposit days",
            abs(actual) * share / (1 - min(share, 0.9)),
        )
    gap = actual - expected
    reason = (
        f"{money(abs(gap), currency, expected)} {'below' if gap < 0 else 'above'} the expected "
        f"{money(expected)}; {_peers(verdict, store)}"
    )
    margin = min(0.25, 3 * verdict.nowcast.spread[store])
    slip = next(
        (text for factor, text in _SLIPS.items() if abs(actual / factor / expected - 1) < margin), None
    )
    return reason + (f"; it could be {slip}" if slip else ""), abs(gap)


def _peers(verdict: Verdict, store: int) -> str:
    if verdict.share_reported[store] == 0:
        return "no other store has reported"
    change = verdict.nowcast.amount[store] / verdict.blind.amount[store] - 1
    if abs(change) < 0.07:
        return "similar stores were normal today"
    return (
        f"similar stores were {abs(change):.0%} {'up' if change > 0 else 'down'} today, which is allowed for"
    )


def explain_finding(finding: Finding, actual: float, expected: float, currency: str) -> str:
    count = int(np.count_nonzero(finding.stores))
    if finding.kind == "lost":
        return (
            f"The ledger has no row for this day, though about {money(expected, currency)} was due; "
            "an export seems to be lost"
        )
    if finding.kind == "cut":
        return (
            f"{count:,} stores have no deposit, of about {max(count, finding.due):,} that were due; "
            "the export may be cut short"
        )
    gap, whose = actual - expected, "chain's" if finding.group == CHAIN else "region's"
    return (
        f"The {whose} total is {money(abs(gap), currency)} ({abs(gap / expected):.0%}) "
        f"{'below' if gap < 0 else 'above'} "
        f"the forecast of {money(expected)}, over {count:,} stores"
    )
