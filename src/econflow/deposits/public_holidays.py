"""National and regional public holidays, and the names of countries and regions."""

import datetime
import re
import unicodedata
from collections import Counter
from functools import cache

import holidays
import numpy as np
import pandas as pd

from econflow.deposits.panel import Array

_CUSTOMARY = ("public", "bank", "de_facto", "half_day", "optional")
# The usual names that the library lacks.
_REGION_NAMES = {
    "DE": {
        "BY": "Bavaria",
        "HE": "Hesse",
        "MV": "Mecklenburg-Western Pomerania",
        "NI": "Lower Saxony, NDS",
        "NW": "NRW, North Rhine-Westphalia",
        "RP": "RLP, Rhineland-Palatinate",
        "SN": "Saxony",
        "ST": "Saxony-Anhalt",
        "TH": "Thuringia",
        "BW": "BaWü",
    },
    "CH": {
        "AG": "Argovie",
        "BE": "Berne",
        "BL": "Baselland, Bâle-Campagne",
        "BS": "Basel, Bâle",
        "FR": "Freiburg, Fribourg",
        "GE": "Genf, Geneva, Genève, Ginevra",
        "GR": "Grisons, Grigioni",
        "LU": "Lucerne",
        "NE": "Neuenburg",
        "SG": "Sankt Gallen, Saint-Gall",
        "SO": "Soleure",
        "TI": "Tessin",
        "VD": "Waadt",
        "VS": "Wallis, Valais",
        "ZG": "Zoug",
    },
    "AT": {
        "2": "Carinthia",
        "3": "Lower Austria",
        "4": "Upper Austria",
        "6": "Styria",
        "7": "Tyrol",
        "9": "Vienna",
    },
}


def holiday_matrix(days: pd.DatetimeIndex, stores: pd.DataFrame) -> Array:
    """Days by stores: whether the day is a public holiday where the store is."""
    matrix = np.zeros((len(days), len(stores)), dtype=bool)
    for (country, region), columns in stores.groupby(["country", "region"]).indices.items():
        dates = list(_holidays(country, region, days[0].year, days[-1].year))
        matrix[:, columns] = days.isin(pd.DatetimeIndex(dates))[:, None]
    return matrix


def holiday_names(days: pd.DatetimeIndex, stores: pd.DataFrame) -> dict[datetime.date, str]:
    """Of the days that are a public holiday where any of the stores is."""
    places = sorted(set(zip(stores["country"], stores["region"], strict=True)))
    calendars = [_holidays(*place, days[0].year, days[-1].year) for place in places]
    return {date: name for calendar in calendars for date, name in calendar.items()}


@cache
def _holidays(country: str, region: str, first_year: int, last_year: int) -> dict[datetime.date, str]:
    if not country:
        return {}
    years = range(first_year, last_year + 1)
    calendar = holidays.country_holidays(country, subdiv=region_code(country, region), years=years)
    # Sweden and Norway list every Sunday, which the weekday already tells.
    return {date: name for date, name in calendar.items() if name not in ("Sunday", "Söndag", "Søndag")}


@cache
def customary_holidays(country: str, region: str, year: int) -> set[datetime.date]:
    """Those of banks and of custom too. Without a region, those that most regions share."""
    calendar = holidays.country_holidays(country)
    categories = [each for each in calendar.supported_categories if each in _CUSTOMARY]
    regions = [code] if (code := region_code(country, region)) else [*calendar.subdivisions] or [""]
    counts = Counter(
        day
        for each in regions
        for day in holidays.country_holidays(country, subdiv=each or None, years=year, categories=categories)
    )
    return {day for day, count in counts.items() if 2 * count >= len(regions)} | {
        datetime.date(year, 12, day) for day in (24, 31)
    }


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
    for code, names in _REGION_NAMES.get(country, {}).items():
        codes |= dict.fromkeys(names.split(", "), code)
    wanted = _spellings(
        re.sub(
            rf"^({country}-|kanton |canton (of |de |du )?|freistaat )", "", name.strip(), flags=re.IGNORECASE
        )
    )
    return next((code for text, code in codes.items() if _spellings(text) & wanted), None)


def _spellings(name: str) -> set[str]:
    """Zürich is also Zurich and Zuerich."""
    name = unicodedata.normalize("NFC", name).casefold()
    forms = (name, name.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue"))
    return {"".join(filter(str.isalnum, unicodedata.normalize("NFKD", each))) for each in forms}
