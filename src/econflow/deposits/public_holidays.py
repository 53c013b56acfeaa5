"""National and regional public holidays, and the names of countries and regions."""

from functools import cache

import holidays
import numpy as np
import pandas as pd

from econflow.deposits.panel import Array


def holiday_matrix(days: pd.DatetimeIndex, stores: pd.DataFrame) -> Array:
    """Days by stores: whether the day is a public holiday where the store is."""
    matrix = np.zeros((len(days), len(stores)), dtype=bool)
    years = range(days[0].year, days[-1].year + 1)
    for (country, region), columns in stores.groupby(["country", "region"]).indices.items():
        if country:
            calendar = holidays.country_holidays(country, subdiv=region_code(country, region), years=years)
            # Sweden and Norway list every Sunday, which the weekday already tells.
            dates = [date for date, name in calendar.items() if name not in ("Sunday", "Söndag", "Søndag")]
            matrix[:, columns] = days.isin(pd.DatetimeIndex(dates))[:, None]
    return matrix


@cache
def country_code(name: str) -> str | None:
    """The ISO code for a code or an English or German name; "" for a blank; None if no holidays are known."""
    name = name.strip()
    code = {"UK": "GB", "D": "DE", "A": "AT"}.get(name.upper(), name.upper())
    if not code:
        return ""
    if code.isalpha() and len(code) <= 3 and hasattr(holidays, code):
        return getattr(holidays.country_holidays(code), "country", None)
    from babel import Locale

    names = {
        text.casefold(): code
        for language in ("en", "de")
        for code, text in Locale(language).territories.items()
    }
    code = names.get(name.casefold(), "?")
    return code if hasattr(holidays, code) else None


@cache
def region_code(country: str, name: str) -> str | None:
    """The code of a state or canton given by its code or name, or None."""
    if not (country and name):
        return None
    calendar = holidays.country_holidays(country)
    codes = {code: code for code in calendar.subdivisions} | calendar.subdivisions_aliases
    plain = name.casefold().removeprefix(f"{country.casefold()}-")
    return next((code for text, code in codes.items() if text.casefold() == plain), None)
