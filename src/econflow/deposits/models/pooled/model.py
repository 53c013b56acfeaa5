"""The default model: one for all stores, which sees the other stores' deposits of the same day."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import tee
from typing import ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from econflow.deposits.features import with_features
from econflow.deposits.model_file import State
from econflow.deposits.models.base import Model
from econflow.deposits.models.distribution import Distribution, Prediction
from econflow.deposits.models.habits import Habits, days_of
from econflow.deposits.models.moving_averages import Memory
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.models.pooled.amount import AmountModel
from econflow.deposits.models.pooled.estimator import Estimator, Question
from econflow.deposits.models.pooled.features import Inputs
from econflow.deposits.models.pooled.fingerprints import code_hash, fingerprints, refuse_changed
from econflow.deposits.models.pooled.runs import run_count, runs_of
from econflow.deposits.models.pooled.today import Today
from econflow.deposits.models.pooled.training import Examples, fit_peers, view_history
from econflow.deposits.models.pooled.views import VIEWS
from econflow.deposits.models.spaces import Range, Space
from econflow.deposits.models.stepping import Stepper, positions_in, store_keys
from econflow.deposits.models.trees import Columns, Trees, stacked
from econflow.deposits.models.week import Week
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import PooledSettings
from econflow.progress import track

EARLY_WEIGHT = 0.1  # so that the large errors of early reports do not shape the trees for complete days
KEPT_CELLS = 1_000_000  # store-days whose habits are kept for the second pass, and not worked out again


class Pooled(Model):
    name = "pooled"
    same_day = True
    settings_kind = PooledSettings
    space: ClassVar[Space] = {
        "factors": Range(5, 200, log=True),
        "ridge": Range(0.3, 30.0, log=True),
        "rounds": Range(30, 300, log=True),
        "learning_rate": Range(0.02, 0.3, log=True),
        "depth": Range(3, 8),
        "leaf_size": Range(5.0, 200.0, log=True),
    }

    def __init__(self, settings: PooledSettings | None = None) -> None:
        self.settings = settings or PooledSettings()

    def _fit(self, panel: Panel) -> None:
        panel = with_features(panel)
        settings, days = self.settings, len(panel.days)
        self.stores, self.week, self.features = store_keys(panel), Week.of(panel), fingerprints()
        memory, fold_days = Memory(len(self.stores)), -(-days // settings.folds)
        edges = range(0, days, fold_days)
        runs = runs_of(panel, self.week, memory, edges)
        history = dict.fromkeys(VIEWS, panel.amount[:0])
        if self.same_day:
            is_small = panel.amount.size <= KEPT_CELLS
            first, runs = tee(runs) if is_small else (runs_of(panel, self.week, Memory(memory.stores)), runs)
            history = view_history(panel, first)
        examples = Examples(panel, settings.max_rows, np.random.default_rng(settings.seed))
        left_out = [*(slice(row, row + fold_days) for row in edges), slice(0)]
        # The second thread fits the next regressions while this one goes through the days.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool, ExitStack() as on_exit:
            on_exit.callback(pool.shutdown, cancel_futures=True)  # so that Ctrl-C does not wait for them all
            regressions = pool.map(lambda rows: fit_peers(history, rows, settings), left_out)
            for run in track(runs, f"Fitting {self.name}", run_count(panel) + len(edges) - 1):
                if run.rows[0] in edges:
                    peers = next(regressions)
                inputs, hindsight = run.learnt(memory, peers, self.visible(run.amount))
                examples.add(inputs, run.rows)
                if self.same_day:
                    again, visible = examples.early_reports(run.rows)
                    early = run.on(again)
                    examples.add(early.inputs(hindsight.on(again), peers, visible), early.rows, EARLY_WEIGHT)
            self.peers = next(regressions)
            self.estimator = Estimator.fit(examples, settings)
        self.averages = memory.sums  # as of the last training day

    def visible(self, amount: Array) -> Array:
        return amount if self.same_day else np.full(amount.shape, np.nan)

    def stepper(self, panel: Panel, start: int, state: State | None = None) -> "PooledStepper":
        return PooledStepper(self, with_features(panel).between(start, None), *self._for_stores(panel, state))

    def _for_stores(
        self, panel: Panel, state: State | None = None
    ) -> tuple[Memory, dict[str, PeerRegression]]:
        fitted = positions_in(self.stores, panel)
        peers = {name: regression.for_stores(fitted) for name, regression in self.peers.items()}
        state = state or {"stores": self.stores, "averages": self.averages}
        return Memory.of_stores(state["averages"], positions_in(state["stores"], panel)), peers

    def _predict(self, panel: Panel, start: int, coverage: float) -> Prediction:
        (memory, peers), panel = self._for_stores(panel), with_features(panel).between(start, None)

        def estimate(question: Question) -> Columns:
            return vars(self.estimator.estimate(question).prediction(coverage))

        parts: list[Future[Columns]] = []
        # The second thread runs the trees on one run of days while this one goes through the next.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool:
            for run in track(
                runs_of(panel, self.week, memory), f"Predicting with {self.name}", run_count(panel)
            ):
                question = Question.of(run.learnt(memory, peers, self.visible(run.amount))[0])
                if parts:
                    parts[-1].result()
                parts.append(pool.submit(estimate, question))
        columns = stacked([part.result() for part in parts])
        return Prediction(**{name: values.reshape(-1, memory.stores) for name, values in columns.items()})

    def state(self) -> State:
        return {
            "features": self.features,
            "code": code_hash(),
            "stores": self.stores,
            "days_off": self.week.days_off,
            "peers": {name: regression.state() for name, regression in self.peers.items()},
            "amount": self.estimator.amount.state(),
            "chance_trees": self.estimator.chance.state(),
            "averages": self.averages,
        }

    def restore(self, state: State) -> None:
        refuse_changed(state["features"], state.get("code"))
        self.features, self.stores, self.averages = state["features"], state["stores"], state["averages"]
        self.week = Week(tuple(state["days_off"]))
        self.peers = {name: PeerRegression.restored(each) for name, each in state["peers"].items()}
        self.estimator = Estimator(
            AmountModel.restored(state["amount"]), Trees.restored(state["chance_trees"])
        )


class PooledWithoutSameDay(Pooled):
    """The same model, blind to the day itself. The gap between the two is what nowcasting is worth."""

    name = "pooled-no-same-day"
    same_day = False


class PooledStepper(Stepper):
    def __init__(self, model: Pooled, days: Panel, memory: Memory, peers: dict[str, PeerRegression]) -> None:
        self.model, self.memory, self.peers, self.stores = model, memory, peers, store_keys(days)
        self._mornings = (Habits(memory, day) for day in days_of(days, model.week))
        self._habits: Habits | None = None
        self._predicted: Inputs | None = None

    def predict(self, visible: Array) -> Distribution:
        self._predicted = self.inputs(visible)
        return self.model.estimator.estimate(Question.of(self._predicted))

    def learn(self, amount: Array, withheld: Array) -> None:
        inputs = self._predicted or self.inputs(np.where(withheld, np.nan, amount))
        inputs.learn(self.memory, amount, withheld)
        self._habits = self._predicted = None

    def state(self) -> State:
        return {
            "stores": self.stores,
            "averages": {name: sums.copy() for name, sums in self.memory.sums.items()},
        }

    def inputs(self, visible: Array) -> Inputs:
        self._habits = self._habits or next(self._mornings)
        return Inputs(Today(self._habits, self.peers, self.model.visible(visible)))
