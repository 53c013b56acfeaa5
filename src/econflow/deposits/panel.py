"""The panel: stores by days."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from econflow.errors import InputError

Array = NDArray[Any]

MAX_STORE_DAYS = 50_000_000
MAX_DAYS = 15_000
STORE_ATTRIBUTES = ("country", "region", "currency", "opened", "closed", "customer", "replaces")
_FOREIGN = {"store": str, "date": "datetime64[us]", "currency": str, "amount": float, "worth": float}
_NO_DEPOSITS = pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in _FOREIGN.items()})
NO_ENTRIES = _NO_DEPOSITS[["date", "amount", "currency"]].assign(
    **dict.fromkeys(["account", "reference", "why", "file"], _NO_DEPOSITS["store"])
)


@dataclass(frozen=True, repr=False)
class Panel:
    """What each store deposited on each day. Every array is days by stores.

    A cell of `amount` is in the store's own currency: a number, 0 for no deposit, or NaN for unknown.
    """

    days: pd.DatetimeIndex  # consecutive
    stores: pd.DataFrame  # indexed by store, with the STORE_ATTRIBUTES; "" or NaT where not given
    amount: Array
    deposits: Array  # how many rows make up the amount
    repeated: Array  # the part of the amount that repeats another deposit of the day
    source: Array  # position in `sources`, or -1
    sources: tuple[str, ...]
    closed: Array  # planned closures, and the days before a store opened or after it left
    facts: dict[str, Array]  # known in advance, such as a promotion; NaN where not given
    plans: pd.DataFrame  # calendar entries for the days after the last
    foreign: pd.DataFrame  # store, date, currency, amount: deposits in another currency than the store's
    complete_through: pd.Timestamp
    currency: str = ""  # the reporting currency, set by `convert`
    rates: pd.DataFrame | None = None  # days by currencies: units that buy one of the reporting currency
    features: dict[str, Array] = field(default_factory=dict)  # set by `with_features`
    # The `foreign` deposits once `convert` has added them to `amount`, with their `worth` there.
    exchanged: pd.DataFrame = field(default_factory=lambda: _NO_DEPOSITS)
    takings: pd.DataFrame | None = None  # what the tills declare, for any days by some of the stores
    unassigned: pd.DataFrame = field(default_factory=lambda: NO_ENTRIES)  # a bank's entries of no store

    @property
    def declared(self) -> Array | None:
        """The `takings` in the panel's shape, with NaN where there is no figure."""
        return (
            None
            if self.takings is None
            else self.takings.reindex(self.days, columns=self.stores.index).to_numpy()
        )

    def as_declared(self) -> Self:
        """With the tills' figures in the place of the deposits, where there are any."""
        if (declared := self.declared) is None:
            return self
        return replace(self, amount=np.where(np.isnan(declared), self.amount, declared))

    @property
    def rate(self) -> Array:
        """Units of each store's currency that buy one unit of the reporting currency."""
        if self.rates is None:
            return np.broadcast_to(1.0, self.amount.shape)
        return self.rates.to_numpy()[:, self.rates.columns.get_indexer(self.stores["currency"])]

    def rate_on(self, row: int) -> Array:
        if self.rates is None:
            return np.ones(len(self.stores))
        return self.rates.to_numpy()[row, self.rates.columns.get_indexer(self.stores["currency"])]

    @property
    def last_rates(self) -> dict[str, float]:
        return {self.currency: 1.0} | ({} if self.rates is None else self.rates.iloc[-1].to_dict())

    @property
    def deposited_amount(self) -> Array:
        """The amount where there was a deposit, and NaN elsewhere."""
        return np.where(self.amount == 0, np.nan, self.amount)

    @property
    def started(self) -> Array:
        """Whether the store is in the ledger by that day."""
        return np.logical_or.accumulate(~np.isnan(self.amount) | (self.source >= 0), axis=0)

    def __repr__(self) -> str:
        first, last = self.days[0].date(), self.days[-1].date()
        return f"<Panel of {len(self.stores):,} stores by {len(self.days):,} days, {first} to {last}>"

    def position(self, day: Any) -> int:
        """The row of a date, which may lie outside the panel."""
        return int((pd.Timestamp(day) - self.days[0]).days)

    def between(self, start: int | None, stop: int | None) -> Self:
        """The days in rows `start` up to, not including, `stop`."""
        rows = slice(start, stop)
        return replace(
            self,
            days=self.days[rows],
            rates=None if self.rates is None else self.rates.iloc[rows],
            facts={name: values[rows] for name, values in self.facts.items()},
            features={name: values[rows] for name, values in self.features.items()},
            **{name: getattr(self, name)[rows] for name in CELL_DEFAULTS},
        )

    def of_stores(self, kept: Array) -> Self:
        """The stores at these positions, or in this mask."""
        return replace(
            self,
            stores=self.stores.iloc[kept],
            facts={name: values[:, kept] for name, values in self.facts.items()},
            features={
                name: values[:, kept] if values.shape[1] == len(self.stores) else values
                for name, values in self.features.items()
            },
            **{name: getattr(self, name)[:, kept] for name in CELL_DEFAULTS},
        )

    def hiding(self, hidden: Array) -> Self:
        """The same panel with the cells `hidden` unknown."""
        return replace(self, amount=np.where(hidden, np.nan, self.amount))

    def long_table(self, rows: Array, **columns: Array) -> pd.DataFrame:
        """store, date and the given columns for the cells `rows`, ordered by store and date."""
        store, day = np.nonzero(rows.T)
        values = {name: np.broadcast_to(cells, rows.shape)[day, store] for name, cells in columns.items()}
        return pd.DataFrame({"store": self.stores.index.take(store), "date": self.days.take(day), **values})


CELL_DEFAULTS: dict[str, Any] = {
    "amount": np.float64(np.nan),
    "deposits": np.int32(0),
    "repeated": np.float64(0),
    "source": np.int32(-1),
    "closed": np.False_,
}


def refuse_oversized(stores: int, first: pd.Timestamp, last: pd.Timestamp) -> None:
    days = (last - first).days + 1
    if days > MAX_DAYS or stores * days > MAX_STORE_DAYS:
        raise InputError(
            f"{stores:,} stores by {days:,} days ({first.date()} to {last.date()}) is past the limit of "
            f"{MAX_STORE_DAYS:,} store-days and {MAX_DAYS:,} days. Look for a mistyped year or a wrong "
            "store column, or give fewer days."
        )
