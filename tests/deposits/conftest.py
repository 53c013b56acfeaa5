import pytest

from econflow import deposits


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
