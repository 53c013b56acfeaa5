"""Store a panel as Parquet: one row a store-day, and the rest in the file's metadata."""

import hashlib
import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from econflow.deposits.panel import CELL_DEFAULTS, Array, Panel
from econflow.errors import InputError
from econflow.files import atomic, refuse_newer, write_bytes

VERSION = 2
KEY, CHECKSUM = b"econflow.panel", b"econflow.panel.checksum"
_SIGNATURE_MARK = b"econflow-sha256:"
_UNSIGNED = _SIGNATURE_MARK + b"0" * 64
STATES = ["amount", "none", "unknown"]


def panel_table(panel: Panel) -> pa.Table:
    """A row for each store-day from the store's first on. `amount` is in the reporting currency."""
    started = panel.started.T.ravel()
    kept = slice(None) if started.all() else np.flatnonzero(started)
    days, stores = panel.amount.shape
    store = np.repeat(np.arange(stores, dtype=np.int32), days)[kept]

    def cells(values: Array) -> Array:
        return np.broadcast_to(values, panel.amount.shape).T.ravel()[kept]

    def labels(codes: Array, names: Any) -> pa.Array:
        return pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=codes < 0), pa.array(list(names), pa.string())
        )

    def attribute(name: str) -> pa.Array:
        codes, names = pd.factorize(panel.stores[name])
        return labels(codes.astype(np.int32)[store], names)

    original, rate = cells(panel.amount), cells(panel.rate)
    return pa.table(
        {
            "store": labels(store, panel.stores.index),
            "date": cells(panel.days.to_numpy()[:, None]),
            "amount": pa.array(np.where(original == 0, 0, original / rate), from_pandas=True),
            "state": labels((original == 0) + np.isnan(original) * np.int8(2), STATES),
            "original_amount": pa.array(original, from_pandas=True),
            "currency": attribute("currency"),
            "rate": rate,
            "country": attribute("country"),
            "region": attribute("region"),
            **({"customer": attribute("customer")} if (panel.stores["customer"] != "").any() else {}),
            **{name: cells(getattr(panel, name)) for name in ("deposits", "repeated", "closed")},
            "source": labels(cells(panel.source), panel.sources),
            **(
                {}
                if (declared := panel.declared) is None
                else {"takings": pa.array(cells(declared), from_pandas=True)}
            ),
            **{f"fact_{name}": cells(values) for name, values in panel.facts.items()},
        }
    )


def save_panel(panel: Panel, path: Path, metadata: dict[str, str] | None = None) -> None:
    description = {
        "version": VERSION,
        "days": [str(panel.days[0].date()), str(panel.days[-1].date())],
        "complete_through": str(panel.complete_through.date()),
        "currency": panel.currency,
        "sources": panel.sources,
        "facts": list(panel.facts),
        "stores": table_to_json(panel.stores.reset_index()),
        "plans": table_to_json(panel.plans),
        "foreign": table_to_json(panel.foreign),
        "exchanged": table_to_json(panel.exchanged.dropna()),
        "unassigned": table_to_json(panel.unassigned),
        "other_takings": None if panel.takings is None else table_to_json(_takings_without_row(panel)),
        "rates": None if panel.rates is None else panel.rates.to_dict("list"),
    }
    table = panel_table(panel)
    # Without Arrow's own schema, other programs read the labels as plain text.
    repetitive = [name for name in table.column_names if name not in ("amount", "original_amount", "takings")]
    buffer = io.BytesIO()
    with pq.ParquetWriter(
        buffer, table.schema, store_schema=False, use_dictionary=repetitive, write_statistics=False
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({KEY: json.dumps(description), CHECKSUM: _UNSIGNED} | (metadata or {}))
    before, _, after = (content := buffer.getvalue()).rpartition(_UNSIGNED)
    write_bytes(path, before + _signature(content) + after)


def _takings_without_row(panel: Panel) -> pd.DataFrame:
    """Those from before a store's first deposit, and from after the ledger's last day."""
    assert panel.takings is not None
    has_row = pd.DataFrame(panel.started, panel.days, panel.stores.index).reindex_like(panel.takings).eq(True)
    return panel.takings.mask(has_row).stack().dropna().rename("takings").reset_index()


def stored_panel(source: Any) -> Path | None:
    """The path of a source, if that is a panel that `save_panel` wrote, however damaged."""
    if getattr(source, "ending", "") not in (".parquet", ".pq") or not (path := Path(source.name)).is_file():
        return None
    with path.open("rb") as file:
        file.seek(max(0, (size := path.stat().st_size) - 8))
        file.seek(max(0, size - 8 - int.from_bytes(file.read(4), "little")))  # Parquet's footer
        return path if KEY in file.read() else None


def _signature(unsigned: bytes) -> bytes:
    return _SIGNATURE_MARK + hashlib.sha256(unsigned).hexdigest().encode()


def load_panel(path: str | Path) -> Panel:
    """The checksum is that of the file's bytes with zeros in its own place. Version 1 has none."""
    damaged = InputError(f"{path} is damaged. Restore it, or ingest its exports again.")
    before, is_signed, rest = Path(path).read_bytes().rpartition(_SIGNATURE_MARK)
    digits = len(_UNSIGNED) - len(_SIGNATURE_MARK)
    if is_signed and _signature(before + _UNSIGNED + rest[digits:]) != is_signed + rest[:digits]:
        raise damaged
    try:
        return _read_panel(path)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, IndexError, TypeError):
        raise damaged from None


