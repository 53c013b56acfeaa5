"""Write the simulated ledger, its stores, and the tills' figures of some."""

from pathlib import Path

from econflow import load_params, plain_errors, staged
from econflow.deposits import simulate, simulate_takings
from stages.deposits.dataset import Params

with plain_errors(), staged(Path("data/derived/simulation")) as folder:
    ledger, stores = simulate(settings := load_params("deposits", Params).simulation)
    ledger.to_parquet(folder / "ledger.parquet", index=False)
    stores.to_csv(folder / "stores.csv", index=False, lineterminator="\n")
    if len(takings := simulate_takings(settings)):
        takings.to_parquet(folder / "takings.parquet", index=False)
