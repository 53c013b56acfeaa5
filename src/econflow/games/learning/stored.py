"""Bring a saved Q-learning policy back. The default learner's policies are tables, and need none of this."""

import json
from typing import Any

import numpy as np

from econflow.games.archives import Arrays, section
from econflow.games.game import Game
from econflow.games.learning.q.approximators import new_approximator
from econflow.games.learning.q.features import feature_count
from econflow.games.learning.q.policy import Greedy
from econflow.games.learning.q.settings import QSettings

_TINY = float(np.finfo(np.float32).tiny)


def restore_policy(header: dict[str, Any], arrays: Arrays) -> Greedy:
    settings, game = QSettings(**header["settings"]), Game(**header["game"])
    if header["version"] == 1 and settings.approximator == "xgboost":
        arrays = _trees_of_version_1(arrays, settings.depth)
    elif header["version"] == 1 and settings.approximator != "table":
        arrays = _network_of_version_1(arrays)
    model = new_approximator(settings, feature_count(settings, game))
    model.restore(0, arrays)
    return Greedy(settings, game, model, runs=1)


def _network_of_version_1(arrays: Arrays) -> Arrays:
    """It held torch's own layers."""
    named = section("weights", arrays)
    parts = [part.T if name.endswith(".weight") else part for name, part in named.items()]
    weights = np.concatenate([part.ravel() for part in parts])
    return {"numbers": np.outer([1, 0, 0], weights), "steps": np.array(0), "error": arrays["last_error"]}


def _trees_of_version_1(arrays: Arrays, depth: int) -> Arrays:
    """It held an XGBoost model that took 0 for missing, which each split sent its own way."""
    import xgboost

    learner = json.loads(xgboost.Booster(model_file=bytearray(arrays["ubj"])).save_raw("json"))["learner"]
    nodes: list[tuple[int, float, int, float]] = []  # column, threshold, child and value
    roots = []
    for tree in learner["gradient_booster"]["model"]["trees"]:
        parts = ("split_indices", "split_conditions", "left_children", "default_left")
        first = len(nodes)
        roots.append(first)
        nodes += [(0, np.inf, first + node, value) for node, value in enumerate(tree["split_conditions"])]
        for node, (column, threshold, left, zero_left) in enumerate(zip(*map(tree.get, parts), strict=True)):
            if left >= 0:  # first sort the values into negative, zero and positive ones
                split, zero = (
                    (column, threshold, first + left, 0),
                    (0, np.inf, first + left + 1 - zero_left, 0),
                )
                nodes[first + node] = (column, 0, len(nodes), 0)
                nodes += [split, (column, _TINY, len(nodes) + 2, 0), zero, split]
    level = json.loads(learner["learner_model_param"]["base_score"])
    state = dict(zip(("column", "threshold", "child", "value"), np.array(nodes).T, strict=True))
    return state | {
        "roots": np.array(roots),
        "depths": np.full(len(roots), 3 * depth),
        "level": np.ravel(level)[0],
    }