def _read_panel(path: str | Path) -> Panel:
    metadata = pq.read_metadata(path).metadata or {}
    if KEY not in metadata:
        raise InputError(f"{path} is no stored panel. Make one with `econflow deposits ingest`.")
    description = json.loads(metadata[KEY])
    refuse_newer(path, description["version"], VERSION)
    days = pd.date_range(*description["days"], unit="us", name="date")
    stores = table_from_json(description["stores"]).set_index("store")
    if description["version"] == 1:
        stores = stores.assign(customer="", replaces="")
    sources = tuple(description["sources"])
    facts = {name: f"fact_{name}" for name in description["facts"]}
    stored = {name: "original_amount" if name == "amount" else name for name in CELL_DEFAULTS}
    table = pq.ParquetFile(path, read_dictionary=["store", "source"]).read(
        [
            "store",
            "date",
            *stored.values(),
            *facts.values(),
            *["takings"] * bool(description.get("other_takings")),
        ]
    )

    def positions(column: str, names: Any) -> Array:
        labels = table[column].to_pandas().array
        place = {name: index for index, name in enumerate(names)}
        return np.array([*(place[name] for name in labels.categories), -1], dtype=np.int32)[labels.codes]

    cell = (table["date"].to_numpy() - days[0].to_numpy()) // np.timedelta64(1, "D") * len(
        stores
    ) + positions("store", stores.index)

    def grid(column: str, fill: Any) -> Array:
        values = np.full(len(days) * len(stores), fill)
        values[cell] = positions(column, sources) if column == "source" else table[column].to_numpy()
        return values.reshape(len(days), -1)

    cells: dict[str, Any] = {name: grid(column, CELL_DEFAULTS[name]) for name, column in stored.items()}
    cells["closed"] |= days.to_numpy()[:, None] < stores["opened"].to_numpy()
    cells |= {
        name: table_from_json(description[name])
        for name in ("exchanged", "unassigned")
        if name in description
    }
    if other := description.get("other_takings"):
        beside = table_from_json(other).pivot(index="date", columns="store", values="takings")
        own = pd.DataFrame(grid("takings", np.nan), days, stores.index).dropna(axis=1, how="all")
        cells["takings"] = own.combine_first(beside) if len(beside) else own
    return Panel(
        days=days,
        stores=stores,
        sources=sources,
        facts={name: grid(column, np.float32(np.nan)) for name, column in facts.items()},
        plans=table_from_json(description["plans"]),
        foreign=table_from_json(description["foreign"]),
        complete_through=pd.Timestamp(description["complete_through"]),
        currency=description["currency"],
        rates=None if description["rates"] is None else pd.DataFrame(description["rates"], days),
        **cells,
    )


def save_features(panel: Panel, path: Path) -> None:
    """A row for every store and day."""
    with atomic(path) as partial:
        panel.long_table(np.ones(panel.amount.shape, dtype=bool), **panel.features).to_parquet(
            partial, index=False
        )


def load_features(panel: Panel, path: Path) -> Panel:
    names = pq.read_schema(path).names[2:]
    grids = {
        name: pq.read_table(path, columns=[name])[name].to_numpy().reshape(len(panel.stores), -1).T
        for name in names
    }
    shared = {name: grid[:, :1] if (grid == grid[:, :1]).all() else grid for name, grid in grids.items()}
    return replace(panel, features={name: np.ascontiguousarray(grid) for name, grid in shared.items()})


def table_to_json(frame: pd.DataFrame) -> dict[str, Any]:
    return {
        name: {
            "type": str(column.dtype),
            "values": (
                column.dt.strftime("%Y-%m-%d").fillna("NaT") if column.dtype.kind == "M" else column
            ).tolist(),
        }
        for name, column in frame.items()
    }


def table_from_json(columns: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: pd.Series(column["values"], dtype=column["type"]) for name, column in columns.items()}
    )
