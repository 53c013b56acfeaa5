"""A check that is ready for the days after its last: a model, a threshold, and the accounts so far."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from econflow.deposits.checking.calibration import Calibration
from econflow.deposits.checking.cases import Case
from econflow.deposits.checking.day import Day, day_number, digests_of
from econflow.deposits.checking.decisions import Decisions
from econflow.deposits.checking.detection import Thresholds
from econflow.deposits.checking.factors import Factors
from econflow.deposits.checking.intervals import Intervals
from econflow.deposits.checking.opening import LASTING_DAYS, SINGLE_DAYS, let_go
from econflow.deposits.checking.roster import Roster
from econflow.deposits.checking.watch import Watch
from econflow.deposits.model_file import State, save_state
from econflow.deposits.models.base import MIN_DEPOSIT_DAYS, MIN_TRAINING_DAYS, Model
from econflow.deposits.models.error_law import ErrorLaw
from econflow.deposits.models.registry import restored_model
from econflow.deposits.models.stepping import Replay, store_keys
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import CheckSettings, Limits
from econflow.errors import InputError
from econflow.progress import track

FEWEST_CALIBRATION_DAYS, MOST_CALIBRATION_SHARE = 7, 1 / 3
FEWEST_DAYS = MIN_TRAINING_DAYS + FEWEST_CALIBRATION_DAYS
HISTORY_DAYS = 2 * LASTING_DAYS + WEEK  # a year to learn from, and one to look for shortfalls in
LEARNING_DAYS = 10 * WEEK  # at a ledger's start, whose alarms tell nothing of ordinary times


@dataclass(frozen=True)
class Accounts:
    """As they stood at the end of a day."""

    factors: Factors
    state: State
    cases: list[Case]
    digests: dict[int, int]
    roster: Roster

    def stored(self) -> State:
        return {
            "factors": self.factors.state(),
            "watch": self.state,
            "cases": [case.stored() for case in self.cases],
            "digests": list(self.digests.items()),
            "roster": self.roster.stored(),
        }

    @classmethod
    def restored(cls, stored: State) -> Self:
        cases, roster = list(map(Case.restored, stored["cases"])), Roster.restored(stored["roster"])
        return cls(
            Factors.restored(stored["factors"]), stored["watch"], cases, dict(stored["digests"]), roster
        )


@dataclass(frozen=True, repr=False)
class Checker:
    model: Model
    model_stores: list[str]  # those that it was fitted to: the ones that bank each day's takings that day
    review_share: float
    threshold: float
    calibrated_through: pd.Timestamp
    intervals: Intervals = field(default_factory=Intervals)
    accounts: Accounts | None = None  # a checker of format version 1 has none

    @classmethod
    def fit(cls, model: Model, panel: Panel, decisions: Decisions, settings: CheckSettings) -> Self:
        """Check the history. The model is fitted before its last days, which calibrate, and then on all."""
        panel = _history(panel)
        first = len(panel.days) - min(
            settings.calibration_days, int(MOST_CALIBRATION_SHARE * len(panel.days))
        )
        history = _History(panel, decisions, Calibration(settings.review_share), settings)
        history.walk(first, is_latest=False)
        history.watch.known.nowcaster.use(model, history.fit(model), history.learnt(), first, None)
        history.walk(len(panel.days), is_latest=True)
        stores, calibration = history.fit(model), history.calibration
        nowcaster = history.watch.known.nowcaster
        nowcaster.use(model, stores, history.learnt(), len(panel.days), None)
        return cls(
            model,
            stores,
            settings.review_share,
            calibration.threshold,
            panel.days[-1],
            calibration.intervals(),
            history.accounts(nowcaster.stepper.state() if isinstance(nowcaster.stepper, Replay) else None),
        )

    def with_accounts_of(self, panel: Panel, decisions: Decisions, limits: Limits) -> Self:
        """The same model and threshold, with the accounts made anew from this ledger's earlier days."""
        panel = _history(panel.between(0, max(0, panel.position(self.calibrated_through) + 1)))
        history = _History(panel, decisions, Calibration(self.review_share), limits)
        history.walk(
            min(len(panel.days), max(0, panel.position(self.model.trained_through) + 1)), is_latest=False
        )
        if history.row < len(panel.days):
            history.watch.known.nowcaster.use(
                self.model, self.model_stores, history.learnt(), history.row, None
            )
            history.walk(len(panel.days), is_latest=True)
        stepper, calibration = history.watch.known.nowcaster.stepper, history.calibration
        threshold = self.threshold if self.accounts else calibration.threshold
        return replace(
            self, threshold=threshold, accounts=history.accounts(stepper.state() if stepper else None)
        )

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds.of(self.threshold)

    @property
    def identity(self) -> str:
        """The same for a checker and its saved copy."""
        assert self.accounts
        described = (
            f"{self.model.name} {self.model.stored()['settings']} {self.threshold} {self.calibrated_through}"
        )
        return hashlib.sha256(
            described.encode() + self.accounts.state["regression"]["weights"].tobytes()
        ).hexdigest()

    def __repr__(self) -> str:
        return f"<Checker for the days after {self.calibrated_through.date()}, with {self.model!r}>"

    def save(self, path: str | Path) -> None:
        stored = {
            "kind": "checker",
            "model": self.model.stored(),
            "model_stores": self.model_stores,
            "review_share": self.review_share,
            "threshold": self.threshold,
            "calibrated_through": self.calibrated_through,
            "error_quantiles": [law.quantiles for law in self.intervals.laws],
            "accounts": self.accounts and self.accounts.stored(),
        }
        save_state(stored, Path(path))

    @classmethod
    def restored(cls, stored: State, own_kind: type[Model] | str | None) -> Self:
        laws = [ErrorLaw(quantiles) for quantiles in stored["error_quantiles"]]
        return cls(
            restored_model(stored["model"], own_kind),
            stored["model_stores"],
            stored["review_share"],
            stored["threshold"],
            stored["calibrated_through"],
            Intervals(laws) if laws else Intervals(),
            stored["accounts"] and Accounts.restored(stored["accounts"]),
        )


