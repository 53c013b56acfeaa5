"""Faults that many stores share, which their peers would hide.

They are judged against the forecast that sees no same-day data: the chain directly, and any other group
relative to the rest of the chain. A group is a customer or region, or just the stores that share the fault.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from econflow.deposits.checking.banking import Routine
from econflow.deposits.checking.cases import ABSENT, LOST, TOTAL
from econflow.deposits.checking.day import Day
from econflow.deposits.checking.findings import CHAIN, FEWEST_STORES, MOST_OF, Finding, fewest, union
from econflow.deposits.checking.gaps import Gaps
from econflow.deposits.checking.membership import Membership
from econflow.deposits.checking.per_store import decay
from econflow.deposits.checking.regression import MEAN_ERROR
from econflow.deposits.checking.usual_shifts import UsualShifts
from econflow.deposits.model_file import State
from econflow.deposits.panel import Array

LEAST_PRESENT = 0.3  # of a group's stores; the few that open on a Sunday are no total
# The score at which a shift is a finding. The chain is one test a day, and its groups may be many.
CHAIN_THRESHOLD, GROUP_THRESHOLD = 0.006, 0.003
OWN_PART = 0.4  # of a shift that must also show against the forecast: who is as forecast is not at fault
GROSS_ERRORS = 3  # spreads, beyond which a store is clearly off
# Stores without a common name are a group if so many more than usual are off by one of these, in logs.
DEPTHS, FEWEST_UNNAMED, COUNT_ERRORS, COUNT_HALF_LIFE = (0.28, 0.5), 5, 5, 30
JOINING_DAYS = 7
# The share of the due stores that must be absent together, beyond those expected.
ABSENT_IN_CHAIN, ABSENT_IN_GROUP, ABSENT_ERRORS = 0.15, 0.5, 4


class Groups:
    def __init__(self, stores: pd.DataFrame, state: State | None) -> None:
        self.names, self.membership = stores.index, Membership(stores)
        self.named = self.membership.masks
        positions = pd.Index(state["names"] if state else []).get_indexer(self.membership.names)
        self.usual = UsualShifts(positions, state)
        self.usual_counts = np.array(state["usual_counts"]) if state else np.zeros(len(DEPTHS))

    def state(self) -> State:
        return self.usual.state() | {"names": self.membership.names, "usual_counts": self.usual_counts.copy()}

    def absences(self, day: Day, routine: Routine, amount: Array) -> list[Finding]:
        """Groups in which far more of the due stores have no deposit than chance explains."""
        if day.is_lost and (lost := routine.due & ~day.by_tills).any():
            return [Finding(CHAIN, LOST, lost)]
        due = routine.due & ~routine.young & ~np.isnan(amount) & ~day.by_tills
        absent = due & (amount == 0)
        if absent.sum() < FEWEST_STORES or due.sum() < LEAST_PRESENT * (routine.daily & ~day.by_tills).sum():
            return []
        count, expected, least = map(self.membership.sums, (absent, due * (1 - routine.chance), due))
        least *= np.where(np.arange(len(least)) == 0, ABSENT_IN_CHAIN, ABSENT_IN_GROUP)
        too_many = (count >= FEWEST_STORES) & (
            count - expected >= np.maximum(least, ABSENT_ERRORS * np.sqrt(expected))
        )
        names = [self.membership.names[group] for group in np.flatnonzero(too_many)]
        findings = [Finding(name, ABSENT, absent & self.named[name]) for name in names]
        if not findings and _too_many(absent.sum(), (1 - routine.chance[due]).sum(), FEWEST_UNNAMED * 2):
            findings.append(Finding(self._name_for(absent), ABSENT, absent))
        return fewest(findings)

    def around(self, findings: list[Finding]) -> Array:
        """The stores of their groups. One without a name may be anywhere in the chain."""
        return union(
            [replace(each, stores=self.named.get(each.group, self.named[CHAIN])) for each in findings],
            len(self.names),
        )

    def totals(self, day: int, today: Gaps, running: list[Finding]) -> list[Finding]:
        """A finding that is `running` goes on while half of its shift is left."""
        gaps, quick_gaps, spread = today.slow, today.quick, today.spread
        findings = [going for each in running if (going := self._goes_on(each, today, day))]
        taken = union([each for each in findings if each.group != CHAIN], len(gaps))
        gaps, quick_gaps = np.where(taken, np.nan, gaps), np.where(taken, np.nan, quick_gaps)
        if np.count_nonzero(~np.isnan(gaps)) < FEWEST_STORES:
            return findings
        centre, known = today.centre, {each.group for each in findings}
        new = fewest(self._of_named(~np.isnan(gaps), today, known))
        rest = np.where(union(new, len(gaps)), np.nan, gaps)
        new += self._unnamed(rest - centre, today)
        others = ~np.isnan(quick_gaps) & ~union(new, len(gaps))
        if CHAIN not in known and others.sum() >= max(FEWEST_STORES, LEAST_PRESENT * today.usual_count):
            shift = float(np.median(quick_gaps[others]))
            error = _error_of_median(np.median(spread[others]), others.sum())
            [score] = self.usual.scores(np.array([0]), np.array([shift]), error)
            is_shared = score <= CHAIN_THRESHOLD and np.mean(quick_gaps[others] / shift > OWN_PART) >= MOST_OF
            if is_shared and np.median(gaps[others]) / shift > OWN_PART:
                new.append(Finding(CHAIN, TOTAL, self.named[CHAIN] & ~union(new, len(gaps)), shift, score))
        return findings + new

    def _of_named(self, counted: Array, today: Gaps, running: set[str]) -> list[Finding]:
        """Each group against the rest of the chain. Pairs of rows are inside it and outside."""
        groups = self.membership

        def counts(stores: Array) -> Array:
            return np.array([inside := groups.sums(stores), stores.sum() - inside])

        plain, seen = counted & ~today.is_bundle, counts(counted)
        present = seen / np.maximum(counts(self.named[CHAIN]), 1)
        can_tell = (seen.min(axis=0) >= FEWEST_STORES) & (present[0] >= LEAST_PRESENT * present[1])
        if not len(judged := np.flatnonzero(can_tell & [name not in running for name in groups.names])):
            return []
        medians = groups.medians(today.slow, plain), groups.medians(today.slow, counted)
        own, rest = np.where(counts(plain) >= FEWEST_STORES, *medians)[:, judged]
        errors = _error_of_median(groups.medians(today.spread, counted)[:, judged], seen[:, judged])
        scores, findings = self.usual.scores(judged, own - rest, np.hypot(*errors)), []
        for at in np.flatnonzero(scores <= GROUP_THRESHOLD):
            name, shift = groups.names[judged[at]], float(own[at] - rest[at])
            inside = self.named[name] & counted
            apart = (today.slow[inside] - rest[at]) / shift < OWN_PART
            is_mixed = np.mean(apart & (abs(shift) > GROSS_ERRORS * today.spread[inside])) > 1 - MOST_OF
            if own[at] / shift > OWN_PART and not is_mixed:
                findings.append(Finding(name, TOTAL, self.named[name], shift, scores[at]))
        return findings

    def _unnamed(self, gaps: Array, today: Gaps) -> list[Finding]:
        """`gaps` are relative to the chain."""
        spread = today.spread
        found: list[Finding] = []
        for index, depth in reversed(list(enumerate(DEPTHS))):
            gross = gaps < -np.maximum(depth, GROSS_ERRORS * spread)
            usual = self.usual_counts[index]
            if not found and _too_many(gross.sum(), usual, FEWEST_UNNAMED):
                shift = float(np.median(gaps[gross]))
                members = _sharing(gaps, spread, shift)
                # Where the peers foretell the shift, a store for which they do not has a fault of its own.
                unforeseen = today.by_peers / shift
                if members.any() and np.median(unforeseen[members]) < 1 / 2:
                    members &= unforeseen < MOST_OF
                if members.sum() >= FEWEST_UNNAMED:
                    found = [
                        Finding(self._name_for(members), TOTAL, members, today.median(members) - today.centre)
                    ]
            seen = min(gross.sum(), usual + FEWEST_UNNAMED)
            self.usual_counts[index] += (1 - decay(COUNT_HALF_LIFE)) * (seen - usual)
        return found

    def _goes_on(self, finding: Finding, today: Gaps, day: int) -> Finding | None:
        gaps, quick_gaps, spread = today.slow, today.quick, today.spread
        members, counted = finding.stores, ~np.isnan(gaps)
        inside = members & counted
        if inside.sum() < min(FEWEST_STORES, members.sum() / 2):
            return finding  # as on a Sunday, which tells nothing
        if finding.group == CHAIN:
            if np.isnan(quick_gaps[inside]).all():
                return finding
            shift = float(np.nanmedian(quick_gaps[inside]))
            left = min(shift / finding.shift, np.median(gaps[inside]) / finding.shift)
        else:
            rest = today.centre
            shift = today.median(inside) - rest
            left = shift / finding.shift
            if finding.group not in self.named:
                # Its stores that bank seldom or erratically show only over the first days.
                may_join = (today.last_banked < finding.since) | (day < finding.since + JOINING_DAYS)
                members = members | (
                    may_join & _sharing(gaps - rest, spread, shift) & (gaps - rest < -2 * spread)
                )
        return Finding(finding.group, TOTAL, members, shift, since=finding.since) if left > 1 / 2 else None

    def _name_for(self, members: Array) -> str:
        return f"(stores like {self.names[members.argmax()]})"


def _sharing(gaps: Array, spread: Array, shift: float) -> Array:
    return (gaps / shift > 1 / 2) & (np.abs(gaps - shift) < np.maximum(GROSS_ERRORS * spread, -shift / 4))


def _too_many(count: int, usual: float, beyond: int) -> bool:
    return bool(count >= usual + COUNT_ERRORS * np.sqrt(usual) + beyond)


def _error_of_median(spread: Array, stores: Array) -> Array:
    return spread / MEAN_ERROR / np.sqrt(stores)
