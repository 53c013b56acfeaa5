"""Carry a book's cases over to another model, and through corrected exports. Neither may end one."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from econflow.deposits.checking.cases import (
    DECLARED,
    NEVER,
    SHARED,
    TOTAL,
    UNREADABLE,
    Case,
    Entry,
    cases_as_of,
)
from econflow.deposits.checking.casework import WIDEST_MATCH
from econflow.deposits.checking.day import day_number
from econflow.deposits.checking.watch import Watch
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Panel


def renumber(cases: list[Case], new_numbers: Mapping[str, str]) -> None:
    for case in cases if new_numbers else ():
        case.store = new_numbers.get(case.store, case.store)
        case.members = [new_numbers.get(name, name) for name in case.members]


def take_over(watch: Watch, own: list[Case], booked: list[Case], through: int, day: int) -> None:
    """Go on from `day` with the cases `booked` through that day, in place of the model's `own`."""
    cases, known, positions = cases_as_of(booked, day), watch.known, watch.docket.positions
    of_store = _by_store(cases)
    for case in own if through < day else ():
        twins = [each for each in of_store[case.store] if each.overlaps(case)]
        if twin := next((each for each in twins if each.is_running), None):
            twin.entries += [entry for entry in case.entries if entry.day > through]
            twin.stopped = case.stopped
        elif case.last_day > through and not twins:
            cases.append(case)
    watch.adopt(cases)
    held = {case.store: case for case in own if case.is_running and case.is_lasting}
    for name, store in positions.items():
        if (lasting := watch.docket.lasting(store)) and lasting != held.get(name):
            known.levels.take_over(store, day, lasting)
        elif not lasting and name in held:
            known.levels.release(store, day, held[name].first_day, is_back=False)
    keys = {(case.key, case.stopped) for case in own}
    for case in cases:
        is_over = case.is_lasting and not case.is_running and case.store in positions
        if is_over and (case.key, case.stopped) not in keys and case.store in held:
            known.lasting.leave_out(positions[case.store], day, case.first_day, case.last_day)


def not_matched_anew(booked: list[Case], panel: Panel, changed: set[int]) -> list[Case]:
    """Matching is arithmetic, so once a day up to a case's first is corrected, the new result replaces it.

    That needs the store's figures: to leave them out ends no case.
    """
    if not changed or (declared := panel.declared) is None:
        return booked
    first, stores = day_number(panel.days[0]), panel.stores.index

    def is_matched_anew(case: Case) -> bool:
        columns, row = stores.get_indexer(case.members or [case.store]), case.first_day - first
        has_figures = (
            row >= 0
            and (columns >= 0).all()
            and not np.isnan(declared[max(0, row - WEEK) : row + 1, columns]).all()
        )
        return has_figures and min(changed) <= case.opened

    return [case for case in booked if not (case.is_against_tills and is_matched_anew(case))]


def left_out(booked: list[Case], found: list[Case], through: int, changed: set[int]) -> list[Case]:
    """The cases open on the day `through` that another check of their days has missed, or made much less of.

    They stand as they were booked. Only a correction of the ledger lets the second opinion count.
    """
    of_store, left = _by_store(found), []
    for case in (each.as_of(through) for each in booked if each.opened <= through < each.ended):
        twins = [each for each in of_store[case.store] if each.overlaps(case)]
        money = sum(each.as_of(through).money for each in twins if each.ended > through)
        is_less = abs(money) < (1 - WIDEST_MATCH) * abs(case.money) and not any(
            each.is_running for each in twins
        )
        if not twins or (is_less and max(changed, default=0) < case.first_day):
            case.stopped = min(case.stopped, through)
            left.append(case)
    return left


def joined(found: list[Case], left: list[Case]) -> list[Case]:
    """Those that were `left` out take the place of what was found within their days."""
    of_store = _by_store(left)
    return [
        case
        for case in found
        if not any(each.overlaps(case) and case.last_day <= each.last_day for each in of_store[case.store])
    ] + left


def brought_by(changed: set[int], found: list[Case], booked: list[Case], day: int) -> list[Case]:
    """The cases that a check of an earlier day has `found` on corrected days, and that the book lacks.

    A later check may have a model that no longer reaches back to them.
    """
    of_store = _by_store([case for case in booked if case.ended == NEVER])
    return [
        replace(case, stopped=min(case.stopped, day))
        for case in found
        if case.ended == NEVER and changed.intersection(case.days)
        if not any(each.overlaps(case) and each.flag == case.flag for each in of_store[case.store])
    ]


def correct(cases: list[Case], panel: Panel, changed: set[int], day: int) -> None:
    """Money that a corrected export has brought, or taken away, is set against the cases of its day."""
    first, stores = day_number(panel.days[0]), panel.stores.index
    as_declared = panel.as_declared() if changed else panel
    for case in cases if changed else ():
        is_of_figures = case.kind in (DECLARED, TOTAL)
        recorded = {
            entry.day: entry.deposited
            for entry in case.entries
            if entry.day in changed and entry.deposited is not None
        }
        columns = (
            stores.get_indexer(case.members if case.flag == SHARED else [case.store])
            if recorded
            else np.array([-1])
        )
        if case.ended != NEVER or (columns < 0).any():
            continue
        before = case.money
        for of_day, then in recorded.items():
            rate = panel.rate_on(of_day - first)[columns] if case.flag == SHARED else 1
            amounts = (as_declared if is_of_figures else panel).amount[of_day - first, columns] / rate
            if not np.isnan(amounts).all() and not np.isclose(now := float(np.nansum(amounts)), then):
                case.entries.append(Entry(day, of_day, then - now, now))
        if case.money != before and abs(case.money) < WIDEST_MATCH * abs(before):
            case.ended = day


def end_readable(cases: list[Case], panel: Panel, day: int) -> None:
    """The cases of rows that could not be read, once the ledger has all their days."""
    first, stores = day_number(panel.days[0]), panel.stores.index
    for case in cases:
        if (
            case.flag == UNREADABLE
            and case.ended == NEVER
            and case.first_day >= first
            and case.store in stores
        ):
            rows = [entry.day - first for entry in case.entries if entry.day - first < len(panel.days)]
            if not np.isnan(panel.amount[rows, stores.get_loc(case.store)]).any():
                case.ended = day


def change_currencies(cases: list[Case], panel: Panel) -> None:
    """The money of a store that has another currency now."""
    own, rates = panel.stores["currency"].to_dict(), panel.last_rates
    for case in cases:
        if (now := own.get(case.store, case.currency)) != case.currency and {
            now,
            case.currency,
        } <= rates.keys():
            factor, case.currency = rates[now] / rates[case.currency], now
            case.entries = [
                Entry(booked, day, money * factor, paid and paid * factor, expected * factor)
                for booked, day, money, paid, expected in case.entries
            ]


def _by_store(cases: list[Case]) -> dict[str, list[Case]]:
    of_store = defaultdict(list)
    for case in cases:
        of_store[case.store].append(case)
    return of_store
