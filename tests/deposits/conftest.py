import numpy as np
import pandas as pd
import pytest

from econflow import deposits


@pytest.fixture(scope="session")
def chain():
    """A simulated ledger in which the stores share each day's swing of 15%, and add 3% of their own."""

    def ledger(stores=12, days=200, seed=0, sundays=False):
        random, dates = np.random.default_rng(seed), pd.date_range("2023-09-04", periods=days, name="date")
        week = np.array([1, 0.9, 0.9, 1, 1.2, 1.4, 0.8 * sundays])[dates.day_of_week, None]
        swing = random.normal(0, 0.15, (days, 1)) + random.normal(0, 0.03, (days, stores))
        amounts = (random.uniform(2000, 8000, stores) * week * np.exp(swing)).round(2)
        names = pd.Index([f"S{number:02d}" for number in range(stores)], name="store")
        rows = pd.DataFrame(amounts, dates, names).stack().rename("amount").reset_index()
        return rows[rows["amount"] != 0].reset_index(drop=True)

    return ledger


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="ledger.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file


@pytest.fixture(scope="session")
def cells():
    """Ingest, and give {(store, date): amount} for the store-days with a deposit."""

    def ingested(data, column="original_amount", **options):
        table = deposits.ingest(data, **options).table.query("state == 'amount'")
        return {
            (store, str(day.date())): amount for store, day, amount in table[["store", "date", column]].values
        }

    return ingested
