"""What the forecast is compared with. A rival's forecasts are origins by days ahead by the listed stores."""

import numpy as np

from benchmarks.panels import GAP_DAYS, SCORED_STORES, TEST_DAYS, read_panel

DAYS, EVERY = 28, 11  # so that all weekdays get their turn
TRIAL_DAYS = 91  # the last of the training days, on which mlforecast is tuned


def origins_of(panel):
    return range(len(panel.days) - TEST_DAYS, len(panel.days) - DAYS + 1, EVERY)


def actual(panel, origins):
    return np.array([panel.amount[origin : origin + DAYS] for origin in origins])


def errors(actual, predicted):
    """For each day ahead, the mean of the stores' RMSE."""
    return np.sqrt(((actual - predicted) ** 2).mean(axis=0)).mean(axis=1)


def mlforecast(name, folder):
    from benchmarks import peers_mlforecast as peer

    panel = read_panel(name, folder)
    training_days = len(panel.days) - TEST_DAYS - GAP_DAYS
    trial = range(training_days - TRIAL_DAYS, training_days - DAYS + 1, 2 * EVERY)
    tried = [peer.forecasts(panel, trial[0], trial, DAYS, each) for each in peer.GRID]
    settings = peer.best_of([errors(actual(panel, trial), each).mean() for each in tried])
    predicted = peer.forecasts(panel, training_days, origins_of(panel), DAYS, settings)
    return predicted[..., panel.stores.index.get_indexer(SCORED_STORES[name])]


def chronos(name, folder):
    from benchmarks import peers_chronos as peer

    panel = read_panel(name, folder)
    listed = panel.of_stores(panel.stores.index.get_indexer(SCORED_STORES[name]))
    return peer.forecasts(listed, origins_of(panel), DAYS)
