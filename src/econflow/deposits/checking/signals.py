"""Detection: what is odd about each store's day. The cases take it up."""

from dataclasses import dataclass, replace

import numpy as np

from econflow.deposits.checking.account import TINY, Statement
from econflow.deposits.checking.cases import MISSING, REPEATED, TOO_HIGH, TOO_LOW, UNEXPECTED
from econflow.deposits.checking.detection import Scores, Thresholds
from econflow.deposits.checking.knowledge import Knowledge
from econflow.deposits.checking.lasting import Shortfalls
from econflow.deposits.checking.regression import OUTLIER
from econflow.deposits.checking.situation import Situation
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array

PATIENCE = 0.004  # the chance of so long a wait, below which a deposit is missing and no longer just late
NOTABLE = 2.0  # standard errors, from which a gap is more than noise
STILL_SHORT = 1.05  # of the present level; a deposit above it opens no lasting case that day


@dataclass(frozen=True)
class Signals:
    """Arrays have one value a store."""

    situation: Situation
    scores: Scores
    flag: Array  # of the deposit, or ""
    missing: Array
    sustained: Array
    shortfalls: Shortfalls
    normal: Array  # the deposit at the store's normal level

    @property
    def statement(self) -> Statement:
        return self.situation.statement

    @property
    def needs_casework(self) -> Array:
        """A notable gap that is not flagged may be the money of an earlier case."""
        is_notable = np.abs(self.scores.residual) > NOTABLE * self.scores.error
        return (self.flag != "") | self.missing | self.sustained | is_notable


def detect(known: Knowledge, today: Situation, threshold: Thresholds) -> Signals:
    known.banking.wait(today.day, today.routine, today.absent)
    judged, regression = ~today.routine.young, known.regression
    scores = known.detector.scores(today.day, today.routine, today.statement, today.amount, today.held)
    gross = np.where(regression.deposits > 0, scores.gross, regression.dwarfs_all(today.amount))
    flag = _flags(known, replace(scores, gross=gross), judged, threshold)
    # Of a declared figure, only too little matters: too much is cash that was banked, or a case of its own.
    is_waived = today.day.by_tills & (flag != "") & (flag != TOO_LOW)
    today.upheld |= is_waived & gross
    flag = np.where(is_waived, "", flag)
    shortfalls, normal, is_short = _follow_level(known, today, flag)
    missing = today.absent & judged & ~today.day.by_tills & (known.banking.patience < PATIENCE)
    return Signals(
        today,
        scores,
        flag,
        missing,
        (shortfalls.score <= threshold.other) & is_short & judged,
        shortfalls,
        normal,
    )


def _flags(known: Knowledge, scores: Scores, judged: Array, threshold: Thresholds) -> Array:
    """Where several apply, the first names the flag. A young store is flagged only for what is gross."""
    lacks_much = scores.residual < -np.maximum(known.account.safe / 2, NOTABLE * scores.error)
    applies = {
        REPEATED: judged & (scores.repeat <= threshold.other),
        UNEXPECTED: np.where(judged, scores.unexpected <= threshold.other, scores.unexpected == 0),
        MISSING: judged & (known.banking.overdue_since > 0) & lacks_much,
        TOO_LOW: np.where(judged, scores.short <= threshold.amount, scores.gross & (scores.residual < 0)),
        TOO_HIGH: np.where(judged, scores.excess <= threshold.amount, scores.gross & (scores.residual > 0)),
    }
    return np.select(list(applies.values()), list(applies), "")


def _follow_level(known: Knowledge, today: Situation, flag: Array) -> tuple[Shortfalls, Array, Array]:
    """By the regression alone, since a model may follow a shortfall within days."""
    regression, lasting, own, amount = known.regression, known.lasting, today.by_regression, today.amount
    brings_doubtful = own.brings_doubtful(amount)
    plain = np.maximum(own.expected - own.returning, TINY) + own.doubtful * brings_doubtful
    error = np.sqrt(own.variance + own.takings.kept_variance * 2)
    is_plain = (
        today.paid & ~brings_doubtful & (known.banking.patience >= PATIENCE) & (regression.deposits > WEEK)
    )
    counts = is_plain & np.isin(flag, ["", TOO_LOW])
    steady = np.clip(amount, plain - OUTLIER * error, plain + OUTLIER * error).clip(TINY)
    lasting.record(today.day.number, today.paid * plain / np.exp(regression.level), amount, steady * counts)
    shortfalls = lasting.shortfalls(
        today.day.number, np.flatnonzero(counts), regression.noise**2, regression.timing_variance
    )
    normal, tells = plain * today.held, today.paid & ~brings_doubtful & np.isin(flag, ["", TOO_LOW, TOO_HIGH])
    # What the next deposit is expected to undo says nothing of the level.
    lasts = 1 - own.carried
    at_level = plain + lasts * (amount - own.expected)
    lasting.weigh_recovery(np.where(tells, at_level / normal, np.nan), lasts * own.error / plain)
    return shortfalls, normal, amount < STILL_SHORT * plain
