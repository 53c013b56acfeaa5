"""Fit and apply a regression for each of many stores."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from econflow.deposits.panel import Array
from econflow.deposits.thesis.feature_sets import WEEK, Amounts, Features
from econflow.parallel import parallel_map

if TYPE_CHECKING:
    from econflow.deposits.thesis.store_model import StoreModel

Predictor = Callable[[Array], Array]

MIN_EXAMPLES = 7
BATCHES = 32


@dataclass(frozen=True)
class Nowcasts:
    values: Array  # days by the stores asked for
    failures: dict[int, str]  # the stores that got their mean instead, each with the reason


def nowcast(model: "StoreModel", amounts: Amounts, first: int, stores: Array) -> Nowcasts:
    """Predict these stores, given by position, on the days from `first` on."""
    features = Features(amounts, model.settings.features, model.settings.peers)
    values, failures = np.empty((len(amounts.values) - first, len(stores))), {}
    for column, store in enumerate(stores.tolist()):
        own = amounts.values[:, store]
        seed = int(np.random.SeedSequence([model.settings.seed, store]).generate_state(1)[0] >> 1)
        result = _one_store(model, features.of(store), own[WEEK : amounts.training_days], first - WEEK, seed)
        if isinstance(result, str):
            failures[store] = result
            result = _mean(own, amounts.training_days)[first:]
        been_negative = (own[: amounts.training_days] < 0).any()
        values[:, column] = result if been_negative else np.maximum(result, 0)
    return Nowcasts(values, failures)


def nowcast_in_parallel(model: "StoreModel", amounts: Amounts, stores: Array, first: int) -> Nowcasts:
    """Only the amounts travel to the workers. The stores of a batch share one matrix of features."""
    batches = np.array_split(stores, max(1, min(BATCHES, len(stores))))
    parts = parallel_map(partial(nowcast, model, amounts, first), batches, f"Fitting {model.name}")
    failures = {store: reason for part in parts for store, reason in part.failures.items()}
    return Nowcasts(np.hstack([part.values for part in parts]), failures)


def mean_so_far(amounts: Array) -> Array:
    """Each store's mean over the earlier days, or 0."""
    return pd.DataFrame(amounts).expanding().mean().shift().fillna(0).to_numpy()


def _mean(amounts: Array, training_days: int) -> Array:
    """For each day, the store's training mean, or its mean so far if it came later."""
    if np.isnan(training := amounts[:training_days]).all():
        return mean_so_far(amounts[:, None])[:, 0]
    return np.full(len(amounts), np.nanmean(training))


def _one_store(model: "StoreModel", features: Array, target: Array, first: int, seed: int) -> Array | str:
    """The predictions from row `first` on, or why there are none."""
    known = ~np.isnan(target)
    if known.sum() < MIN_EXAMPLES:
        return f"It has {known.sum()} days to learn from, and needs {MIN_EXAMPLES}."
    rows = slice(len(target)) if known.all() else np.flatnonzero(known)  # a slice makes no copy
    target, wanted = target[rows], features[first:]
    if np.ptp(target) == 0:
        return np.full(len(wanted), target[0])
    try:
        # Thousands of fits would repeat their warnings, such as of collinear columns, thousands of times.
        with warnings.catch_warnings(action="ignore"):
            predicted = np.asarray(model.regression(features[rows], target, seed)(wanted), dtype=float)
            predicted = predicted.reshape(len(wanted))
    except Exception as error:  # whatever the method raises: the store is named, and the others go on
        return f"{type(error).__name__}: {error}".splitlines()[0]
    return predicted if np.isfinite(predicted).all() else "The predictions are not finite."
