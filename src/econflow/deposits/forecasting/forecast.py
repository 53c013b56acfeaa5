"""What a planner gets: each store's days, the chain's, their sums, and the safes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from econflow.deposits.forecasting.safes import full_safes
from econflow.deposits.forecasting.sums import Span, Sums
from econflow.deposits.models.scenarios import Scenarios, joined
from econflow.deposits.panel import Array, Panel
from econflow.deposits.printing import Printable
from econflow.deposits.settings import ForecastSettings
from econflow.errors import InputError, did_you_mean

HISTORY_DAYS = 42  # that the page draws before the forecast


@dataclass(frozen=True, repr=False)
class Forecast(Printable):
    """In the reporting currency, at the last known rates."""

    stores: pd.DataFrame  # store, date, predicted, lower, upper, chance, amount_if_deposit
    total: pd.DataFrame  # date, predicted, lower, upper
    currency: str
    sums: pd.DataFrame  # level, name, first_day, last_day, predicted, lower, upper
    safes: pd.DataFrame  # store, capacity, in_safe, earliest, probably_by, latest, chance
    history: pd.DataFrame  # the ledger's last days, by stores
    coverage: float

    def overview(self) -> tuple[str, pd.DataFrame]:
        total = f"{self.total['predicted'].sum():,.2f} {self.currency}".strip()
        return (
            f"Forecast of {self.stores['store'].nunique():,} stores: {total} in {len(self.total)} days",
            self.total,
        )


def forecast_from(scenarios: Scenarios, panel: Panel, settings: ForecastSettings) -> Forecast:
    """`panel` has the days before the scenarios."""
    future, capacity = scenarios.future, _capacities(panel, settings)
    sums = Sums(scenarios, _spans(future, settings))
    total, parts, safes = np.zeros((len(future.days), scenarios.count)), [], []
    for block in scenarios:
        sums.add(block)
        total += np.einsum("sdn,ds->dn", block.deposits, 1 / future.rate[:, block.stores], dtype=float)
        parts.append(block.prediction)
        safes.append(full_safes(scenarios, block, capacity))
    own = joined(parts)
    amount, lower, upper = (each / future.rate for each in (own.amount, own.lower, own.upper))
    stores = future.long_table(
        np.ones(amount.shape, dtype=bool),
        predicted=own.chance * amount,
        lower=lower,
        upper=upper,
        chance=own.chance,
        amount_if_deposit=amount,
    )
    lower, upper = scenarios.bounds(total, expected := (own.chance * amount).sum(axis=1))
    recent = panel.between(-HISTORY_DAYS, None)
    return Forecast(
        stores,
        pd.DataFrame({"date": future.days, "predicted": expected, "lower": lower, "upper": upper}),
        panel.currency,
        sums.table(),
        pd.concat(safes).sort_values(["probably_by", "earliest"], kind="stable", ignore_index=True),
        pd.DataFrame(
            np.where(recent.amount == 0, 0, recent.amount / recent.rate), recent.days, panel.stores.index
        ),
        scenarios.coverage,
    )


def _spans(future: Panel, settings: ForecastSettings) -> list[Span]:
    """All days, each week from Monday to Sunday as far as it lies in them, and those that were asked for."""
    days = future.days
    edges = [0, *np.flatnonzero(days.day_of_week[1:] == 0) + 1, len(days)]
    asked = [(future.position(first), future.position(last) + 1) for first, last in settings.spans]
    for (first, last), (start, stop) in zip(settings.spans, asked, strict=True):
        if not 0 <= start < stop <= len(days):
            raise InputError(
                f"The span {first} to {last} does not lie within the forecast, which runs from "
                f"{days[0].date()} to {days[-1].date()}. Correct it, or forecast more days."
            )
    return list(dict.fromkeys([(0, len(days)), *pairwise(edges), *asked]))


def _capacities(panel: Panel, settings: ForecastSettings) -> Array:
    names = panel.stores.index
    for store in settings.capacities.keys() - set(names):
        raise InputError(
            f"A capacity is given for '{store}', which is no store. {did_you_mean(store, names)}"
        )
    return np.array([settings.capacities.get(name, settings.capacity) for name in names], dtype=float)
