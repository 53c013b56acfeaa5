"""Plant faults in a ledger's last weeks, and count what the check catches while nobody decides anything."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from econflow.deposits.checking.book import Book
from econflow.deposits.checking.checker import FEWEST_DAYS, Checker
from econflow.deposits.checking.day import day_number
from econflow.deposits.checking.decisions import Decisions
from econflow.deposits.checking.result import Check
from econflow.deposits.checking.rows import alarms
from econflow.deposits.checking.run import Run
from econflow.deposits.features import with_features
from econflow.deposits.ingesting.renumbering import with_numbers_joined
from econflow.deposits.models.base import Model
from econflow.deposits.panel import Panel
from econflow.deposits.settings import CheckSettings, Limits


class Fault(NamedTuple):
    share: float  # of each deposit that is taken
    days: int
    within: int  # days after its first, in which an alarm catches it


FAULTS = {
    "never arrives": Fault(1.0, 1, 7),
    "30% of one deposit": Fault(0.3, 1, 7),
    "10% for eight weeks": Fault(0.1, 56, 28),
}
CHECKED_DAYS, LAST_FAULT = 112, 30  # no fault starts in the last so many days
FEWEST_CHECKED_DAYS = LAST_FAULT + 7
TOUCHED_SHARE = 0.45  # of the stores; the others show the false alarms
SMALLEST_DEPOSIT = 0.5  # of the store's median; nobody steals from the odd small one
WANTED_FAULTS, MOST_ROUNDS = 20, 4  # a small chain is planted several times, to have so many of each kind


@dataclass(frozen=True)
class Round:
    """One planting."""

    faults: pd.DataFrame  # store, fault, date, taken; and `delay` in days, or NaN if it was not caught
    check: Check
    false_alarms: pd.DataFrame
    untouched: pd.Index

    @classmethod
    def run(
        cls, checker: Checker, panel: Panel, random: np.random.Generator, limits: Limits | None = None
    ) -> Self:
        """On the days after the checker's last."""
        first = panel.position(checker.calibrated_through) + 1
        planted, faults = _plant(panel, first, random)
        check = Run(
            checker, planted, day_number(panel.days[first]), Book(limits=limits or Limits()), {}
        ).check(CheckSettings().coverage, False)
        raised = alarms(check.rows)
        pairs = faults.merge(raised[["store", "date"]], on="store", suffixes=("", "_of_alarm"))
        delay = (pairs["date_of_alarm"] - pairs["date"]).dt.days
        in_time = delay.between(0, pairs["fault"].map({name: fault.within for name, fault in FAULTS.items()}))
        faults["delay"] = faults["store"].map(delay[in_time].groupby(pairs["store"]).min())
        untouched = panel.stores.index[panel.started[first]].difference(faults["store"])
        return cls(faults, check, raised[raised["store"].isin(untouched)], untouched)

    @property
    def days(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.check.rows["date"].unique())

    def by_chance(self, within: int) -> pd.Series:
        """For each untouched store, the share of such spans in which it has an alarm."""
        grid = pd.crosstab(self.false_alarms["date"], self.false_alarms["store"])
        grid = grid.reindex(index=self.days, columns=self.untouched, fill_value=0)
        return (grid.rolling(within + 1).sum().iloc[within:] > 0).mean()


def trial(model: Model, panel: Panel, settings: CheckSettings, seed: int = 0) -> dict[str, Any] | None:
    """The metrics, or None if the ledger is too short."""
    panel = with_features(
        with_numbers_joined(panel.between(0, max(1, panel.position(panel.complete_through) + 1)))
    )
    days = min(CHECKED_DAYS, len(panel.days) // 2)
    if days < FEWEST_CHECKED_DAYS or len(panel.days) - days < FEWEST_DAYS:
        return None
    checker = Checker.fit(model, panel.between(0, -days), Decisions(), settings)
    each_kind = max(1, int(TOUCHED_SHARE * len(panel.stores))) / len(FAULTS)
    random = np.random.default_rng(seed)
    count = min(MOST_ROUNDS, int(np.ceil(WANTED_FAULTS / each_kind)))
    return trial_metrics([Round.run(checker, panel, random, settings) for _ in range(count)])


def trial_metrics(rounds: list[Round]) -> dict[str, Any]:
    faults, days = pd.concat([each.faults for each in rounds]), rounds[0].days
    store_days = sum(len(each.untouched) for each in rounds) * len(days)
    return {
        "first_day": str(days[0].date()),
        "last_day": str(days[-1].date()),
        "false_alarms": sum(len(each.false_alarms) for each in rounds) / store_days if store_days else np.nan,
        "faults": {
            name: {
                "planted": len(delays := faults.loc[faults["fault"] == name, "delay"]),
                "caught": float(delays.notna().mean()),
                "within_days": fault.within,
                "median_delay": float(delays.dropna().median()),
                "by_chance": float(pd.concat([each.by_chance(fault.within) for each in rounds]).mean()),
            }
            for name, fault in FAULTS.items()
        },
    }


def _plant(panel: Panel, first: int, random: np.random.Generator) -> tuple[Panel, pd.DataFrame]:
    amount, repeated, faults = panel.amount.copy(), panel.repeated.astype(float), []
    medians = pd.DataFrame(panel.deposited_amount).median().to_numpy()
    may_start = (amount[first:-LAST_FAULT] >= SMALLEST_DEPOSIT * medians) & (medians > 0)
    stores = random.permutation(np.flatnonzero(may_start.any(axis=0)))
    for kind, store in enumerate(
        stores[: max(1, int(TOUCHED_SHARE * len(medians)))], int(random.integers(len(FAULTS)))
    ):
        name, fault = list(FAULTS.items())[kind % len(FAULTS)]
        row = first + random.choice(np.flatnonzero(may_start[:, store]))
        cells = slice(row, row + fault.days), store
        faults.append(
            (panel.stores.index[store], name, panel.days[row], fault.share * np.nansum(amount[cells]))
        )
        amount[cells] = (amount[cells] * (1 - fault.share)).round(2)
        repeated[cells] *= 1 - fault.share
    table = pd.DataFrame(faults, columns=["store", "fault", "date", "taken"])
    return replace(panel, amount=amount, repeated=repeated), table.astype(
        {"store": str, "date": "datetime64[us]"}
    )
