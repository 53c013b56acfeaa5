"""A fitted model with the threshold at which it flags."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from econflow.deposits.checking.decisions import Decisions
from econflow.deposits.checking.judging import Judge, Verdict
from econflow.deposits.checking.surprises import record_repeats
from econflow.deposits.models.base import MIN_TRAINING_DAYS, positions_in, store_keys
from econflow.deposits.models.habits import days_of
from econflow.deposits.models.memory import Memory
from econflow.deposits.models.pooled import Pooled, PooledWithoutSameDay
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import CheckSettings, PooledSettings
from econflow.errors import InputError
from econflow.progress import track

FEWEST_CALIBRATION_DAYS = 7
HABIT_DAYS = 120


@dataclass
class Checkpoint:
    """The memories after the calibration days, which spare a later check from walking through them again."""

    digest: str  # of those days' amounts and decisions
    stores: list[str]
    groups: list[str]
    sums: dict[str, dict[str, Array]]


@dataclass
class Checker:
    model: Pooled
    blind: Pooled
    review_share: float
    threshold: float
    calibrated_through: pd.Timestamp
    checkpoint: Checkpoint | None = None

    @classmethod
    def fit(
        cls, panel: Panel, decisions: Decisions, settings: CheckSettings, pooled: PooledSettings | None
    ) -> Self:
        """Fit on the panel's earlier days, and calibrate by checking its last ones."""
        days = len(panel.days)
        if days < MIN_TRAINING_DAYS + FEWEST_CALIBRATION_DAYS:
            raise InputError(
                f"The history is too short: a check needs {MIN_TRAINING_DAYS + FEWEST_CALIBRATION_DAYS} "
                "days before "
                f"the first that it judges, and has {days}. Add earlier exports, or check a later day."
            )
        training = panel.hiding(decisions.marked("confirmed")[:days] | decisions.marked("open")[:days])
        training = training.between(0, -min(settings.calibration_days, days // 3))
        model, blind = Pooled(pooled).fit(training), PooledWithoutSameDay(pooled).fit(training)
        return cls.calibrated(model, blind, panel, decisions, settings.review_share)

    @classmethod
    def calibrated(
        cls, model: Pooled, blind: Pooled, panel: Panel, decisions: Decisions, share: float
    ) -> Self:
        """Set the threshold so that `share` of the panel's store-days after the fit are flagged."""
        checker = cls(model, blind, share, share / 2, panel.days[-1])
        # The threshold decides what is withheld, and that changes later scores. So it is set in two rounds.
        for _ in range(2):
            judge, start = checker._judge_from_fit(panel)
            scores = [
                verdict.score[_could_be_flagged(verdict, panel)]
                for verdict in checker._walk(judge, start, decisions)
            ]
            # The walk starts with a fresh model and no open case, so only its later half is like the days to
            # come.
            checker.threshold = _threshold(np.concatenate(scores[len(scores) // 2 :]), share)
        sums = {name: memory.sums for name, memory in _memories(judge).items()}
        checker.checkpoint = Checkpoint(
            checker._digest(panel, decisions), store_keys(panel), list(judge.groups), sums
        )
        return checker

    def verdicts(self, panel: Panel, decisions: Decisions) -> Iterator[Verdict]:
        """A verdict for each of the panel's days after `calibrated_through`, and perhaps for some before."""
        judge, start = self._judge_from_fit(panel)
        point = self.checkpoint
        # A ledger that starts later cannot correct those days, and so the checkpoint stands.
        if point and (
            panel.days[0] > self.model.trained_through + pd.Timedelta(days=1)
            or point.digest == self._digest(panel, decisions)
        ):
            for name, memory in _memories(judge).items():
                positions = (
                    pd.Index(point.groups).get_indexer(list(judge.groups))
                    if name == "groups"
                    else positions_in(point.stores, panel)
                )
                memory.sums = Memory(memory.traces, point.sums[name]).for_stores(positions).sums
            start = max(0, panel.position(self.calibrated_through) + 1)
        return self._walk(judge, start, decisions)

    def save(self, path: str | Path) -> None:
        from econflow.deposits.storage import save_model

        save_model(self, Path(path))

    def _judge_from_fit(self, panel: Panel) -> tuple[Judge, int]:
        judge, start = Judge(self.model, self.blind, panel), self.model.first_new_day(panel)
        for row in range(max(0, start - HABIT_DAYS), start):
            record_repeats(judge.memory, panel.amount[row], panel.repeated[row] > 0)
        return judge, start

    def _walk(self, judge: Judge, start: int, decisions: Decisions) -> Iterator[Verdict]:
        days = judge.panel.between(start, None)
        with threadpool_limits(1, "blas"):
            for row, day in enumerate(track(days_of(days), "Checking", len(days.days)), start):
                upheld = decisions.marked("confirmed", row) | decisions.marked("open", row)
                yield judge.judge(row, day, self.threshold, decisions.marked("explained", row), upheld)

    def _digest(self, panel: Panel, decisions: Decisions) -> str:
        rows = slice(
            panel.position(self.model.trained_through) + 1, panel.position(self.calibrated_through) + 1
        )
        known = ~np.isnan(panel.amount[rows]).all(axis=0)  # stores that come later change nothing
        parts = (
            panel.amount[rows],
            panel.closed[rows],
            decisions.marked("explained", rows),
            decisions.entry[rows] >= 0,
        )
        return hashlib.sha256(
            b"".join(np.nan_to_num(part[:, known], nan=-1).tobytes() for part in parts)
        ).hexdigest()


STORED_PARTS = (Checker, Checkpoint)


def _memories(judge: Judge) -> dict[str, Memory]:
    return {
        "model": judge.walk.memory,
        "blind": judge.blind_walk.memory,
        "stores": judge.memory,
        "groups": judge.group_memory,
    }


def _could_be_flagged(verdict: Verdict, panel: Panel) -> Array:
    return ~verdict.young & ~np.isnan(panel.amount[verdict.row])


def _threshold(scores: Array, share: float) -> float:
    """The score below which `share` of the store-days lie.

    The scores are chances already, so a threshold far from the share means that there were few of them,
    or that real faults filled the calibration days. Neither may blind the check.
    """
    if len(scores) * share < 3:
        return share / 2
    return float(np.clip(np.quantile(np.minimum(scores, 1), share), share / 10, share * 1.5))
