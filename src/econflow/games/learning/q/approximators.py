"""What stands for Q(state, action) (section 3.9)."""

from typing import Any, Protocol

import numpy as np

from econflow.games.archives import Arrays
from econflow.games.learning.q.features import Features
from econflow.games.learning.q.settings import QSettings


class Approximator(Protocol):
    """One model for each of several runs. Inputs are pieces of games: arrays [run, piece, step]."""

    def values(self, features: Features, hidden: Any = None) -> tuple[np.ndarray, Any]:
        """Q[run, piece, step, action], and the hidden state from which to go on, if there is one."""

    def fit(
        self, features: Features, actions: np.ndarray, targets: np.ndarray, rng: np.random.Generator
    ) -> None: ...

    def state(self, run: int) -> Arrays: ...

    def restore(self, run: int, state: Arrays) -> None: ...


def new_approximator(settings: QSettings, inputs: int, runs: int = 1, seed: int = 0) -> Approximator:
    """Imports only the library that the chosen kind needs."""
    if settings.approximator == "table":
        return LookupTable(runs)
    if settings.approximator == "xgboost":
        from econflow.games.learning.q.boosting import Boosting

        return Boosting(settings, inputs, runs)
    from econflow.games.learning.q.networks import Network

    return Network(settings, inputs, runs, seed)


class LookupTable:
    """One pair of values for each state met, set to the mean of its latest targets."""

    def __init__(self, runs: int) -> None:
        self.tables: list[dict[bytes, np.ndarray]] = [{} for _ in range(runs)]

    def values(self, features: Features, hidden: Any = None) -> tuple[np.ndarray, Any]:
        values, unmet = [], np.zeros(2)
        for table, rows in zip(self.tables, features.dense(), strict=True):
            keys, place = _distinct(rows)
            values.append(np.array([table.get(key, unmet) for key in keys])[place])
        return np.reshape(values, (*features.marks.shape[:3], 2)), None

    def fit(
        self, features: Features, actions: np.ndarray, targets: np.ndarray, rng: np.random.Generator
    ) -> None:
        for table, rows, taken, aims in zip(self.tables, features.dense(), actions, targets, strict=True):
            keys, place = _distinct(rows)
            cells = 2 * place + taken.ravel()
            counts = np.bincount(cells, minlength=2 * len(keys)).reshape(-1, 2)
            sums = np.bincount(cells, aims.ravel(), 2 * len(keys)).reshape(-1, 2)
            for key, count, mean in zip(keys, counts, sums / np.maximum(counts, 1), strict=True):
                table[key] = np.where(count > 0, mean, table.get(key, 0))

    def state(self, run: int) -> Arrays:
        states = [np.frombuffer(key, np.float32) for key in self.tables[run]]
        return {"states": np.array(states, np.float32), "values": np.array(list(self.tables[run].values()))}

    def restore(self, run: int, state: Arrays) -> None:
        self.tables[run] = {
            row.tobytes(): pair for row, pair in zip(state["states"], state["values"], strict=True)
        }


def _distinct(features: np.ndarray) -> tuple[list[bytes], np.ndarray]:
    rows = np.ascontiguousarray(features).reshape(-1, features.shape[-1])
    keys, place = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_inverse=True)
    return keys.tolist(), place
