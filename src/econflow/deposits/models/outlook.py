"""The clues of a forecast: what is known of a day some days before it."""

import numpy as np

from econflow.deposits.models.amount import SHARED
from econflow.deposits.models.clues import Clues, usual_error
from econflow.deposits.models.habits import Habits
from econflow.deposits.models.memory import Trace
from econflow.deposits.models.ratios import capped_swing, mean_of_others
from econflow.deposits.panel import Array

AHEAD_STEPS = (2, 5, 15)
# The first guess moves this far from the usual to the long-run mean, and to the chain's swing a year ago.
LONG, LAST_YEAR = 0.3, 0.25
# What the trees add fades with the lead, as they have seen few independent stretches of that length.
FADING = 0.25

# Means of the swing, each for the store and for the rest of the chain.
_SWINGS = {
    "last": Trace(0, prior=1e-9),
    "days": Trace(2, prior=0.3),
    "weeks": Trace(10, prior=1),
    "weekday": Trace(1, slots=7, prior=0.3),
    "part_of_week": Trace(1, slots=2, prior=0.3),
    "fortnight": Trace(2, slots=14, prior=0.5),
    "four_weeks": Trace(4, slots=28, prior=1),
    "day_of_month": Trace(8, slots=32, prior=2),
    "month_end": Trace(8, slots=4, prior=2),
    "last_year": Trace(1.5, slots=364, prior=0.3),
    "date": Trace(1.5, slots=367, prior=0.3),
    "week_of_year": Trace(10, slots=52, prior=2),
    "around_holiday": Trace(8, slots=8, prior=1),
}
OUTLOOK = {
    **_SWINGS,
    **{f"chain_{name}": trace for name, trace in _SWINGS.items()},
    "usual_recently": Trace(2, slots=7),
    "usual_long": Trace(30, slots=7),
    "error": Trace(30),
    "deposited_when_due": Trace(0.3),
    "deposited_when_due_long": Trace(60),
    "deposited_on_date": Trace(1, slots=367, prior=0.1),
    "deposited_last_year": Trace(1, slots=364, prior=0.1),
}


class Outlook(Clues):
    def __init__(self, habits: Habits, ahead: int) -> None:
        """`habits` are those for the day to come, from a memory that ends `ahead` days before it."""
        self.habits, memory = habits, habits.memory
        mean, size, self.slots = memory.mean, np.abs(habits.usual), _slots(habits)
        self.error = usual_error(memory)
        sunday = np.where(mean("rate", 6) > 0.5, mean("usual", 6, otherwise=size), size)
        chain = {name: mean(f"chain_{name}", slot) for name, slot in self.slots.items()}
        recent, long = (
            capped_swing(mean(name, habits.weekday, otherwise=size) / size)
            for name in ("usual_recently", "usual_long")
        )
        self.corrections = {
            **{name: mean(name, slot) - chain[name] for name, slot in self.slots.items()},
            **{SHARED + name: values for name, values in chain.items()},
            "usual_recently": recent - recent.mean(),
            "usual_long": long - long.mean(),
            SHARED + "usual_recently": np.full(len(size), recent.mean()),
            SHARED + "usual_long": np.full(len(size), long.mean()),
            "like_sunday": habits.holiday * capped_swing(sunday / size),
        }
        self.context = {
            # Trees would learn single days by heart from the day of the year.
            **{name: values for name, values in habits.day.features.items() if name != "day_of_year"},
            "base": LONG * long + LAST_YEAR * (chain["date"] + chain["last_year"]) / 2,
            "step": np.digitize([ahead], AHEAD_STEPS),
            "ahead": np.array([ahead]),
            "trust": np.array([ahead**-FADING]),
            "error": self.error,
            "weekday_size": habits.usual / habits.level,
            "rate": habits.rate,
            "days_idle": habits.days_idle,
            "trading_rate": habits.trading_rate,
        }
        self.presence = {
            "ahead": np.array([ahead]),
            "rate": habits.rate,
            "expected_rate": habits.expected_rate,
            "holiday": habits.holiday,
            "holiday_rate": habits.holiday_rate,
            "rate_after_gap": habits.rate_after_gap if ahead == 1 else np.array([np.nan]),
            "days_idle": habits.days_idle,
            "deposits_overdue": habits.deposits_overdue,
            "deposited_when_due": mean("deposited_when_due"),
            "deposited_when_due_long": mean("deposited_when_due_long"),
            "deposited_on_date": mean("deposited_on_date", self.slots["date"]),
            "deposited_last_year": mean("deposited_last_year", self.slots["last_year"]),
        }

    def record(self, amount: Array) -> None:
        """Move the memory past this day, which must be the next."""
        habits, add = self.habits, self.habits.memory.add
        deposited = habits.deposited(amount)
        paid = (deposited == 1) & (habits.deposit_days > 0)
        swing = np.where(paid, np.clip(capped_swing(amount / habits.usual), -1.2, 1.5), np.nan)
        chain = np.where(paid, mean_of_others(swing), np.nan)
        ordinary = np.where(habits.holiday, 0.1, 1)
        for name, slot in self.slots.items():
            weight = 1 if name in ("around_holiday", "date") else ordinary
            add(name, swing, slot, weight)
            add(f"chain_{name}", chain, slot, weight)
        size = np.abs(habits.usual) * (swing / 2 + 1) ** 2
        add("usual_recently", size, habits.weekday, ordinary)
        add("usual_long", size, habits.weekday, ordinary)
        add("error", np.abs(swing))
        for name in ("deposited_when_due", "deposited_when_due_long"):
            add(name, deposited, weight=(habits.expected_rate > 0.6) & ~habits.holiday)
        add("deposited_on_date", deposited - habits.expected_rate, self.slots["date"])
        add("deposited_last_year", deposited - habits.expected_rate, self.slots["last_year"], ~habits.holiday)
        habits.record(amount)


def _slots(habits: Habits) -> dict[str, int | Array]:
    number, features = habits.day.number, habits.day.features
    near = sum(
        (features[name] > 0) << bit
        for bit, name in enumerate(["holiday", "holiday_yesterday", "holiday_tomorrow"])
    )
    return {
        **dict.fromkeys(["last", "days", "weeks"], 0),
        "weekday": habits.weekday,
        "part_of_week": int(habits.weekday >= 5),
        "fortnight": number % 14,
        "four_weeks": number % 28,
        "day_of_month": int(features["day_of_month"][0]),
        "month_end": min(3, int(features["days_to_month_end"][0])),
        "last_year": number % 364,
        "date": int(features["day_of_year"][0]),
        "week_of_year": number % 364 // 7,
        "around_holiday": np.broadcast_to(near, habits.usual.shape),
    }
