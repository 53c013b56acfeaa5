"""Days on which a chain may rest though they are no public holiday where it is, such as 24 December."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from dateutil.easter import easter

from econflow.deposits.panel import Array, Panel
from econflow.deposits.public_holidays import customary_holidays

QUIET = 0.5  # of the stores that usually deposit on that weekday
# Days after Easter: Carnival, Holy Week through Easter Monday, Ascension, Whitsun and Corpus Christi.
EASTER_FEASTS = (-48, -47, -3, -2, -1, 0, 1, 39, 49, 50, 60)
LONGEST_REST = 7  # days; a longer quiet spell is an outage or a gap in the ledger, and will not recur


def rest_days(panel: Panel) -> Array:
    """A mask of the days on which most stores have no deposit, for a reason that is known.

    That is the same occasion being quiet a year before. Where the ledger does not tell, it is a custom of
    the stores' country.
    """
    share = pd.Series(
        np.count_nonzero(np.nan_to_num(panel.amount), axis=1) / np.maximum(panel.started.sum(axis=1), 1)
    )
    usual = share.groupby(panel.days.day_of_week).transform("median").to_numpy()
    is_quiet, rests = share.to_numpy() < QUIET * usual, np.zeros(len(usual), dtype=bool)
    spell = np.cumsum(share.to_numpy() > QUIET * usual)
    is_outage = is_quiet & (np.bincount(spell)[spell] > LONGEST_REST + 1)
    is_customary = partial(_is_customary, panel.stores.value_counts(["country", "region"]).to_dict())
    for row in np.flatnonzero(is_quiet):
        day = panel.days[row]
        telling = [
            rows
            for days in _same_occasion(day, is_customary)
            if min(rows := [*map(panel.position, days)]) >= 0
            and (usual[rows] > QUIET * usual[row]).all()
            and not is_outage[rows].any()
        ]
        rests[row] = any(is_quiet[rows].all() for rows in telling) if telling else is_customary(day)
    return rests


def _same_occasion(
    day: pd.Timestamp, is_customary: Callable[[pd.Timestamp], bool]
) -> list[list[pd.Timestamp]]:
    """The earlier days that may stand for this one, in groups that must be quiet together.

    An occasion recurs by Easter, by its date or by its weekday, and excuses no day by another of these rules.
    """
    feast = _after_easter(day)
    by_easter = [[pd.Timestamp(easter(day.year - 1)) + pd.Timedelta(days=feast)]] * (feast in EASTER_FEASTS)
    by_date = [day - pd.DateOffset(years=1)]
    # Only a second year tells a weekday's rule, as of Midsummer Eve, from a date's. A custom needs none.
    by_weekday = [
        [day - pd.Timedelta(weeks=weeks) for weeks in back]
        for back in ([(52,), (53,)] if is_customary(day) else [(52, 104), (52, 105), (53, 105)])
    ]
    return by_easter + [
        days
        for days in (by_date, *by_weekday)
        if _after_easter(days[0]) not in EASTER_FEASTS and is_customary(days[0]) == is_customary(day)
    ]


def _after_easter(day: pd.Timestamp) -> int:
    return (day.date() - easter(day.year)).days


def _is_customary(places: dict[tuple[str, str], int], day: pd.Timestamp) -> bool:
    """For most stores. `places` counts them by country and region."""
    keeping = sum(
        count
        for (country, region), count in places.items()
        if country and day.date() in customary_holidays(country, region, day.year)
    )
    return 2 * keeping > sum(places.values())
