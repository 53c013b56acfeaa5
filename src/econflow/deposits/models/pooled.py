"""The default model: one for all stores, which sees the other stores' deposits of the same day."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from econflow.deposits.features import with_features
from econflow.deposits.models.base import Model, Prediction, positions_in, store_keys
from econflow.deposits.models.estimator import Estimator, Examples
from econflow.deposits.models.evidence import MISSES, VIEWS, Evidence
from econflow.deposits.models.habits import HABITS, Day, Habits, currency_codes, days_of
from econflow.deposits.models.memory import Memory
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.models.piles import PILES
from econflow.deposits.models.training import early_reports, fit_peers, view_history
from econflow.deposits.models.trees import Columns, stacked
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import PooledSettings
from econflow.progress import track

TRACES = HABITS | MISSES | PILES
EARLY_WEIGHT = 0.1  # so that the large errors of early reports do not shape the trees for complete days
ROWS_AT_ONCE = 30_000


@dataclass
class Walk:
    """The model on its way through a panel, a day at a time."""

    memory: Memory
    peers: dict[str, PeerRegression]
    currency_codes: Array
    same_day: bool

    def evidence(self, day: Day, reported: Array | None = None) -> Evidence:
        """The day's evidence, if the stores see the amounts `reported`, or all. Its `record` ends the day."""
        reported = day.amount if reported is None else reported
        habits = Habits(self.memory, day, self.currency_codes)
        return Evidence(habits, self.peers, reported if self.same_day else np.full(len(reported), np.nan))


class Pooled(Model):
    name = "pooled"
    same_day = True

    def __init__(self, settings: PooledSettings | None = None) -> None:
        self.settings = settings or PooledSettings()

    def _fit(self, panel: Panel) -> None:
        panel = with_features(panel)
        settings, days = self.settings, len(panel.days)
        history = view_history(panel) if self.same_day else dict.fromkeys(VIEWS, panel.amount[:0])
        examples = Examples(panel, settings.max_rows, np.random.default_rng(settings.seed))
        walk = Walk(Memory.empty(TRACES, len(panel.stores)), {}, currency_codes(panel), self.same_day)
        fold_days = -(-days // settings.folds)
        left_out = [*(slice(row, row + fold_days) for row in range(0, days, fold_days)), slice(0)]
        # The second thread fits the next regressions while this one walks.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool, ExitStack() as on_exit:
            on_exit.callback(pool.shutdown, cancel_futures=True)  # so that Ctrl-C does not wait for them all
            regressions = pool.map(lambda rows: fit_peers(history, rows, settings), left_out)
            for row, day in enumerate(track(days_of(panel), f"Fitting {self.name}", days)):
                if row % fold_days == 0:
                    walk.peers = next(regressions)
                evidence = walk.evidence(day)
                examples.add(evidence, row)
                for reported in early_reports(day.amount, row, examples) if self.same_day else ():
                    examples.add(walk.evidence(day, reported), row, EARLY_WEIGHT)
                evidence.record(day.amount)
            self.peers = next(regressions)
            self.estimator = Estimator.fit(examples, settings)
        self.stores = store_keys(panel)
        self.memory = walk.memory.sums  # as of the last training day

    def walk(self, panel: Panel) -> Walk:
        """A walk that starts on the day after `trained_through`, for the stores of this panel."""
        positions = positions_in(self.stores, panel)
        peers = {name: regression.for_stores(positions) for name, regression in self.peers.items()}
        return Walk(
            Memory(TRACES, self.memory).for_stores(positions), peers, currency_codes(panel), self.same_day
        )

    def _predict(self, panel: Panel, start: int, coverage: float) -> Prediction:
        panel = with_features(panel).between(start, None)
        walk, stores = self.walk(panel), len(panel.stores)

        def estimate(days: list[Evidence]) -> Columns:
            return vars(self.estimator.estimate(days).prediction(coverage))

        parts: list[Future[Columns]] = []
        waiting: list[Evidence] = []
        # The second thread runs the trees on one batch of days while this one walks through the next.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool:
            for row, day in enumerate(
                track(days_of(panel), f"Predicting with {self.name}", len(panel.days)), 1
            ):
                waiting.append(evidence := walk.evidence(day))
                evidence.record(day.amount)
                if len(waiting) * stores >= ROWS_AT_ONCE or row == len(panel.days):
                    if parts:
                        parts[-1].result()
                    parts.append(pool.submit(estimate, waiting))
                    waiting = []
        columns = stacked([part.result() for part in parts])
        return Prediction(**{name: values.reshape(-1, stores) for name, values in columns.items()})


class PooledWithoutSameDay(Pooled):
    """The same model, blind to the day itself. The gap between the two is what nowcasting is worth."""

    name = "pooled-no-same-day"
    same_day = False
