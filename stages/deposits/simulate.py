"""Write the simulated ledger and its stores."""

from pathlib import Path

from econflow.deposits.simulation import simulate
from econflow.errors import plain_errors
from econflow.files import staged
from econflow.params import load_params
from stages.deposits.dataset import Params

with plain_errors(), staged(Path("data/derived/simulation")) as folder:
    ledger, stores = simulate(load_params("deposits", Params).simulation)
    ledger.to_parquet(folder / "ledger.parquet", index=False)
    stores.to_csv(folder / "stores.csv", index=False, lineterminator="\n")
