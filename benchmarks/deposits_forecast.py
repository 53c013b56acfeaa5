"""The forecast beside mlforecast and statsforecast's AutoETS, 1, 7 and 28 days ahead.

Each model is fitted once, before the last 364 days. Forecasts start every 11th of those days, so that all
weekdays get their turn. The score is the mean, over the listed stores, of each store's RMSE.
"""

import numpy as np
from statsforecast.models import AutoETS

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
from econflow.deposits.forecasting.forecaster import Forecaster
from econflow.deposits.settings import PooledSettings

DAYS, EVERY = 28, 11


def ours(panel, training_days, origins):
    """Origins by days ahead by stores, and how often the intervals held for the stores and for the total."""
    forecaster = Forecaster(panel.between(0, training_days), DAYS, PooledSettings())
    expected, covered, total_covered = [], [], []
    for origin in origins:
        forecast, actual = (
            forecaster.forecast(panel.between(0, origin), 0.95),
            panel.amount[origin : origin + DAYS],
        )
        predicted, lower, upper = (
            forecast.stores[name].to_numpy().reshape(-1, DAYS).T for name in ("predicted", "lower", "upper")
        )
        expected.append(predicted)
        covered.extend(((lower <= actual) & (actual <= upper))[actual != 0])
        total_covered.extend(
            (forecast.total["lower"] <= actual.sum(axis=1)) & (actual.sum(axis=1) <= forecast.total["upper"])
        )
    return np.array(expected), np.mean(covered), np.mean(total_covered)


def exponential_smoothing(amounts, training_days, origins):
    models = [AutoETS(season_length=7).fit(series[:training_days]) for series in amounts.T]
    return (
        np.array(
            [
                [
                    model.forward(series[:origin], DAYS)["mean"]
                    for model, series in zip(models, amounts.T, strict=True)
                ]
                for origin in origins
            ]
        )
        .transpose(0, 2, 1)
        .clip(0)
    )


def errors(actual, predicted):
    """For each day ahead."""
    return np.sqrt(((actual - predicted) ** 2).mean(axis=0)).mean(axis=1)


def compare(name, panel):
    def actual(origins):
        return np.array([panel.amount[origin : origin + DAYS] for origin in origins])

    days, scored = len(panel.days), panel.stores.index.get_indexer(SCORED_STORES[name])
    training_days = days - TEST_DAYS - GAP_DAYS
    trial = range(training_days - 91, training_days - DAYS + 1, 2 * EVERY)
    settings = peer.best_of(
        [
            errors(actual(trial), peer.forecasts(panel, trial[0], trial, DAYS, each)).mean()
            for each in peer.GRID
        ]
    )
    origins = range(days - TEST_DAYS, days - DAYS + 1, EVERY)
    expected, coverage, total_coverage = ours(panel, training_days, origins)
    predicted = {
        "econflow": expected[..., scored],
        "mlforecast": peer.forecasts(panel, training_days, origins, DAYS, settings)[..., scored],
        "AutoETS": exponential_smoothing(panel.amount[:, scored], training_days, origins),
    }
    scores = {model: errors(actual(origins)[..., scored], values) for model, values in predicted.items()}
    for label, ahead in {"1": [0], "7": [6], "28": [27], "mean of 1 to 28": slice(None)}.items():
        row = {model: score[ahead].mean() for model, score in scores.items()}
        ratio = row["econflow"] / min(row["mlforecast"], row["AutoETS"])
        yield {
            "Panel": name,
            "Days ahead": label,
            **{model: f"{score:.4g}" for model, score in row.items()},
            "Ratio to the better": f"{ratio:.2f}, {verdict(ratio < 1)}",
            "Coverage: stores, total": f"{coverage:.1%}, {total_coverage:.1%}"
            if isinstance(ahead, slice)
            else "",
        }


def main():
    arguments = panel_arguments(__doc__).parse_args()
    print_table(
        [row for name in arguments.panels for row in compare(name, read_panel(name, arguments.folder))]
    )


if __name__ == "__main__":
    main()
