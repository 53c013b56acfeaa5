"""Prepare the training days of the pooled model: their views, the regressions on them, and early reports."""

from collections.abc import Iterator

import numpy as np

from econflow.deposits.models.estimator import Examples
from econflow.deposits.models.evidence import VIEWS, views
from econflow.deposits.models.habits import HABITS, Habits, currency_codes, days_of
from econflow.deposits.models.memory import Memory
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import PooledSettings

EARLY_SHARES = (0.0, 0.05, 0.12, 0.3, 0.55)


def view_history(panel: Panel) -> dict[str, Array]:
    """Each view of the panel, as days by stores."""
    memory, codes = Memory.empty(HABITS, len(panel.stores)), currency_codes(panel)
    history = {name: np.empty(panel.amount.shape, dtype=np.float32) for name in VIEWS}
    for row, day in enumerate(days_of(panel)):
        habits = Habits(memory, day, codes)
        for name, values in views(habits, day.amount).items():
            history[name][row] = values
        habits.record(day.amount)
    return history


def fit_peers(
    history: dict[str, Array], left_out: slice, settings: PooledSettings
) -> dict[str, PeerRegression]:
    return {
        name: PeerRegression.fit(
            np.delete(history[name], left_out, axis=0),
            max(1, int(factors * settings.factors)),
            ridge * settings.ridge,
        )
        for name, (factors, ridge) in VIEWS.items()
    }


def early_reports(amount: Array, row: int, examples: Examples) -> Iterator[Array]:
    """The day's amounts as they might stand at noon.

    A small panel, and the days that calibrate, need more such.
    """
    random = examples.random
    if examples.is_held_out(row) and examples.share > 0.5:
        yield np.full(len(amount), np.nan)
    wanted = (0.5 if examples.is_held_out(row) else 0.15) * np.clip(4 * examples.share, 1, 5)
    for share in random.choice(EARLY_SHARES, int(wanted + random.random())):
        yield np.where((amount != 0) & (random.random(len(amount)) < share), amount, np.nan)
