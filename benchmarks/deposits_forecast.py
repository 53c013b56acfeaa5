"""The forecast beside Chronos-2 and mlforecast, 1 to 28 days ahead.

Each model is fitted once, before the last 364 days. Forecasts start every 11th of those days, and see all
days before their first. The score is the mean, over the listed stores, of each store's RMSE.
"""

import time

import joblib
import numpy as np

from benchmarks import forecast_rivals as rivals
from benchmarks.forecast_rivals import DAYS, EVERY, actual, errors, origins_of
from benchmarks.panels import SCORED_STORES, TEST_DAYS, panel_arguments, print_table, read_panel, verdict
from econflow import deposits

MEAN = "mean of 1 to 28"
LEADS = {"1": [0], "7": [6], "28": [27], MEAN: slice(None)}
TARGETS, ON_ONE_DAY = {"rossmann": 0.95, "chicago": 0.95, "nn5": 0.98, "bakery": 0.98}, 1.02
COVERAGE, TIME_SHARE = (0.93, 0.97), 1 / 20


def compare(name, panel, result, predicted):
    scored, origins = SCORED_STORES[name], origins_of(panel)
    ours = result.predictions.pivot(index=["origin", "date"], columns="store", values="predicted")[scored]
    predicted = {"econflow": ours.to_numpy().reshape(len(origins), DAYS, -1), **predicted}
    came = actual(panel, origins)[..., panel.stores.index.get_indexer(scored)]
    for label, leads in LEADS.items():
        row = {model: errors(came, values)[leads].mean() for model, values in predicted.items()}
        ratio = row["econflow"] / min(row["Chronos-2"], row["mlforecast"])
        yield {
            "Panel": name,
            "Days ahead": label,
            **{model: f"{score:.4g}" for model, score in row.items()},
            "Ratio to the better": f"{ratio:.3f}, "
            + verdict(ratio <= (TARGETS[name] if label == MEAN else ON_ONE_DAY)),
        }


def coverage(name, metrics):
    shares = {"store_days": metrics["coverage"], **metrics["coverage_of_sums"]}
    texts = {
        each: f"{share:.1%}, {verdict(COVERAGE[0] <= share <= COVERAGE[1])}" for each, share in shares.items()
    }
    return {"Panel": name, **texts}


def timing(panel):
    """Ours with its fit, for all stores. Chronos-2 is loaded beforehand, and runs on the listed ones."""
    from benchmarks import peers_chronos

    listed, seconds = panel.of_stores(panel.stores.index.get_indexer(SCORED_STORES["rossmann"])), []
    peers_chronos.pipeline()
    for stores, work in (
        (panel.stores, lambda: deposits.forecast(panel, DAYS)),
        (listed.stores, lambda: peers_chronos.forecasts(listed, [len(panel.days) - DAYS], DAYS)),
    ):
        start = time.process_time()
        work()
        seconds.append((time.process_time() - start) / len(stores))
    ours, theirs = 1000 * np.array(seconds)
    return {
        "CPU milliseconds a store": f"{ours:.1f}",
        "Chronos-2": f"{theirs:.0f}",
        "Ratio": f"{ours / theirs:.3f}, {verdict(ours / theirs <= TIME_SHARE)}",
    }


def main():
    parser = panel_arguments(__doc__)
    parser.add_argument("--cache", help="a folder that keeps the rivals' forecasts, which take half an hour")
    arguments, scores, coverages = parser.parse_args(), [], []
    cached = joblib.Memory(arguments.cache, verbose=0).cache
    for name in arguments.panels:
        panel = read_panel(name, arguments.folder)
        result = deposits.backtest(panel, days_ahead=DAYS, every=EVERY, test_days=TEST_DAYS, baselines=False)
        theirs = {"Chronos-2": rivals.chronos, "mlforecast": rivals.mlforecast}
        predicted = {rival: cached(forecasts)(name, arguments.folder) for rival, forecasts in theirs.items()}
        scores += compare(name, panel, result, predicted)
        coverages.append(coverage(name, result.metrics))
    print_table(scores)
    print_table(coverages)
    if "rossmann" in arguments.panels:
        print_table([timing(read_panel("rossmann", arguments.folder))])


if __name__ == "__main__":
    main()
