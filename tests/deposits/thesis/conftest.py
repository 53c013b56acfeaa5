import numpy as np
import pandas as pd
import pytest

from econflow import deposits


def ledger_of(amounts, first="2021-03-01"):
    days = pd.date_range(first, periods=len(amounts), name="date")
    stores = pd.Index([f"s{number:02}" for number in range(amounts.shape[1])], name="store")
    return pd.DataFrame(amounts, days, stores).stack().rename("amount").reset_index()


def shared_shocks(days, stores, seed=0):
    """Simulated: a weekday pattern, a shock of deviation 20 that all stores share, and own noise of 5."""
    random = np.random.default_rng(seed)
    week = np.resize([0, 10, 20, 30, 60, 90, -40], days)[:, None]
    return (200 + week + random.normal(0, 20, (days, 1)) + random.normal(0, 5, (days, stores))).round(2)


@pytest.fixture(scope="session")
def make_ledger():
    return lambda days, stores: ledger_of(shared_shocks(days, stores))


@pytest.fixture(scope="session")
def make_panel(make_ledger):
    return lambda days, stores: deposits.ingest(make_ledger(days, stores)).panel
