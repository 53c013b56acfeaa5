"""A stored panel among the exports, which must act as its own exports would."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from econflow.deposits.panel import Panel
from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.questions import Doubts
from econflow.deposits.reading.rules import FileSettings
from econflow.deposits.reading.sources import Origin

# Single deposits are kept for so many of the last days. A later export for an older day is asked about.
KEPT_DAYS, KEPT_ROWS = 92, 1_000_000
NOISE_DIGITS = 6  # beyond which a difference of two amounts has only rounding errors
_KEY = "econflow.panel."


@dataclass(frozen=True)
class Provenance:
    """What a stored panel keeps beside its sums."""

    deposits: pd.DataFrame | None = None  # the latest, if they have ids or times
    rates: pd.DataFrame | None = None  # the user's own

    @classmethod
    def of(cls, rows: pd.DataFrame, counted: np.ndarray) -> Self:
        if not (marks := [name for name in ("id", "minute") if name in rows]):
            return cls()
        day = rows["day"].to_numpy()
        rows_since = np.cumsum(np.bincount(day.max() - day))[:KEPT_DAYS]
        kept = rows[counted & (day > day.max() - np.sum(rows_since <= KEPT_ROWS))]
        return cls(kept[["store", "day", "amount", "currency", *marks]].assign(part=kept["file"]))

    def as_metadata(self) -> dict[str, str]:
        tables = {name: table for name, table in vars(self).items() if table is not None}
        return {
            _KEY + name: base64.b64encode(
                table.to_parquet(compression="zstd", index=name == "rates")
            ).decode()
            for name, table in tables.items()
        }

    @classmethod
    def read(cls, path: Path) -> Self:
        metadata = {key.decode(): value for key, value in pq.read_metadata(path).metadata.items()}
        names = (name for name in ("deposits", "rates") if _KEY + name in metadata)
        return cls(
            **{name: pd.read_parquet(io.BytesIO(base64.b64decode(metadata[_KEY + name]))) for name in names}
        )


def as_ledger(panel: Panel, deposits: pd.DataFrame | None, origin: Origin, settings: FileSettings) -> Ledger:
    facts = {f"fact {fact}": values for fact, values in panel.facts.items()}
    rows = panel.long_table(panel.source >= 0, amount=panel.amount, part=panel.source, **facts)
    rows = _in_their_currencies(
        rows.assign(currency=rows["store"].map(panel.stores["currency"])), panel.exchanged
    )
    rows["day"] = rows.pop("date").to_numpy().astype("datetime64[D]").astype(np.int32)
    if deposits is not None:
        deposits = deposits.astype({"store": str, "currency": str})
        cells = rows.drop(columns=["amount", "currency", "part"]).drop_duplicates(["store", "day"])
        is_summed = ~pd.MultiIndex.from_frame(rows[["store", "day"]]).isin(
            pd.MultiIndex.from_frame(deposits[["store", "day"]])
        )
        blanks = {name: deposits[name].dtype.type(0) for name in ("id", "minute") if name in deposits}
        rows = pd.concat(
            [rows[is_summed].assign(**blanks), deposits.merge(cells, on=["store", "day"])], ignore_index=True
        )
    return Ledger(Doubts(origin, []), settings, rows.astype({"store": "category", "currency": "category"}))


def _in_their_currencies(rows: pd.DataFrame, exchanged: pd.DataFrame) -> pd.DataFrame:
    """Deposits that were made in another currency than their store's become rows of their own again."""
    if exchanged.empty:
        return rows
    cell = ["store", "date"]
    worth = rows.join(exchanged.groupby(cell)["worth"].sum(), on=cell)["worth"]
    own = rows.assign(amount=rows["amount"].where(worth.isna(), (rows["amount"] - worth).round(NOISE_DIGITS)))
    others = rows.dropna(subset="amount").drop(columns=["amount", "currency"]).merge(exchanged, on=cell)
    return pd.concat(
        [own[worth.isna() | (own["amount"] != 0)], others.drop(columns="worth")], ignore_index=True
    )


def as_calendar(panel: Panel) -> pd.DataFrame:
    closures = panel.long_table(panel.closed)
    closures = closures.assign(until=closures["date"], country="", region="", closed=True)
    return pd.concat([closures, panel.plans], ignore_index=True)
