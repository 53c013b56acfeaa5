"""The days in the book's file. One that was never checked itself has only its series, for the charts."""

import io
import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from econflow.deposits.checking.sheets import SERIES, Sheet

DECIMALS = 4  # more would only fill the file with noise


def save_sheets(
    file: sqlite3.Connection,
    sheets: Iterable[Sheet],
    series: Mapping[int, Callable[[], pd.DataFrame]],
    last: int | None,
) -> None:
    file.execute("DELETE FROM sheets WHERE day > ?", (last,))
    for sheet in sheets:
        file.execute(
            "REPLACE INTO sheets VALUES (?, ?, ?)", (sheet.day, json.dumps(sheet.about), _packed(sheet.rows))
        )
    for day, rows in series.items():
        if not file.execute("SELECT 1 FROM sheets WHERE day = ?", (day,)).fetchone():
            file.execute("INSERT INTO sheets VALUES (?, NULL, ?)", (day, _packed(rows())))


def checked_days(file: sqlite3.Connection) -> list[int]:
    return [day for (day,) in file.execute("SELECT day FROM sheets WHERE about IS NOT NULL ORDER BY day")]


def load_sheet(file: sqlite3.Connection, day: int) -> Sheet:
    about, content = file.execute("SELECT about, content FROM sheets WHERE day = ?", (day,)).fetchone()
    return Sheet(day, _unpacked(content).to_pandas(), **json.loads(about))


def load_series(file: sqlite3.Connection, day: int) -> pa.Table | None:
    found = file.execute("SELECT content FROM sheets WHERE day = ?", (day,)).fetchone()
    return _unpacked(found[0], ["store", *SERIES]) if found else None


def load_row(file: sqlite3.Connection, day: int, store: str, columns: list[str]) -> list[dict[str, Any]]:
    """None, if the store had none that day."""
    (content,) = file.execute("SELECT content FROM sheets WHERE day = ?", (day,)).fetchone()
    table = _unpacked(content, ["store", *columns])
    return table.filter(pc.equal(table["store"], store)).to_pylist()


def _packed(rows: pd.DataFrame) -> bytes:
    rounded = rows.round(
        dict.fromkeys(rows.select_dtypes(float).columns.drop("rate", errors="ignore"), DECIMALS)
    )
    table = pa.Table.from_pandas(rounded, preserve_index=False).replace_schema_metadata()
    pq.write_table(table, content := io.BytesIO(), compression="zstd", use_dictionary=False)
    return content.getvalue()


def _unpacked(content: bytes, columns: list[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)
