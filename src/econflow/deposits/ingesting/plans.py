"""Lay a calendar of closures and promotions over a panel."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.panel import CELL_DEFAULTS, Array, Panel, refuse_oversized
from econflow.deposits.public_holidays import region_code
from econflow.errors import InputError


def with_calendar(panel: Panel, calendar: pd.DataFrame) -> Panel:
    """A fact that the calendar has is 0 wherever neither it nor the ledger says otherwise."""
    if not len(calendar.columns):
        return panel
    names = [name for name in calendar.columns if name.startswith("fact ")]
    closed, facts = panel.closed.copy(), dict(panel.facts)
    for name in names:
        facts[name[5:]] = np.nan_to_num(facts.get(name[5:], np.zeros(closed.shape, np.float32)))
    for (store, country, region), entries in calendar.groupby(["store", "country", "region"]):
        columns = _stores_meant(panel.stores, store, country, region)
        start, stop = ((entries[end] - panel.days[0]).dt.days.to_numpy() for end in ("date", "until"))
        start, stop = start.clip(0, len(closed)), (stop + 1).clip(0, len(closed))
        entry = np.repeat(np.arange(len(entries)), stop - start)
        days = start[entry] + np.arange(len(entry)) - np.searchsorted(entry, entry)
        closed[np.ix_(days[entries["closed"].to_numpy(bool)[entry]], columns)] = True
        for name in names:
            values = entries[name].to_numpy(float)[entry]
            stated = np.nan_to_num(values) != 0
            facts[name[5:]][np.ix_(days[stated], columns)] = values[stated, None]
    return replace(panel, closed=closed, facts=facts, plans=calendar[calendar["until"] > panel.days[-1]])


def without_unplaced(calendar: pd.DataFrame, stores: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """With what is wrong with the entries that name no known store or place."""
    problems, left_out = [], []
    for place, entries in calendar.groupby(["store", "country", "region"]):
        try:
            _stores_meant(stores, *place)
        except InputError as error:
            problems.append(str(error))
            left_out += entries.index.tolist()
    return calendar.drop(left_out), problems


def _stores_meant(stores: pd.DataFrame, store: str, country: str, region: str) -> Array:
    if store:
        if store not in stores.index:
            raise InputError(
                f"The calendar names the store '{store}', "
                "which is in neither the ledger nor the stores file. "
                "Correct its id, or list it with --stores."
            )
        return np.array([stores.index.get_loc(store)])
    meant = np.array(
        [
            country in ("", own) and (not region or (region_code(own, region) or region) == place)
            for own, place in zip(stores["country"], stores["region"], strict=True)
        ]
    )
    if not meant.any():
        raise InputError(
            f"The calendar names '{region or country}', where no store is. "
            "Give the stores' places with --stores."
        )
    return np.flatnonzero(meant)


def extended(panel: Panel, last_day: pd.Timestamp) -> Panel:
    """The panel with unknown days added through `last_day`, on which the plans and the last rates hold."""
    added = (last_day - panel.days[-1]).days
    if added <= 0:
        return panel
    refuse_oversized(len(panel.stores), panel.days[0], last_day)
    days = pd.date_range(panel.days[0], last_day, unit="us", name="date")

    def padded(values: Array, fill: object) -> Array:
        return np.concatenate([values, np.full((added, values.shape[1]), fill, dtype=values.dtype)])

    cells: dict[str, Any] = {name: padded(getattr(panel, name), fill) for name, fill in CELL_DEFAULTS.items()}
    dates = days.to_numpy()[:, None]
    cells["closed"] |= (dates < panel.stores["opened"].to_numpy()) | (
        dates > panel.stores["closed"].to_numpy()
    )
    longer = replace(
        panel,
        days=days,
        facts={name: padded(values, np.nan) for name, values in panel.facts.items()},
        rates=None if panel.rates is None else panel.rates.reindex(days).ffill(),
        features={},
        **cells,
    )
    return with_calendar(longer, panel.plans)
