"""The stores that earlier checks knew, for a ledger that holds only the latest days."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from econflow.deposits.ingesting.absences import NORMALLY
from econflow.deposits.model_file import State
from econflow.deposits.panel import CELL_DEFAULTS, Array, Panel
from econflow.deposits.panel_file import table_from_json, table_to_json
from econflow.errors import InputError

THIN = 0.5  # of a day's remembered deposits; with fewer, the ledger only has late rows for that day


@dataclass(frozen=True)
class Roster:
    stores: pd.DataFrame
    rates: dict[str, float]  # the last of each currency

    @classmethod
    def of(cls, panel: Panel) -> Self:
        return cls(panel.stores, panel.last_rates)

    def stored(self) -> State:
        return {"stores": table_to_json(self.stores.reset_index()), "rates": self.rates}

    @classmethod
    def restored(cls, stored: State) -> Self:
        return cls(table_from_json(stored["stores"]).set_index("store"), stored["rates"])

    def completed(self, panel: Panel, first_day: pd.Timestamp) -> Panel:
        """With every known store, and from this day on at least.

        A known store without a row made no deposit.
        """
        own = panel.stores
        if not own.index.isin(self.stores.index).any() and not own["replaces"].isin(self.stores.index).any():
            raise InputError(
                "The saved model knows none of this ledger's stores. Train one on their exports."
            )
        absent = self.stores.drop(index=[*own.index, *own["replaces"]], errors="ignore")
        known = self.stores.reindex(own.index)
        own = own.assign(
            **{
                name: own[name].mask(own[name] == "", known[name].fillna(""))
                for name in ("country", "region", "customer")
            },
            closed=own["closed"].fillna(known["closed"].where(known["closed"] >= panel.days[-1])),
        )
        absent = absent.assign(currency=absent["currency"].replace("", panel.currency))
        earlier = max(0, (panel.days[0] - first_day).days)
        if absent.empty and not earlier and not np.isnan(panel.amount[0]).any() and own.equals(panel.stores):
            return panel
        stores = pd.concat([own, absent]).sort_index()
        days = pd.date_range(end=panel.days[-1], periods=len(panel.days) + earlier, unit="us", name="date")
        columns = stores.index.get_indexer(own.index)

        def widened(values: Array, fill: Any) -> Array:
            if not earlier and stores.index.equals(own.index):
                return values.copy()
            grid = np.full((len(days), len(stores)), fill, dtype=values.dtype)
            grid[earlier:, columns] = values
            return grid

        cells: dict[str, Any] = {
            name: widened(getattr(panel, name), fill) for name, fill in CELL_DEFAULTS.items()
        }
        cells["closed"] |= days.to_numpy()[:, None] > stores["closed"].to_numpy()
        is_read = (days <= panel.complete_through) & ~np.isnan(cells["amount"]).all(axis=1)
        cells["amount"][
            is_read[:, None]
            & (cells["source"] < 0)
            & stores.index.isin(self.stores.index)
            & ~_before_start(cells["source"], days, first_day)
        ] = 0
        facts = {name: widened(values, np.nan) for name, values in panel.facts.items()}
        return replace(
            panel,
            days=days,
            stores=stores,
            facts=facts,
            features={},
            rates=self._rates(panel, stores, days),
            **cells,
        )

    def _rates(self, panel: Panel, stores: pd.DataFrame, days: pd.DatetimeIndex) -> pd.DataFrame | None:
        """A currency that the ledger lacks is shown at its last known rate."""
        if set(stores["currency"]) == {panel.currency} and panel.rates is None:
            return None
        rates = (
            pd.DataFrame({panel.currency: 1.0}, days)
            if panel.rates is None
            else panel.rates.reindex(days).bfill()
        )
        base = self.rates.get(panel.currency, np.nan)
        return rates.assign(
            **{name: self.rates.get(name, np.nan) / base for name in set(stores["currency"]) - set(rates)}
        )


def _before_start(source: Array, days: pd.DatetimeIndex, first_day: pd.Timestamp) -> Array:
    """In a long ledger, the days before a store's first row stay unknown."""
    return ~np.logical_or.accumulate(source >= 0, axis=0) & (days < first_day)[:, None]


def with_remembered(panel: Panel, remembered: Array, last_day: pd.Timestamp) -> Panel:
    """Fill the days before the ledger's first full one.

    `remembered` is days by stores, through `last_day`.
    """
    stop = panel.position(last_day) + 1
    rows = np.arange(stop - len(remembered), stop)
    remembered, rows = (
        remembered[(rows >= 0) & (rows < len(panel.days))],
        rows[(rows >= 0) & (rows < len(panel.days))],
    )
    has_row = panel.source >= 0
    if not len(rows) or has_row[: rows[0]].any():
        return panel
    is_full = has_row[rows].sum(axis=1) > THIN * (np.nan_to_num(remembered) != 0).sum(axis=1)
    leading = ~np.logical_or.accumulate(is_full)
    amount = panel.amount.copy()
    amount[rows[leading]] = np.where(has_row[rows[leading]], amount[rows[leading]], remembered[leading])
    # A day between two exports is no gap if the chain does not normally bank on that weekday.
    banked = pd.Series(np.nan_to_num(remembered).any(axis=1)).groupby(panel.days.day_of_week[rows]).mean()
    is_day_off = panel.days.day_of_week.isin(banked.index[banked < NORMALLY]) & (
        panel.days <= panel.complete_through
    )
    amount[is_day_off & (panel.days > last_day) & ~has_row.any(axis=1)] = 0
    return replace(panel, amount=amount)
