"""Draw the errors of a forecast from those of the past.

A scenario replays fortnights of the history's shocks, the same for all stores. So it keeps what no formula
would: the long tails, and which stores err together.
"""

import numpy as np

from econflow.deposits.models.deviations import new_store_error
from econflow.deposits.models.error_law import AGEING, STUDENT_DEGREES
from econflow.deposits.models.forecaster.amounts import Amounts
from econflow.deposits.models.forecaster.process import Process
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array

REPLAYED_DAYS, OLDEST = 2 * WEEK, 104 * WEEK
IMAGINED_WEEKS = 8  # of independent shocks, which give a short history its tails
STRETCH = 0.15  # of a replayed fortnight, in logs, so that no two scenarios are the same
DRIFT = 1.0  # of a day's error: how far a level may wander unseen over as many days as the history has
LARGEST_SHOCK = 8
RECENT_HALF_LIFE, RECENT_PRIOR = 60, 30  # days, over which a store may have become calmer or wilder
_STUDENT_SPREAD = np.sqrt(STUDENT_DEGREES / (STUDENT_DEGREES - 2))


class Errors:
    def __init__(self, amounts: Amounts, weekday: Array, scenarios: int, random: np.random.Generator) -> None:
        """`weekday` is of each day to come."""
        self.amounts, self.weekday, known, days = amounts, weekday, amounts.known, len(weekday)
        weeks = min(known, OLDEST) // WEEK - 1
        shape, fortnight = (-(-days // REPLAYED_DAYS), scenarios), np.arange(days) // REPLAYED_DAYS
        back = random.integers(weeks + IMAGINED_WEEKS, size=shape)
        first = known - REPLAYED_DAYS - WEEK * back
        # Days by scenarios: the day whose shocks are replayed, or -1.
        self.rows = np.where(
            (back < weeks)[fortnight], first[fortnight] + np.arange(days)[:, None] % REPLAYED_DAYS, -1
        )
        self.stretch = (AGEING * random.lognormal(-(STRETCH**2), STRETCH, shape)[fortnight]).astype(
            np.float32
        )
        counts = amounts.parts.weekday_counts.max(axis=1, keepdims=True)
        self.of_chain = self._of(amounts.chain, slice(None), counts, amounts.parts.swings[0], random)

    def draw(self, stores: slice, random: np.random.Generator) -> Array:
        """Stores by days by scenarios, as deviations."""
        parts = self.amounts.parts
        counts = parts.weekday_counts[:, stores]
        errors = self._of(self.amounts.own, stores, counts, parts.swings[1], random)
        errors *= parts.scale[stores, None, None]
        errors += self.of_chain * parts.loading[stores, None, None].astype(np.float32)
        level = random.standard_normal((len(errors), 1, errors.shape[2]))
        errors += (level * new_store_error(counts.sum(axis=0))[:, None, None]).astype(np.float32)
        return errors

    def _of(
        self, process: Process, series: slice, counts: Array, swing: Array, random: np.random.Generator
    ) -> Array:
        past = process.shocks[:, series].clip(-LARGEST_SHOCK, LARGEST_SHOCK)
        usual, recent = _spreads(past)
        past = np.vstack([past / usual, np.full(len(usual), np.nan, dtype=np.float32)])
        shocks = past.T[:, self.rows]
        lacking = np.isnan(shocks)
        shocks[lacking] = random.standard_t(STUDENT_DEGREES, lacking.sum()) / _STUDENT_SPREAD
        errors = process.response @ (shocks * self.stretch)
        # A weekday's mean is itself uncertain, and lies closer to the days that it has seen than to others.
        seen = np.maximum(counts, 2).T[..., None]
        means = random.standard_normal((len(usual), WEEK, errors.shape[2])) / np.sqrt(seen)
        errors += (means * process.usual_error).astype(np.float32)[:, self.weekday]
        steps = random.standard_normal(errors.shape, dtype=np.float32)
        errors += np.cumsum(steps, axis=1) * (DRIFT * process.usual_error / np.sqrt(self.amounts.known))
        factor = (
            np.sqrt(seen / (seen - 1))[:, self.weekday] * swing[-len(self.weekday) :] * recent[:, None, None]
        )
        return errors * factor.astype(np.float32)


def _spreads(shocks: Array) -> tuple[Array, Array]:
    """Each series' standard deviation over the days that are replayed, and of late."""
    squares, seen = np.nan_to_num(shocks[-OLDEST:]) ** 2, ~np.isnan(shocks[-OLDEST:])
    usual = (squares.sum(axis=0) + WEEK) / (seen.sum(axis=0) + WEEK)
    weight = 0.5 ** (np.arange(len(squares))[::-1] / RECENT_HALF_LIFE)
    recent = (weight @ squares + RECENT_PRIOR * usual) / (weight @ seen + RECENT_PRIOR)
    return np.sqrt(usual).astype(np.float32), np.sqrt(recent)
