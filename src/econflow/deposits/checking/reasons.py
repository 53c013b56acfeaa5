"""Say in a clerk's words why a store or a group is flagged."""

import datetime

import numpy as np

from econflow.deposits.checking.cases import (
    ABSENT,
    DECLARED,
    LOST,
    MISSING,
    OVERDUE,
    REPEATED,
    SHARED,
    SHORT_OF_TAKINGS,
    TOTAL,
    UNEXPECTED,
    UNREADABLE,
    Case,
    Entry,
)
from econflow.deposits.checking.findings import CHAIN, Finding
from econflow.deposits.checking.signals import Signals
from econflow.deposits.checking.situation import Situation

_SLIPS = {**dict.fromkeys((10, 100, 0.1, 0.01), "a slipped decimal point"), 2: "a deposit booked twice"}
SLIP_ERRORS, WIDEST_SLIP = 3, 0.25  # how near the amount must come to one of those
NORMAL_PEERS = 0.07  # a smaller move of the peers is not worth a word
WITHOUT_CENTS = 100


def money(amount: float, currency: str = "", beside: float | None = None) -> str:
    """Without cents, unless the amount, or the one `beside` which it stands, is small."""
    return f"{amount:,.{0 if abs(beside or amount) >= WITHOUT_CENTS else 2}f} {currency}".strip()


def _date(day: int) -> str:
    return datetime.date.fromordinal(day).isoformat()


def of_deposit(flag: str, entry: Entry, signals: Signals, store: int, currency: str) -> str:
    day = signals.situation.day
    gap = money(abs(entry.money), currency, entry.expected)
    if flag == REPEATED:
        how = (
            "appears more than once in the day"
            if day.repeated[store]
            else "is exactly the same as the last deposit"
        )
        return f"{abs(entry.money):,.2f} {currency}".strip() + f" {how}; it may be booked twice"
    if flag == UNEXPECTED:
        closed = "is listed as closed" if day.closed[store] else "normally makes none"
        return f"A deposit of {gap} on a day when the store {closed}"
    if flag == MISSING:
        return (
            f"The deposit that was due on {_date(entry.day)} has not come with the next: "
            f"about {gap} is missing"
        )
    if entry.day < day.number:
        return (
            f"The deposit of {_date(entry.day)} was about {gap} short, "
            "and the later ones have not made that up"
        )
    side = "below" if entry.money > 0 else "above"
    reason = f"{gap} {side} the expected {money(entry.expected)}; {_peers(signals.situation, store)}"
    margin = min(WIDEST_SLIP, SLIP_ERRORS * signals.scores.error[store] / (entry.expected or np.inf))
    slips = (
        text
        for factor, text in _SLIPS.items()
        if abs((entry.deposited or 0) / factor - entry.expected) < margin * entry.expected
    )
    return reason + next((f"; it could be {slip}" for slip in slips), "")


def _peers(today: Situation, store: int) -> str:
    if np.count_nonzero(today.visible > 0) == (today.visible[store] > 0):
        return "no store that banks daily has reported"
    change = today.statement.takings.amount[store] / today.forecast.takings.amount[store] - 1
    if abs(change) < NORMAL_PEERS:
        return "similar stores were normal that day"
    side = "up" if change > 0 else "down"
    return f"similar stores were {abs(change):.0%} {side} that day, which is allowed for"


def about(case: Case, reason: str) -> str:
    is_of_figure = case.kind == DECLARED and case.flag != MISSING
    return f"The tills' own figures: {reason[:1].lower()}{reason[1:]}" if is_of_figure else reason


def of_case(case: Case) -> str:
    """As it stands, with all its entries."""
    return _against_tills(case) if case.flag == SHORT_OF_TAKINGS else about(case, _against_peers(case))


def _against_tills(case: Case) -> str:
    total, since = f"{case.money:,.2f} {case.currency}".strip(), _date(case.first_day)
    if case.kind == OVERDUE:
        return f"{total} of the takings since {since} is overdue"
    if case.entries[-1].booked == case.opened and case.reason:
        return case.reason
    days = f", on {case.day_count} days" * (case.day_count > 1)
    return f"{total} short of the tills' takings since {since}{days}"


def _against_peers(case: Case) -> str:
    days = case.day_count
    total, since = money(abs(case.money), case.currency), _date(case.first_day)
    if case.flag == UNREADABLE:
        return f"Its rows since {since} cannot be read or converted, so about {total} is not checked"
    if case.flag == MISSING and case.kind == DECLARED and case.entries[-1].booked > case.opened:
        return f"Nothing was declared or banked on {days} days since {since}, though about {total} was due"
    if case.flag == MISSING and not (case.reason and (days == 1 or case.kind == DECLARED)):
        return f"No deposit, though about {total} was due" + (f" since {since}" if days > 1 else "")
    if (days == 1 or case.flag == MISSING) and case.reason and not case.is_lasting:
        return case.reason
    if case.flag == REPEATED:
        return f"{days} deposits since {since} repeat an amount, {total} in all; they may be booked twice"
    if case.flag == SHARED and case.kind != TOTAL:
        return (
            f"No deposits from {len(case.members):,} stores on {days} days since {since}, "
            f"though about {total} was due"
        )
    whom, side = (
        "its forecast" if case.flag == SHARED else "similar stores",
        "short" if case.money > 0 else "over",
    )
    return (
        f"About {abs(case.share()):.0%} {side} against {whom} since {since}: {total} on {days} deposit days"
    )


def settled(case: Case) -> str:
    what = "Makes up the money that was missing" if case.money > 0 else "Offsets the excess"
    return f"{what} since {_date(case.first_day)}"


def back(case: Case) -> str:
    return f"Back at its normal level; the case of {_date(case.first_day)} stays open"


def still_open(case: Case) -> str:
    return f"In order for the day, but the case of {_date(case.first_day)} stays open"


def partly_settled(case: Case) -> str:
    return (
        f"Makes up a part of the money due since {_date(case.first_day)}; "
        f"{money(case.money, case.currency)} is still missing"
    )


def short_again(case: Case, gap: float) -> str:
    return (
        f"{money(gap, case.currency)} short for the day, beside the money due since {_date(case.first_day)}"
    )


def wrong_store(short: Case, excess: Case) -> str:
    return (
        f"{short.store} lacks a deposit, and {excess.store} has about as much, "
        f"{money(-excess.money, excess.currency)}, "
        f"too much on {_date(excess.first_day)}; it may be booked to the wrong store"
    )


def of_finding(finding: Finding, entry: Entry, stores: int, due: int, currency: str) -> str:
    if finding.kind == LOST:
        return (
            f"The ledger has no row for this day, though about {money(entry.expected, currency)} was due; "
            "an export seems to be lost"
        )
    if finding.kind == ABSENT:
        among = f"of about {due:,} that were due" if finding.group == CHAIN else "though theirs were due"
        return f"{stores:,} stores have no deposit, {among}; the export may be cut short"
    whose = "chain's" if finding.group == CHAIN else "group's"
    return (
        f"The {whose} total is {money(abs(entry.money), currency)} ({abs(entry.money / entry.expected):.0%}) "
        f"{'below' if entry.money > 0 else 'above'} the forecast of {money(entry.expected)}, "
        f"over {stores:,} stores"
    )
