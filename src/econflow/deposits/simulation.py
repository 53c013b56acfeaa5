"""A simulated ledger, shaped like the one that Collin and Kies describe. No real store stands behind it."""

import numpy as np
import pandas as pd

from econflow.deposits.panel import Array, refuse_oversized
from econflow.deposits.public_holidays import holiday_matrix
from econflow.deposits.settings import SimulationSettings

# Each with its share of the stores.
_PLACES = [
    ("DE", "BW", "EUR", 0.18),
    ("DE", "BY", "EUR", 0.18),
    ("DE", "NW", "EUR", 0.2),
    ("DE", "BE", "EUR", 0.08),
    ("DE", "SN", "EUR", 0.08),
    ("AT", "9", "EUR", 0.08),
    ("AT", "7", "EUR", 0.05),
    ("CH", "ZH", "CHF", 0.09),
    ("CH", "TI", "CHF", 0.06),
]
_RETAIL_WEEK = np.array([0.95, 0.85, 0.85, 0.95, 1.15, 1.35, 0.0])
_RESTAURANT_WEEK = np.array([0.7, 0.75, 0.8, 0.9, 1.25, 1.4, 1.1])


def simulate(settings: SimulationSettings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ledger (store, timestamp, amount, currency) and the stores (with opening and closing dates)."""
    random = np.random.default_rng(settings.seed)
    days = pd.date_range(settings.first_day, periods=settings.days, unit="s")
    refuse_oversized(settings.stores, days[0], days[-1])
    places = pd.DataFrame(_PLACES, columns=["country", "region", "currency", "share"])
    place = random.choice(len(places), settings.stores, p=places.pop("share"))
    stores = places.iloc[place].reset_index(drop=True)
    stores.insert(0, "store", [f"S{number:05d}" for number in range(1, len(stores) + 1)])
    for column in ("opened", "closed"):
        changes = (random.random(len(stores)) < 0.05) & (column == "opened" or stores["opened"].isna())
        stores[column] = pd.Series(days[random.integers(len(days), size=len(stores))]).where(changes)
    banked = _banked(_takings(days, stores, place, random), random)
    return _single_deposits(banked, days, stores, random), stores


def _takings(
    days: pd.DatetimeIndex, stores: pd.DataFrame, place: Array, random: np.random.Generator
) -> Array:
    shape = len(days), len(stores)
    restaurant = random.random(len(stores)) < 0.2
    week = np.where(restaurant, _RESTAURANT_WEEK[:, None], _RETAIL_WEEK[:, None]) * random.lognormal(
        0, 0.1, (7, len(stores))
    )
    advent = (days.month == 12) & (days.day < 24)
    season = 0.35 * advent - 0.12 * (days.month <= 2) + 0.08 * (days.day <= 3)
    shared = (season + _shocks(len(days), 1, 0.3, 0.12, random)[:, 0])[:, None] + _shocks(
        len(days), len(_PLACES), 0.4, 0.1, random
    )[:, place]
    log_takings = shared * random.uniform(0.6, 1.4, len(stores)) + _shocks(*shape, 0.98, 0.012, random)
    log_takings += random.standard_t(6, shape) * random.uniform(0.04, 0.12, len(stores))
    takings = np.exp(log_takings) * week[days.day_of_week] * random.lognormal(7.6, 0.6, len(stores))

    dates = days.to_numpy()[:, None]
    shut = (
        (holiday_matrix(days, stores) & ~restaurant)
        | (dates < stores["opened"].to_numpy())
        | (dates > stores["closed"].to_numpy())
    )
    for day, store in zip(*np.nonzero(random.random(shape) < 1 / 1500), strict=True):
        shut[day : day + random.integers(1, 21), store] = True  # closures that nobody announced
    return np.where(shut, 0, takings)


def _shocks(days: int, series: int, persistence: float, size: float, random: np.random.Generator) -> Array:
    shocks = random.normal(0, size, (days, series))
    for day in range(1, days):
        shocks[day] += persistence * shocks[day - 1]
    return shocks


def _banked(takings: Array, random: np.random.Generator) -> Array:
    """Most stores bank each day's takings; some wait until they have two or three days'."""
    every = random.choice([1, 2, 3], takings.shape[1], p=[0.85, 0.08, 0.07])
    banks = (takings > 0) & (
        (np.cumsum(takings > 0, axis=0) + random.integers(6, size=len(every))) % every == 0
    )
    taken = np.cumsum(takings, axis=0)
    return np.diff(np.maximum.accumulate(np.where(banks, taken, 0), axis=0), axis=0, prepend=0)


def _single_deposits(
    banked: Array, days: pd.DatetimeIndex, stores: pd.DataFrame, random: np.random.Generator
) -> pd.DataFrame:
    """Three stores in ten also bank a part at midday."""
    day, store = np.nonzero(banked)
    total = banked[day, store]
    twice = np.flatnonzero((random.random(len(stores)) < 0.3)[store])
    midday = total[twice] * random.uniform(0.2, 0.6, len(twice))
    total[twice] -= midday
    seconds = np.concatenate(
        [random.integers(18 * 3600, 22 * 3600, len(day)), random.integers(12 * 3600, 15 * 3600, len(twice))]
    )
    timestamp = days.to_numpy()[np.concatenate([day, day[twice]])] + seconds.astype("timedelta64[s]")
    order = np.argsort(timestamp, kind="stable")
    store = np.concatenate([store, store[twice]])[order]
    return pd.DataFrame(
        {
            "store": pd.Categorical(stores["store"]).take(store),
            "timestamp": timestamp[order],
            "amount": np.concatenate([total, midday])[order].round(2),
            "currency": pd.Categorical(stores["currency"]).take(store),
        }
    )
