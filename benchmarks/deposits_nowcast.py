"""The pooled model's error, coverage and time beside mlforecast with LightGBM."""

import time

import numpy as np

from benchmarks import peers_mlforecast as peer
from benchmarks.panels import (
    GAP_DAYS,
    SCORED_STORES,
    TEST_DAYS,
    panel_arguments,
    print_table,
    read_panel,
    verdict,
)
from econflow import deposits

TARGETS = {"rossmann": 433, "nn5": 4.15, "bakery": 51.7, "chicago": 172}
VALIDATION_DAYS = 91


def store_rmse(panel, predicted):
    return np.sqrt(((panel.amount[-len(predicted) :] - predicted) ** 2).mean(axis=0))


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def compare(name, panel):
    training_days = len(panel.days) - TEST_DAYS - GAP_DAYS
    training, scored = panel.between(0, training_days), panel.stores.index.get_indexer(SCORED_STORES[name])

    def validation_error(settings, relative):
        predicted = peer.nowcast(
            training, training_days - VALIDATION_DAYS, VALIDATION_DAYS, settings, relative
        )
        return store_rmse(training, predicted).mean()

    relative = min((False, True), key=lambda relative: validation_error(peer.GRID[1], relative))
    settings = peer.best_of([validation_error(settings, relative) for settings in peer.GRID])

    theirs, their_time = timed(lambda: peer.nowcast(panel, training_days, TEST_DAYS, settings, relative))
    ours, our_time = timed(lambda: deposits.make_model("pooled").fit(training).predict(panel))
    blind = deposits.make_model("pooled-no-same-day").fit(training).predict(panel)
    error, blind_error, their_error = (
        store_rmse(panel, each[-TEST_DAYS:])[scored].mean()
        for each in (ours.expected, blind.expected, theirs)
    )
    # NN5 holds some series twice, which makes them trivial to nowcast.
    single = scored[(np.corrcoef(panel.amount.T)[scored] > 0.999).sum(axis=1) == 1]
    actual = panel.amount[-TEST_DAYS:]
    coverage = ((ours.lower[-TEST_DAYS:] <= actual) & (actual <= ours.upper[-TEST_DAYS:]))[actual != 0].mean()
    return {
        "Panel": name,
        "pooled": f"{error:.4g}",
        "Stores without a twin": f"{store_rmse(panel, ours.expected[-TEST_DAYS:])[single].mean():.4g}",
        "Target": f"{TARGETS[name]}, {verdict(error <= TARGETS[name])}",
        "Without same-day data": f"{blind_error:.4g}",
        "mlforecast": f"{their_error:.4g}",
        "Error ratio": f"{error / their_error:.2f}, {verdict(error < their_error)}",
        "Coverage": f"{coverage:.1%}, {verdict(0.93 <= coverage <= 0.97)}",
        "Seconds, ours and theirs": f"{our_time:.1f}, {their_time:.1f}",
        "Time ratio": f"{our_time / their_time:.2f}"
        + (f", {verdict(our_time <= their_time / 2)}" if name == "rossmann" else ""),
        "Their trees and leaves": f"{settings['n_estimators']}, {settings['num_leaves']}"
        + ", relative" * relative,
    }


def main():
    arguments = panel_arguments(__doc__).parse_args()
    import xgboost  # noqa: F401  Neither side pays for its imports.

    print_table([compare(name, read_panel(name, arguments.folder)) for name in arguments.panels])


if __name__ == "__main__":
    main()
