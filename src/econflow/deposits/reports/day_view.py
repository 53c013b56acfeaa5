"""One day as the morning's page and the desk show it. Money is in the reporting currency."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.checking.cases import SHARED
from econflow.deposits.checking.day import date_of
from econflow.deposits.checking.reasons import WITHOUT_CENTS
from econflow.deposits.checking.rows import OF_THE_TILLS
from econflow.deposits.checking.sheets import Sheet
from econflow.deposits.checking.statuses import FLAGGED, OK, STATUSES
from econflow.deposits.models.deviations import capped_deviation
from econflow.deposits.panel import Array
from econflow.deposits.reports.series import packed_series

PEERS = 3
OLD_MODEL_DAYS = 60
LIKELY = 0.95  # a lower chance of a deposit is worth a word
_OF_A_STORE = (
    *("status", "flag", "reason", "customer", "source", "currency", "original_amount"),
    *("actual", "amount_if_deposit", "chance", "lower", "upper"),
    *OF_THE_TILLS,
)


@dataclass(frozen=True)
class DayView:
    sheet: Sheet
    names: pd.Index  # of the stores
    recent: Array  # the SERIES, each as the last days by the stores

    @cached_property
    def stores(self) -> dict[str, dict[str, Any]]:
        """Each one's row."""
        rows = self._rows.reindex(columns=_OF_A_STORE)
        values = zip(*(column.tolist() for _, column in rows.items()), strict=True)
        return dict(
            zip(
                self.names.tolist(),
                (dict(zip(_OF_A_STORE, each, strict=True)) for each in values),
                strict=True,
            )
        )

    @cached_property
    def days(self) -> pd.DatetimeIndex:
        return pd.date_range(end=date_of(self.sheet.day), periods=self.recent.shape[1])

    @cached_property
    def totals(self) -> dict[str, Any]:
        """What the head of a page shows."""
        sheet, rows = self.sheet, self._rows
        judged = rows[
            rows["status"].isin([OK, FLAGGED]) & ((rows["actual"] != 0) | (rows["status"] == FLAGGED))
        ]
        in_transit = rows.reindex(columns=["in_transit"])["in_transit"]
        return {
            "day": self.days[-1],
            "is_open": sheet.is_open,
            "watching_since": date_of(sheet.watching_since),
            "unit": sheet.currency or "units",
            "decimals": self.decimals,
            "counts": {status: int((rows["status"] == status).sum()) for status in STATUSES},
            "deposited": rows["actual"].sum(),
            "judged_actual": judged["actual"].sum(),
            "judged_expected": judged["amount_if_deposit"].sum(),
            "by_currency": rows.groupby("currency")["original_amount"].sum().to_dict(),
            "model_age": sheet.day - sheet.model_through,
            "old_model_days": OLD_MODEL_DAYS,
            "with_tills": int(in_transit.count()),
            "in_transit": in_transit.sum(),
            "unassigned": sheet.unassigned,
        }

    @cached_property
    def findings(self) -> list[dict[str, Any]]:
        """The rows of what many stores share, such as an export that is cut."""
        return self.sheet.rows[self.sheet.rows["flag"] == SHARED].to_dict("records")

    @cached_property
    def decimals(self) -> int:
        return 0 if self._rows["amount_if_deposit"].abs().mean() >= WITHOUT_CENTS else 2

    def with_evidence(self, case: dict[str, Any]) -> dict[str, Any]:
        """For a store's case that has money of this day: the day's row, and the peers."""
        if case["until"] != self.sheet.day or case["store"] not in self.stores:
            return case
        if (
            self.stores[case["store"]]["in_transit"] >= 0
        ):  # its deposit is judged by its tills, and not by peers
            return case
        return case | {"today": self.stores[case["store"]], "peers": self.peers(case["store"])}

    def peers(self, name: str, count: int = PEERS) -> list[dict[str, Any]]:
        """The stores that move most like it and have deposited, with how far they are off."""
        store = self.names.get_loc(name)
        likeness = np.where(np.isnan(self._deviation), 0, self._standardised[:, store] @ self._standardised)
        likeness[store] = 0
        closest = np.argsort(-likeness, kind="stable")[:count]
        return [
            self.stores[self.names[each]] | {"store": self.names[each], "deviation": self._deviation[each]}
            for each in closest[likeness[closest] > 0].tolist()
        ]

    def in_words(self, name: str) -> str:
        row = self.stores[name]

        def money(amount: float) -> str:
            return f"{amount:,.{self.decimals}f}"

        unit = f" {self.sheet.currency}".rstrip()
        deposit = f"It deposited {money(row['actual'])}{unit}" if row["actual"] else "It made no deposit"
        if row["actual"] and row["currency"] != self.sheet.currency:
            deposit += f" ({row['original_amount']:,.2f} {row['currency']})"
        expected = (
            f"About {money(row['amount_if_deposit'])}{unit} was expected"
            + (f" if it banked, which had a chance of {row['chance']:.0%}" if row["chance"] < LIKELY else "")
            + f"; anything from {money(row['lower'])} to {money(row['upper'])} is usual"
        )
        if row["in_transit"] >= 0:  # it has tills
            expected = f"By the tills, {money(row['amount_if_deposit'])}{unit} was " + (
                "due" if row["actual"] else "to be banked"
            )
        sentences = [
            f"{name} is {row['status']}",
            "Its deposit is not known" if np.isnan(row["actual"]) else deposit,
            "" if np.isnan(row["amount_if_deposit"]) else expected,
            row["reason"],
        ]
        return ". ".join(filter(None, sentences)) + "."

    def series(self, names: list[str] | None = None) -> dict[str, Any]:
        """For the charts."""
        stores = slice(None) if names is None else self.names.get_indexer(names)
        return packed_series(self.days, self.names[stores], *self.recent[:4, :, stores])

    def balance(self, name: str) -> list[float]:
        """The deposits less the takings that were expected, summed over the days."""
        actual, *_, takings = self.recent[:, :, self.names.get_loc(name)]
        return np.nancumsum(actual - takings).round(2).tolist()

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return self.sheet.rows.set_index("store").loc[self.names]

    @cached_property
    def _deviation(self) -> Array:
        rows = self._rows
        return (rows["actual"] / rows["amount_if_deposit"] - 1).where(rows["actual"] != 0).to_numpy()

    @cached_property
    def _standardised(self) -> Array:
        """Days by stores, such that the product of two stores' columns is their deviations' correlation."""
        deposits = pd.DataFrame(np.where(self.recent[0, :-1] == 0, np.nan, self.recent[0, :-1]))
        ratio = deposits / deposits.groupby(self.days[:-1].day_of_week).transform("median")
        deviation = pd.DataFrame(capped_deviation(ratio.to_numpy()))
        centred = (deviation - deviation.mean()).fillna(0).to_numpy()
        return centred / np.maximum(np.linalg.norm(centred, axis=0), np.finfo(float).tiny)