def _history(panel: Panel) -> Panel:
    if (days := len(panel.days)) < FEWEST_DAYS:
        raise InputError(
            f"The history is too short: a check needs {FEWEST_DAYS} days before the first that it judges, "
            f"and has {days}. Add earlier exports, or check a later day."
        )
    return panel.between(-HISTORY_DAYS, None)


class _History:
    """A watch over the days before any that a clerk sees."""

    def __init__(self, panel: Panel, decisions: Decisions, calibration: Calibration, limits: Limits) -> None:
        self.panel, self.decisions, self.calibration, self.row = panel, decisions, calibration, 0
        self.factors = Factors.fit(panel)
        self.watch, self.takings = Watch(panel, self.factors, limits), np.full(panel.amount.shape, np.nan)
        self.daily: Array = np.zeros(len(panel.stores), dtype=bool)

    @threadpool_limits.wrap(1, "blas")
    def walk(self, stop: int, is_latest: bool) -> None:
        days, last_day, calibration = len(self.panel.days), day_number(self.panel.days[-1]), self.calibration
        for row in track(range(self.row, stop), "Following the accounts"):
            self.watch.watching = (days_left := days - 1 - row) < SINGLE_DAYS
            verdict = self.watch.judge(Day.of(self.panel, row), calibration.thresholds, self.decisions)
            self.takings[row], self.daily = verdict.takings, verdict.signals.situation.routine.daily
            if is_latest or (row >= LEARNING_DAYS and days_left < LASTING_DAYS):
                calibration.count(verdict, is_latest)
            if days_left % SINGLE_DAYS == 0:
                calibration.update()
            if days_left % WEEK == 0:
                let_go(self.watch, last_day - days_left, last_day)
        self.row = stop

    def learnt(self) -> Panel:
        """With the takings so far, which a model must also look back on: a bundle is no day's amount."""
        return replace(self.panel, amount=self.takings)

    def fit(self, model: Model) -> list[str]:
        """To the takings so far of the stores that it will serve. Returns those."""
        takings = self.learnt().between(0, self.row)
        stores = self.daily & ~self.watch.known.regression.keeps & ((takings.amount > 0).sum(axis=0) >= WEEK)
        if (takings.amount[:, stores] > 0).any(axis=1).sum() < MIN_DEPOSIT_DAYS:
            return []
        model.fit(takings := takings.of_stores(stores))
        return store_keys(takings)

    def accounts(self, model_state: State | None) -> Accounts:
        """Without a `model_state`, the model goes on from its fit."""
        state = self.watch.state()
        state["nowcaster"]["model"] = model_state
        return Accounts(self.factors, state, self.watch.cases, digests_of(self.panel), Roster.of(self.panel))
