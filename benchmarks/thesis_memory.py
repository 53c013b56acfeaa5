"""Time and peak memory with full nowcast features for 2,000 simulated stores. Run it on one core."""

import resource
import time

import numpy as np

from benchmarks.panels import print_table, verdict
from econflow import deposits
from econflow.deposits.settings import SimulationSettings
from econflow.deposits.simulation import simulate
from econflow.deposits.thesis.design import Run
from econflow.deposits.thesis.preparation import Preparation, prepare
from econflow.deposits.thesis.study import store_errors

STORES, DAYS, LIMIT_GB = 2000, 802, 4
# One shallow tree a store keeps the whole backtest to minutes. It has the features of any other forest.
SMALL_FOREST = {"trees": 1, "feature_share": 0.002, "leaf_size": 40}


def measured(name, stores, work):
    start = time.process_time()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return {
        "Run": name,
        "CPU seconds a store": f"{(time.process_time() - start) / stores:.3f}",
        f"Peak GB so far; target under {LIMIT_GB}": f"{peak:.2f}, {verdict(peak < LIMIT_GB)}",
    }


def main():
    ledger, stores = simulate(SimulationSettings(stores=STORES, days=DAYS))
    panel = deposits.ingest(ledger, stores=stores).panel
    data = prepare(panel, Preparation(active_days=None))

    def backtest():
        deposits.backtest(
            panel, "forest", features="full-nowcast", model_settings=SMALL_FOREST, baselines=False
        )

    def one_store(method):
        assert not store_errors(data, Run(method, "full-nowcast"), np.arange(1), {})["failure"].any()

    print_table(
        [
            measured("Backtest of all stores, one small tree each", STORES, backtest),
            measured("`pls` with its defaults, one store", 1, lambda: one_store("pls")),
            measured("`forest` with its defaults, one store", 1, lambda: one_store("forest")),
        ]
    )


if __name__ == "__main__":
    main()
