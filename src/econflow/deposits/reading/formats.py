"""Turn a file of any format, or a pandas table, into a `Table`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from econflow.deposits.reading.sources import WORKBOOK_ENDINGS, Source, find_sources, refuse_large
from econflow.deposits.reading.table import IsKnownName, Table, refuse_long
from econflow.errors import InputError

Data: TypeAlias = pd.DataFrame | str | Path | Sequence[pd.DataFrame | str | Path]
Readable = Source | Table


def readables(data: Data) -> list[Readable]:
    items = [data] if isinstance(data, pd.DataFrame | str | Path) else list(data)
    found: list[Readable] = []
    for number, item in enumerate(items, 1):
        if isinstance(item, pd.DataFrame):
            found.append(_from_pandas(f"table {number}" if len(items) > 1 else "the table", item))
        else:
            found.extend(find_sources([item]))
    if not found:
        raise InputError("No file was given. Name at least one.")
    return found


def read_table(source: Readable, is_known: IsKnownName, sheet: str | None = None) -> Table:
    """`is_known` tells the column names that may occur, by which the header is told from titles above it."""
    if isinstance(source, Table):
        return source
    data = source.read()
    if data.startswith(b"PAR1"):
        return _read_parquet(source.name, data)
    if source.ending in WORKBOOK_ENDINGS and data:
        from econflow.deposits.reading.workbook import read_workbook

        return read_workbook(source.name, data, is_known, sheet)
    from econflow.deposits.reading.delimited import read_delimited

    return read_delimited(source.name, data, is_known)


def _read_parquet(name: str, data: bytes) -> Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        refuse_long(name, file.metadata.num_rows)
        refuse_large(
            name, sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))
        )
        table = file.read()
    except (pa.ArrowException, OSError):
        raise InputError(f"{name} is a damaged Parquet file. Export or copy it again.") from None
    return _from_arrow(name, table)


def _from_pandas(name: str, frame: pd.DataFrame) -> Table:
    if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
        names = [level or "date" for level in frame.index.names]
        frame = frame.rename_axis(names).reset_index(drop=set(names) <= set(frame.columns))

    def arrow(column: pd.Series) -> pa.Array:
        mixed = column.dtype == object and pd.api.types.infer_dtype(column) not in (
            "date",
            "decimal",
            "floating",
        )
        return pa.array(column.map(str, na_action="ignore") if mixed else column, from_pandas=True)

    return _from_arrow(
        name, pa.table([arrow(column) for _, column in frame.items()], list(map(str, frame.columns)))
    )


def _from_arrow(name: str, table: pa.Table) -> Table:
    if not table.num_columns:
        raise InputError(f"{name} is empty. It needs columns, and at least one row.")
    return Table(name, table.column_names, table.columns)
