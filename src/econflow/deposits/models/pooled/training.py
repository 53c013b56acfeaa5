"""The examples that the pooled model learns from, and the regressions on the peers that they need."""

from collections.abc import Iterable

import numpy as np

from econflow.deposits.models.chance import chance_sample
from econflow.deposits.models.habits import warm_up_days
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.models.pooled.features import Inputs
from econflow.deposits.models.pooled.runs import Run
from econflow.deposits.models.pooled.views import VIEWS, Seen
from econflow.deposits.models.trees import Columns
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import PooledSettings

# The middle one of every five blocks of three days calibrates, so all weekdays and seasons get their turn.
BLOCK_DAYS, BLOCKS = 3, 5
EARLY_SHARES = (0.0, 0.05, 0.12, 0.3, 0.55)  # of the stores that have reported, in a day replayed as at noon
# Such replays of a training day and of a held-out one, whose law of errors needs more.
REPLAYS, HELD_OUT_REPLAYS = 0.15, 0.5
# A panel of which more than LARGE_SAMPLE is used has room for more, up to so many times as many.
LARGE_SAMPLE, MOST_EXTRA_REPLAYS = 0.25, 5
SMALL_PANEL_SAMPLE = 0.5  # above it, each held-out day is also replayed with no store reported


class Examples:
    """A sample of store-days, with about `rows` deposits if every day is added once."""

    def __init__(self, panel: Panel, rows: float, random: np.random.Generator) -> None:
        self.share = rows / np.count_nonzero(np.nan_to_num(panel.amount))
        self.panel, self.rate, self.random, self.warm_up = panel, panel.rate, random, warm_up_days(panel)
        self.amounts: list[tuple[Columns, Columns]] = []  # some days' inputs and targets
        self.chances: list[tuple[Columns, Columns]] = []

    def add(self, inputs: Inputs, rows: Array, weight: float = 1) -> None:
        """The days in these rows of the panel."""
        habits, amount = inputs.habits, self.panel.amount[rows]
        draw = np.where(rows[:, None] < self.warm_up, np.inf, self.random.random(amount.shape))
        paid = (habits.deposited(amount) == 1) & ~habits.day.closed & (habits.deposit_count > 0)
        cells = np.flatnonzero(paid & (draw < self.share))
        targets = {
            "ratio": amount.take(cells) / habits.usual.take(cells),
            "size": weight * np.abs(habits.usual.take(cells)) / self.rate[rows].take(cells),
            "held_out": _is_held_out(rows[cells // amount.shape[1]]),
        }
        self.amounts.append((inputs.of_amount(cells), targets))
        cells, targets = chance_sample(habits, amount, self.share, draw)
        self.chances.append((inputs.of_chance(cells), targets | {"weight": weight * targets["weight"]}))

    def early_reports(self, rows: Array) -> tuple[Array, Array]:
        """Some of the days, by their place among the `rows`, with their amounts as they might be at noon."""
        random, held_out = self.random, _is_held_out(rows)
        replays = np.where(held_out, HELD_OUT_REPLAYS, REPLAYS)
        replays *= np.clip(self.share / LARGE_SAMPLE, 1, MOST_EXTRA_REPLAYS)
        days = np.repeat(np.arange(len(rows)), (replays + random.random(len(rows))).astype(int))
        blind = np.flatnonzero(held_out & (self.share > SMALL_PANEL_SAMPLE))
        shares = np.append(random.choice(EARLY_SHARES, len(days)), 0 * blind)
        amount = self.panel.amount[rows[days := np.append(days, blind)]]
        return days, np.where((amount != 0) & (random.random(amount.shape) < shares[:, None]), amount, np.nan)


def _is_held_out(rows: Array) -> Array:
    return rows // BLOCK_DAYS % BLOCKS == BLOCKS // 2


def view_history(panel: Panel, runs: Iterable[Run]) -> dict[str, Array]:
    """Each view of the panel, as days by stores."""
    history = {name: np.empty(panel.amount.shape, dtype=np.float32) for name in VIEWS}
    for run in runs:
        seen = Seen(run.habits(), run.amount)
        for name, view in VIEWS.items():
            history[name][run.rows] = view.of(seen)
    return history


def fit_peers(
    history: dict[str, Array], left_out: slice, settings: PooledSettings
) -> dict[str, PeerRegression]:
    return {
        name: PeerRegression.fit(
            np.delete(history[name], left_out, axis=0),
            max(1, int(view.factors * settings.factors)),
            view.ridge * settings.ridge,
        )
        for name, view in VIEWS.items()
    }
