"""Everything that the pooled model may know about each store on one day.

`Evidence` is built from the memory of earlier days and from the *other* stores' amounts of the day.
A store's own amount enters the memory only afterwards, through `record`.
"""

import numpy as np

from econflow.deposits.models.amount import CORRECTION, NEW_LEVEL
from econflow.deposits.models.chance import first_guess
from econflow.deposits.models.habits import Habits
from econflow.deposits.models.memory import Trace
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.models.piles import Piles
from econflow.deposits.models.ratios import capped_swing, mean_of_others
from econflow.deposits.models.trees import Columns
from econflow.deposits.panel import Array

MISSES = {
    "miss_last": Trace(0, prior=1e-9),
    "miss_days": Trace(1, prior=0.3),
    "miss_week": Trace(5, prior=1),
    "miss_month": Trace(30, prior=1),
    "miss_last_week": Trace(0, slots=7, prior=1e-9),
    "miss_two_weeks_ago": Trace(0, slots=14, prior=1e-9),
    "miss_last_year": Trace(0, slots=364, prior=1e-9),
    "miss_weekday": Trace(2, slots=7, prior=1),
    "miss_weekday_long": Trace(12, slots=7, prior=1),
    "miss_part_of_week": Trace(2, slots=2, prior=0.5),
    "miss_holiday": Trace(8, prior=0.5),
    "miss_after_gap": Trace(20, slots=16, prior=2),
    "miss_run": Trace(3),
    "miss_run_side": Trace(3, prior=0.1),
    "miss_times_peers": Trace(100, prior=1),
    "peers_squared": Trace(100, prior=1),
    "level_miss": Trace(10, prior=0.5),
    "level_miss_weekday": Trace(8, slots=7, prior=0.3),
    "swing_days": Trace(1, prior=0.3),
    "swing_week": Trace(7, prior=1),
    "common_last": Trace(0, prior=1e-9),
    "common_last_week": Trace(0, slots=7, prior=1e-9),
    "common_two_weeks_ago": Trace(0, slots=14, prior=1e-9),
    "error": Trace(30),
    "error_days": Trace(2),
    "error_weekday": Trace(8, slots=7),
    "ratio_yesterday": Trace(0),
    "deposited_last_week": Trace(0, slots=7),
    "deposited_when_due": Trace(0.3),
    "deposited_when_due_week": Trace(2),
    "deposited_when_due_long": Trace(60),
    "presence_miss": Trace(1, prior=0.1),
    "presence_miss_weekday": Trace(3, slots=7, prior=0.3),
}

# Each view of the day has its own regression: (its share of the factors, its share of the ridge penalty).
VIEWS = {
    "swing": (1.0, 1.4),
    "swing_on_free_days": (0.5, 1.0),
    "level": (1.0, 0.5),
    "presence": (1.0, 0.5),
    "presence_when_due": (0.25, 0.5),
}

DUE = 0.6
FIRST_ERROR = 0.2  # the guess from which a store's mean miss starts
REPORTING_STEPS = (1e-6, 0.2, 0.7)  # shares of the other stores


def views(habits: Habits, amount: Array) -> dict[str, Array]:
    """The day's amounts as the regressions see them. NaN leaves a store out."""
    deposited = np.where(habits.deposit_days > 0, habits.deposited(amount), np.nan)
    swing = np.where(deposited == 1, np.clip(capped_swing(amount / habits.usual), -0.8, 1.2), np.nan)
    return {
        "swing": swing,
        "swing_on_free_days": np.where(habits.free_day, swing, np.nan),
        "level": np.where(np.isnan(deposited), np.nan, np.clip(amount / habits.level, 0, 6)),
        "presence": deposited,
        "presence_when_due": np.where(habits.expected_rate > DUE, deposited, np.nan),
    }


