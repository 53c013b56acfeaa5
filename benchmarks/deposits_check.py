"""Plant faults in real panels, and count what the check catches.

The model and the threshold come from the days before the first fault. Nobody explains any flag, and every
flag on an untouched store-day counts as a false alarm.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.panels import TEST_DAYS, panel_arguments, print_table, read_panel, verdict
from econflow import deposits
from econflow.deposits.checking.checker import Checker
from econflow.deposits.checking.decisions import Decisions
from econflow.deposits.checking.shared import groups_of
from econflow.deposits.features import with_features
from econflow.deposits.models.habits import days_of

PLANTED_SHARE = 0.005
LASTING_DAYS = 14
FACTORS = {
    "10% short": 0.9,
    "25% short": 0.75,
    "50% short": 0.5,
    "missing": 0,
    "doubled": 2,
    "decimal point": None,
}


class Trial:
    def __init__(self, panel, days):
        self.panel, self.first = with_features(panel), len(panel.days) - days
        self.checker = deposits.train(self.panel.between(0, self.first))
        self.paid = panel.amount[self.first :] > 0
        self.budget = int(PLANTED_SHARE * self.paid.size)
        self.random = np.random.default_rng(0)

    def flags(self, factor, checker=None):
        """Store flags as days by stores, and the days with each group's shared finding."""
        amount = self.panel.amount.copy()
        amount[self.first :] *= factor
        days = self.panel.days[self.first :]
        flags = deposits.check(
            replace(self.panel, amount=amount), since=days[0].date(), model=checker or self.checker
        ).flags
        shared, own = flags[flags["flag"] == "shared"], flags[flags["flag"] != "shared"]
        grid = np.zeros(self.paid.shape, dtype=bool)
        grid[days.get_indexer(own["date"]), self.panel.stores.index.get_indexer(own["store"])] = True
        return grid, set(zip(days.get_indexer(shared["date"]), shared["store"], strict=True))

    def single_faults(self, factor, checker=None):
        """The share caught and the false alarms: over all days, and over the first 91."""
        random, planted = np.random.default_rng(1), np.zeros(self.paid.shape, dtype=bool)
        planted.flat[random.choice(np.flatnonzero(self.paid), self.budget, replace=False)] = True
        factor = random.choice([0.1, 10], planted.shape) if factor is None else factor
        grid, shared = self.flags(np.where(planted, factor, 1), checker)

        def within(days):
            flagged, faulty = grid[:days], planted[:days]
            alarms = flagged[~faulty].sum() + sum(day < days for day, _ in shared)
            return flagged[faulty].mean(), alarms / (~faulty).sum()

        return *within(len(grid)), within(91)

    def lasting_faults(self):
        """10% short for two weeks: the share flagged within them, and the median delay in days."""
        starts = self.random.integers(len(self.paid) - LASTING_DAYS, size=self.paid.shape[1])
        trading = [
            store
            for store, start in enumerate(starts)
            if self.paid[start : start + LASTING_DAYS, store].sum() > 7
        ]
        stores = self.random.permutation(trading)[: self.budget // LASTING_DAYS]
        factor = np.ones(self.paid.shape)
        for store in stores:
            factor[starts[store] : starts[store] + LASTING_DAYS, store] = 0.9
        grid, _ = self.flags(factor)
        windows = np.array([grid[starts[store] : starts[store] + LASTING_DAYS, store] for store in stores])
        caught = windows.any(axis=1)
        delay = f", after {np.median(windows.argmax(axis=1)[caught]):.0f} days" if caught.any() else ""
        return f"{caught.sum()} of {len(stores)}{delay}"

    def shared_faults(self, kind, wanted=12):
        """One fault on each of several days, over as many runs as the share of planted store-days demands."""
        groups = groups_of(self.panel.stores)
        names = list(groups)[1:] if kind == "region" else list(groups)[:1]
        if not names:
            return "no regions"
        faults = []
        for day in self.random.choice(np.flatnonzero(self.paid.mean(axis=1) > 0.5), wanted, replace=False):
            name = self.random.choice(names)
            half = np.arange(self.paid.shape[1]) >= self.paid.shape[1] // 2
            faults.append((day, name, half if kind == "cut" else groups[name]))
        caught = 0
        while faults:
            factor, batch = np.ones(self.paid.shape), []
            while faults and (not batch or (factor != 1).sum() + faults[-1][2].sum() <= self.budget):
                batch.append(faults.pop())
                factor[batch[-1][0], batch[-1][2]] = 0 if kind == "cut" else 0.75
            shared = self.flags(factor)[1]
            caught += sum((day, name) in shared for day, name, _ in batch)
        return f"{caught} of {wanted}"

    def coverage(self, share):
        """Of the interval, when each day only this share of the depositing stores has reported."""
        model, inside = self.checker.model, []
        walk = model.walk(self.panel)
        for day in days_of(self.panel.between(model.first_new_day(self.panel), None)):
            reported = (day.amount != 0) & (self.random.random(len(day.amount)) < share)
            early = walk.evidence(day, day.amount if share == 1 else np.where(reported, day.amount, np.nan))
            bounds = model.estimator.estimate([early]).prediction(0.95)
            inside.append(
                np.where(reported, (bounds.lower <= day.amount) & (day.amount <= bounds.upper), np.nan)
            )
            walk.evidence(day).record(day.amount)
        return np.nanmean(inside[-len(self.paid) :])


def without_same_day(trial):
    """The same check, calibrated alike, on the model that does not see the day."""
    before = trial.panel.between(0, trial.first)
    return Checker.calibrated(
        trial.checker.blind, trial.checker.blind, before, Decisions.on(before, None), 0.01
    )


def main():
    parser = panel_arguments(__doc__)
    parser.set_defaults(panels=["rossmann", "nn5", "bakery"])
    parser.add_argument(
        "--days", type=int, default=TEST_DAYS, help="the last days of each panel that are checked"
    )
    arguments = parser.parse_args()
    table, targets = {}, []
    for name in arguments.panels:
        trial = Trial(read_panel(name, arguments.folder), arguments.days)
        results = {fault: trial.single_faults(factor) for fault, factor in FACTORS.items()}
        grid, shared = trial.flags(1)
        worst = grid.mean(axis=1).argmax()
        coverages = [trial.coverage(share) for share in (0.1, 0.5, 1)]
        (caught, alarms, early), (blind_caught, blind_alarms, _) = (
            results["25% short"],
            trial.single_faults(0.75, without_same_day(trial)),
        )
        table[name] = {
            **{fault: f"{share:.0%}" for fault, (share, *_) in results.items()},
            "10% short for two weeks": trial.lasting_faults(),
            "a region 25% short": trial.shared_faults("region"),
            "the chain 25% short": trial.shared_faults("chain", 6),
            "export cut in half": trial.shared_faults("cut", 6),
            "flags on untouched data": f"{grid.mean():.2%}",
            "on its worst day": f"{grid[worst].mean():.0%} ({trial.panel.days[trial.first + worst].date()})",
            "shared findings on untouched data": f"{len(shared)} in {len(grid)} days",
            "25% short, first 91 days only": f"{early[0]:.1%} at {early[1]:.2%} false alarms",
            "25% short, without same-day data": f"{blind_caught:.0%} at {blind_alarms:.2%} false alarms",
            "coverage with 10%, 50% and all reported": ", ".join(f"{each:.1%}" for each in coverages),
        }
        targets.append(
            {
                "Target": f"{name}: coverage within 93 to 97%",
                "Measured": table[name]["coverage with 10%, 50% and all reported"],
                "": verdict(all(0.93 <= each <= 0.97 for each in coverages)),
            }
        )
        if name == "rossmann":
            ratio = (1 - caught) / (1 - blind_caught)
            targets += [
                {
                    "Target": "rossmann: 90% of 25% shortfalls at 1.5% false alarms",
                    "Measured": f"{caught:.1%} at {alarms:.2%}",
                    "": verdict(caught >= 0.9 and alarms <= 0.015),
                },
                {
                    "Target": "rossmann: a quarter of the misses without same-day data",
                    "Measured": f"{ratio:.2f}",
                    "": verdict(ratio <= 0.25),
                },
            ]
    print_table(pd.DataFrame(table).rename_axis("Fault").reset_index().to_dict("records"))
    print_table(targets)


if __name__ == "__main__":
    main()
