"""The four reference panels, and the protocol by which they are scored.

- Only the amounts and the calendar are used. A store-day with no row is 0.
- The last 364 days are the test. A model is fitted once, on the days before them less a gap of 7.
- The score is the mean, over the listed stores, of each store's test RMSE.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from econflow import deposits

TEST_DAYS, GAP_DAYS = 364, 7
BAKERY = Path(__file__).parents[1] / "data/examples/bakery/ledger.parquet"
_SCORED = {
    "rossmann": """
        0001 0029 0058 0086 0116 0144 0173 0201 0230 0258 0287 0315 0344 0373 0402 0430 0459 0487 0516 0544
        0573 0601 0630 0658 0687 0715 0744 0772 0801 0829 0858 0886 0915 0943 0972 1000 1029 1057 1087 1115
    """,
    "nn5": """
        T001 T006 T011 T015 T020 T025 T030 T034 T039 T044 T049 T054 T058 T063 T068 T073 T078 T082 T087 T092
        T097 T101 T106 T111
    """,
    "bakery": """
        2 3 17 19 21 24 25 27 28 30 31 33 35 36 37 40 41 44 45 46 48 49 70 71
    """,
    "chicago": """
        40010 40070 40130 40200 40270 40330 40380 40460 40530 40590 40660 40720 40780 40840 40900 40980
        41060 41140 41200 41270 41330 41410 41480 41680
    """,
}
SCORED_STORES = {name: stores.split() for name, stores in _SCORED.items()}


def panel_arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="holds rossmann.parquet, nn5.parquet and chicago.parquet")
    parser.add_argument("--panels", nargs="+", choices=SCORED_STORES, default=list(SCORED_STORES))
    return parser


def read_ledger(name, folder):
    """store, date, amount, country and perhaps region, with a row for every store and day."""
    rows = pd.read_parquet(BAKERY if name == "bakery" else folder / f"{name}.parquet")
    rows["date"] = pd.to_datetime(rows["date"])
    wide = rows.pivot(index="date", columns="store", values="amount").asfreq("D").fillna(0)
    places = rows.filter(["store", "country", "region"]).drop_duplicates("store")
    return wide.unstack().rename("amount").reset_index().merge(places, on="store")


def read_panel(name, folder):
    return deposits.ingest(read_ledger(name, folder)).panel


def mean_rmse(name, predictions):
    """From a table with store, actual and predicted."""
    squared = (predictions["actual"] - predictions["predicted"]) ** 2
    return np.sqrt(squared.groupby(predictions["store"].astype(str)).mean())[SCORED_STORES[name]].mean()


def verdict(met):
    return "met" if met else "**missed**"


def print_table(rows):
    print("| " + " | ".join(rows[0]) + " |\n|" + "---|" * len(rows[0]))
    for row in rows:
        print("| " + " | ".join(map(str, row.values())) + " |")
    print(flush=True)
