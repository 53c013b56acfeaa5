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
DAILY, IRREGULAR, TWICE_A_WEEK, CUT_OFF = "daily", "irregular", "twice a week", "cut-off"
HABITS = {DAILY: 0.45, IRREGULAR: 0.25, TWICE_A_WEEK: 0.15, CUT_OFF: 0.15}  # with their shares of the stores
STORES_A_CUSTOMER = 20
LATE = 0.02  # the chance that a daily store skips a day; it never skips two
IRREGULAR_CHANCE, LONGEST_WAIT = (0.35, 0.7), 4  # of banking on a trading day; it always does on the fifth
DAYS_APART = 3
KEPT_SHARE = (0.1, 0.5)  # of the day's takings, which come in after the cut-off
COUNTING_ERROR = 0.002
_RETAIL_WEEK = np.array([0.95, 0.85, 0.85, 0.95, 1.15, 1.35, 0.0])
_RESTAURANT_WEEK = np.array([0.7, 0.75, 0.8, 0.9, 1.25, 1.4, 1.1])


def simulate(settings: SimulationSettings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ledger (store, timestamp, amount, currency) and the stores (with opening and closing dates)."""
    return _simulated(settings)[:2]


def simulate_takings(settings: SimulationSettings) -> pd.DataFrame:
    """What the tills of some of that ledger's stores have declared: store, date and takings."""
    _, stores, takings = _simulated(settings)
    random = np.random.default_rng([settings.seed, 1])
    declared = (
        takings
        * (random.random(len(stores)) < settings.tills)
        * random.normal(1, COUNTING_ERROR, takings.shape)
    )
    day, store = np.nonzero(declared)
    dates = pd.Timestamp(settings.first_day) + pd.to_timedelta(day, "D")
    return pd.DataFrame(
        {"store": stores["store"].array[store], "date": dates.date, "takings": declared[day, store].round(2)}
    )


def _simulated(settings: SimulationSettings) -> tuple[pd.DataFrame, pd.DataFrame, Array]:
    random = np.random.default_rng(settings.seed)
    days = pd.date_range(settings.first_day, periods=settings.days, unit="s")
    refuse_oversized(settings.stores, days[0], days[-1])
    places = pd.DataFrame(_PLACES, columns=["country", "region", "currency", "share"])
    place = random.choice(len(places), settings.stores, p=places.pop("share"))
    stores = places.iloc[place].reset_index(drop=True)
    stores.insert(0, "store", [f"S{number:05d}" for number in range(1, len(stores) + 1)])
    stores["customer"] = [f"C{1 + number // STORES_A_CUSTOMER:03d}" for number in range(len(stores))]
    for column in ("opened", "closed"):
        changes = (random.random(len(stores)) < 0.05) & (column == "opened" or stores["opened"].isna())
        stores[column] = pd.Series(days[random.integers(len(days), size=len(stores))]).where(changes)
    deposits, _ = banked(
        takings := _takings(days, stores, place, random), days.day_of_week.to_numpy(), random
    )
    return _single_deposits(deposits, days, stores, random), stores, takings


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


def banked(takings: Array, weekdays: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """The deposits, as days by stores, and each store's habit as a position in HABITS."""
    stores = takings.shape[1]
    habits = np.asarray(random.choice(len(HABITS), stores, p=list(HABITS.values())))
    own_chance, first_day = (
        random.uniform(*IRREGULAR_CHANCE, stores),
        random.integers(DAYS_APART, size=stores),
    )
    deposits, safe, waited = np.zeros(takings.shape), np.zeros(stores), np.zeros(stores)
    for day, weekday in enumerate(weekdays):
        draw, trades = random.random(stores), takings[day] > 0
        would_bank = {
            DAILY: (draw > LATE) | (waited > 0),
            IRREGULAR: (draw < own_chance) | (waited >= LONGEST_WAIT),
            TWICE_A_WEEK: (weekday == first_day) | (weekday == first_day + DAYS_APART),
            CUT_OFF: np.ones(stores, dtype=bool),
        }
        banks = trades & np.choose(habits, [would_bank[habit] for habit in HABITS])
        kept = (habits == list(HABITS).index(CUT_OFF)) * random.uniform(*KEPT_SHARE, stores) * takings[day]
        safe += takings[day]
        deposits[day] = banks * (safe - kept)
        safe, waited = safe - deposits[day], np.where(banks, 0, waited + trades)
    return deposits, habits


def _single_deposits(
    deposits: Array, days: pd.DatetimeIndex, stores: pd.DataFrame, random: np.random.Generator
) -> pd.DataFrame:
    """Three stores in ten also bank a part at midday."""
    day, store = np.nonzero(deposits)
    total = deposits[day, store]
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
