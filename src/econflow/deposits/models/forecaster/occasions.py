"""The days that come back each year under one name, though their dates may move."""

import numpy as np
import pandas as pd

from econflow.deposits.panel import Array, Panel
from econflow.deposits.public_holidays import holiday_names

# They matter to trade also where they are no public holidays, or no country is given.
FEASTS = {
    -48: "Shrove Monday",
    -2: "Good Friday",
    0: "Easter Sunday",
    1: "Easter Monday",
    39: "Ascension",
    49: "Whit Sunday",
    50: "Whit Monday",
    60: "Corpus Christi",
}
DATES = ("12-24", "12-25", "12-26", "12-31", "01-01")


def occasions(panel: Panel) -> Array:
    """For each day its name, or ""."""
    names, days = holiday_names(panel.days, panel.stores), panel.days
    return np.array(
        [
            date if date in DATES else FEASTS.get(offset) or names.get(day.date(), "")
            for day, date, offset in zip(days, days.strftime("%m-%d"), from_easter(days), strict=True)
        ]
    )


def from_easter(days: pd.DatetimeIndex) -> Array:
    easters = {year: pd.Timestamp(year, 1, 1) + pd.offsets.Easter() for year in days.year.unique()}
    return np.asarray((days - pd.DatetimeIndex(days.year.map(easters))).days)