class Evidence:
    """The inputs of a nowcast. Its first guess is the swing that the peers imply.

    `corrections` are swings, for the linear model of the amount; `context` is for its trees, and `presence`
    for the trees of the chance. Each column has one value a store, or one for all.
    """

    def __init__(self, habits: Habits, peers: dict[str, PeerRegression], reported: Array) -> None:
        """`reported` holds the amounts that the other stores may see, and NaN for the rest."""
        self.habits = habits
        self.seen = views(habits, reported)
        implied = {name: regression.predict(self.seen[name]) for name, regression in peers.items()}
        self.implied = {name: values for name, (values, _) in implied.items()}
        peers_swing, self.peer_error = implied["swing"]
        self.piles = Piles(habits, self.seen["swing"], peers_swing)
        self.swing = np.where(self.piles.applies, self.piles.swing, peers_swing)
        self.share_reported = mean_of_others(
            np.where(habits.deposit_days > 0, ~np.isnan(reported), np.nan),
            habits.expected_rate * ~habits.day.closed,
        )
        known = habits.memory.weight("error")
        self.error = (habits.memory.mean("error", otherwise=0) * known + FIRST_ERROR) / (known + 1) + 0.002
        self.slots = self._slots()
        self.corrections = self._corrections()
        self.context = self._context()
        self.presence = self._presence()

    def amount_inputs(self, stores: Array | slice = slice(None)) -> Columns:
        corrections = {CORRECTION + name: values for name, values in self.corrections.items()}
        return self._of(stores, corrections | self.context)

    def chance_inputs(self, stores: Array | slice = slice(None)) -> Columns:
        return self._of(stores, self.presence)

    def _of(self, stores: Array | slice, columns: Columns) -> Columns:
        block = np.empty((len(columns), len(self.swing)), dtype=np.float32)
        for row, values in enumerate(columns.values()):
            block[row] = values
        return dict(zip(columns, block[:, stores], strict=True))

    def _slots(self) -> dict[str, int | Array]:
        number, weekday = self.habits.day.number, self.habits.weekday
        return {
            **dict.fromkeys(["miss_last", "miss_days", "miss_week", "miss_month"], 0),
            **dict.fromkeys(["miss_last_week", "miss_weekday", "miss_weekday_long"], weekday),
            "miss_two_weeks_ago": number % 14,
            "miss_last_year": number % 364,
            "miss_part_of_week": int(weekday >= 5),
            "miss_after_gap": self.habits.gap,
        }

    def _corrections(self) -> dict[str, Array]:
        habits, mean, daily = self.habits, self.habits.memory.mean, ~self.piles.applies

        def from_level(miss: Array) -> Array:
            level = np.maximum(self.implied["level"] + miss, 0) * habits.level
            return (capped_swing(level / habits.usual) - self.swing) * daily * (self.share_reported > 0)

        return {
            "peers": self.swing,
            "peers_level": from_level(mean("level_miss")),
            "peers_level_weekday": from_level(mean("level_miss_weekday", habits.weekday)),
            "peers_on_free_days": daily * habits.free_day * (self.implied["swing_on_free_days"] - self.swing),
            "peers_slope": self.swing * mean("miss_times_peers") / (mean("peers_squared") + 0.005),
            **{name: mean(name, slot) for name, slot in self.slots.items()},
            "miss_holiday": habits.holiday * mean("miss_holiday"),
            NEW_LEVEL: self._new_level(),
            "swing_days": mean("swing_days"),
            "swing_week": mean("swing_week"),
            "gap": daily * (1 - habits.trading_rate) * capped_swing(habits.usual_after_gap / habits.usual),
        }

    def _new_level(self) -> Array:
        """The size of the store's misses, once several in a row were large and on one side."""
        run, side, last = (
            self.habits.memory.mean(name) for name in ("miss_run", "miss_run_side", "miss_last")
        )
        size = np.minimum(np.abs(run), last * np.sign(side))
        return np.where((np.abs(side) > 0.7) & (size > 1.5 * self.error), np.sign(side) * size, 0)

    def _context(self) -> dict[str, Array]:
        habits, mean = self.habits, self.habits.memory.mean
        return {
            **habits.day.features,
            "base": self.swing,
            "step": np.digitize(self.share_reported, REPORTING_STEPS),
            "share_reported": self.share_reported,
            "peer_error": self.peer_error / self.error,
            "error": self.error,
            "error_days": mean("error_days") / self.error,
            "error_weekday": mean("error_weekday", habits.weekday) / self.error,
            "chain_swing": mean_of_others(self.seen["swing"]),
            "chain_spread": mean_of_others(self.seen["swing"] ** 2) - mean_of_others(self.seen["swing"]) ** 2,
            "chain_presence": mean_of_others(self.seen["presence"] - habits.rate),
            "common_last": mean("common_last"),
            "common_last_week": mean("common_last_week", habits.weekday),
            "common_two_weeks_ago": mean("common_two_weeks_ago", habits.day.number % 14),
            "weekday_size": habits.usual / habits.level,
            "sunday_size": mean("usual", 6) / np.abs(habits.usual),
            "weekday_deposits": habits.memory.weight("usual", habits.weekday),
            "ratio_yesterday": mean("ratio_yesterday"),
            "rate": habits.rate,
            "days_idle": habits.days_idle,
            "deposits_overdue": habits.deposits_overdue,
        }

    def _presence(self) -> dict[str, Array]:
        habits, mean = self.habits, self.habits.memory.mean
        last = mean("deposited_when_due")
        surprise = self.seen["presence"] - habits.expected_rate
        # Stores in the same situation: due today or not, and depositing lately or not.
        situation = (habits.expected_rate > 0.5) + 2 * (last > 0.5)
        alike = np.zeros(len(last))
        for kind in range(4):
            if (members := situation == kind).any():
                alike[members] = mean_of_others(surprise[members])
        return {
            **first_guess(habits),
            "peers": self.implied["presence"] + mean("presence_miss"),
            "peers_weekday": self.implied["presence"] + mean("presence_miss_weekday", habits.weekday),
            "peers_when_due": self.implied["presence_when_due"],
            "peers_level": self.swing + self.corrections["peers_level"],
            "peers_alike": alike,
            "share_reported": self.share_reported,
            "chain_presence": self.context["chain_presence"],
            "rate": habits.rate,
            "expected_rate": habits.expected_rate,
            "holiday_rate": habits.holiday_rate,
            "rate_after_gap": habits.rate_after_gap,
            "deposited_when_due": last,
            "deposited_when_due_week": mean("deposited_when_due_week"),
            "deposited_when_due_long": mean("deposited_when_due_long"),
            "deposited_last_week": mean("deposited_last_week", habits.weekday),
            "days_idle": habits.days_idle,
            "deposits_overdue": habits.deposits_overdue,
            "holiday": habits.holiday,
            "miss_last": self.corrections["miss_last"],
            "ratio_yesterday": self.context["ratio_yesterday"],
        }

    def record(self, amount: Array, withheld: Array | bool = False) -> None:
        """Move the memory past this day.

        A `withheld` deposit counts as made, but its amount is not learnt.
        """
        habits, add, weekday = self.habits, self.habits.memory.add, self.habits.weekday
        learnt = np.where(withheld & (amount != 0), np.nan, amount)
        actual = views(habits, learnt)
        swing = np.where(np.isnan(actual["swing"]), np.nan, capped_swing(learnt / habits.usual))
        miss = swing - self.swing
        tamed = np.clip(miss, -4.5 * self.error, 4.5 * self.error)
        for name, slot in self.slots.items():
            add(
                name,
                miss if name in ("miss_last", "miss_days", "miss_last_week", "miss_part_of_week") else tamed,
                slot,
            )
        add("miss_run", miss)
        add("miss_run_side", np.sign(miss))
        add("miss_holiday", miss, weight=habits.holiday)
        add("miss_times_peers", tamed * self.swing)
        add("peers_squared", np.where(np.isnan(miss), np.nan, self.swing**2))
        level_miss = np.where(np.isnan(miss), np.nan, actual["level"] - self.implied["level"])
        add("level_miss", level_miss)
        add("level_miss_weekday", level_miss, weekday)
        add("swing_days", swing)
        add("swing_week", swing)
        common = np.where(np.isnan(miss), np.nan, mean_of_others(actual["swing"]))
        add("common_last", common)
        add("common_last_week", common, weekday)
        add("common_two_weeks_ago", common, habits.day.number % 14)
        add("error", np.abs(miss))
        add("error_days", np.abs(miss))
        add("error_weekday", np.abs(miss), weekday)
        add("ratio_yesterday", learnt / habits.usual)

        deposited = habits.deposited(amount)
        add("deposited_last_week", deposited, weekday)
        # An absence that the peers share says nothing about the store.
        due = (habits.expected_rate > DUE) & (self.implied["presence_when_due"] > 0.5)
        for name in ("deposited_when_due", "deposited_when_due_week", "deposited_when_due_long"):
            add(name, deposited, weight=due)
        add("presence_miss", deposited - self.implied["presence"])
        add("presence_miss_weekday", deposited - self.implied["presence"], weekday)
        self.piles.record(amount, actual["swing"])
        habits.record(amount, withheld)
