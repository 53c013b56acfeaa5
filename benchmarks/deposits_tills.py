"""What the check catches against the tills, in real takings with simulated banking, counting and thefts.

The panels and habits are those of `deposits_banked`, and the real takings are the tills' figures. Each
deposit is counted with an error of 0.2%. A quarter of the stores have one deposit that is 5% short, which an
alarm must catch within a week. Another quarter skim 1% for eight weeks.
"""

import time

import numpy as np
import pandas as pd

from benchmarks.deposits_banked import takings_of
from benchmarks.panels import panel_arguments, print_table, verdict
from econflow import deposits, parallel_map
from econflow.deposits.checking.cases import FLAGS, OVER_TAKINGS, SHORT_OF_TAKINGS
from econflow.deposits.checking.rows import alarms
from econflow.deposits.checking.trial import CHECKED_DAYS, LAST_FAULT
from econflow.deposits.simulation import COUNTING_ERROR, CUT_OFF, HABITS, banked

SHORT, SKIM, HONEST = "short", "skim", "honest"
SHARES, SKIM_DAYS, WITHIN = {SHORT: 0.05, SKIM: 0.01}, 56, {SHORT: 7, SKIM: 28}
SEEDS = (101, 102, 103)
FAULTS_WANTED = 100  # of each kind and seed; a small panel is planted several times


def long(table):
    rows = table.round(2).stack().rename("amount").reset_index()
    return rows[rows["amount"] != 0]


def one_seed(job):
    takings, seed = job
    random = np.random.default_rng(seed)
    amounts, habits = banked(takings.to_numpy(), takings.index.day_of_week.to_numpy(), random)
    counted = pd.DataFrame(
        amounts * random.normal(1, COUNTING_ERROR, amounts.shape), takings.index, takings.columns
    )
    keeps = pd.Series(habits == list(HABITS).index(CUT_OFF), takings.columns)
    checker = deposits.train(deposits.ingest(long(counted[:-CHECKED_DAYS]), takings=long(takings)))
    plantings = min(6, -(-4 * FAULTS_WANTED // len(keeps)))
    return pd.concat(
        [
            one_planting(checker, takings, counted, random).join(keeps.rename("keeps"))
            for _ in range(plantings)
        ]
    )


def one_planting(checker, takings, counted, random):
    """A row for each store."""
    planted, first = counted.copy(), counted.index[-CHECKED_DAYS]
    stores = pd.DataFrame(
        {"fault": random.choice([SHORT, SKIM, HONEST, HONEST], counted.shape[1])}, counted.columns
    )
    for store, fault in stores["fault"][stores["fault"] != HONEST].items():
        own = counted[store][-CHECKED_DAYS:-LAST_FAULT]
        day = random.choice(own.index[own > 0])
        days = slice(day, day + pd.Timedelta(days=SKIM_DAYS * (fault == SKIM)))
        stores.loc[store, ["date", "size"]] = day, counted.loc[days, store].sum()
        planted.loc[days, store] *= 1 - SHARES[fault]
    panel = deposits.ingest(long(planted), takings=long(takings))
    result = deposits.check(panel, since=first, model=checker)
    raised = alarms(result.rows).join(stores.rename(columns={"date": "date_of_fault"}), on="store")
    is_tills = raised["flag"].isin([SHORT_OF_TAKINGS, OVER_TAKINGS])
    raised["delay"] = (raised["date"] - raised["date_of_fault"].astype("datetime64[us]")).dt.days
    caught = raised[
        (raised["flag"] == SHORT_OF_TAKINGS) & raised["delay"].between(0, raised["fault"].map(WITHIN))
    ]
    caught = caught.groupby("store").first()
    return stores.assign(
        delay=caught["delay"],
        error=caught["at_stake"] / stores["size"].astype(float) - SHARES[SHORT],
        against_tills=raised[is_tills].groupby("store").size(),
        against_peers=raised[~is_tills & raised["flag"].isin(FLAGS)].groupby("store").size(),
    )


def report(name, stores):
    for keeps, own in stores.groupby("keeps"):
        short, skim, honest = (own[own["fault"] == fault] for fault in (SHORT, SKIM, HONEST))
        caught, skims = short["delay"].notna().mean(), skim["delay"].notna().mean()
        tills, peers = (
            honest[kind].sum() / len(honest) / CHECKED_DAYS for kind in ("against_tills", "against_peers")
        )
        error = short["error"].dropna()

        def against(text, is_met, keeps=keeps):
            return text if keeps else f"{text}, {verdict(is_met)}"

        yield {
            "Panel": name,
            "Stores": "keep a share over" if keeps else "bank whole days",
            "5% short": against(f"{caught:.1%} of {len(short)}", caught >= 0.99),
            "On its day": f"{(short['delay'] == 0).mean():.1%}",
            "Error of the sum, RMS": f"{np.sqrt((error**2).mean()):.2%}",
            "Within three counting errors": f"{(error.abs() < 3 * COUNTING_ERROR).mean():.1%}",
            "1% skim": against(f"{skims:.1%} of {len(skim)}", skims >= 0.9),
            "Its median delay": f"{skim['delay'].median():.0f}",
            "False alarms": against(f"{tills:.3%}", tills <= 0.001),
            "Alarms on the figures": f"{peers:.2%}",
        }


def timing():
    """A check of a year, with its fit, in CPU seconds."""
    for stores in (500, 2000):
        settings = deposits.SimulationSettings(stores=stores, days=2 * 365, tills=1)
        (ledger, listed), seconds = deposits.simulate(settings), {}
        for takings in (None, deposits.simulate_takings(settings)):
            start = time.process_time()
            panel = deposits.ingest(ledger, stores=listed, takings=takings).panel
            deposits.check(panel, since=panel.days[-365])
            seconds[takings is not None] = time.process_time() - start
        ratio = seconds[True] / seconds[False]
        yield {
            "Stores": stores,
            "Without tills": f"{seconds[False]:.1f}",
            "With tills": f"{seconds[True]:.1f}",
            "Ratio": f"{ratio:.2f}, {verdict(ratio <= 1.5)}",
        }


def main():
    parser = panel_arguments(__doc__)
    parser.add_argument("--days-back", type=int, default=0, help="to develop on earlier days")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--no-timing", action="store_true")
    arguments, table = parser.parse_args(), []
    for name in (each for each in arguments.panels if each != "chicago"):
        takings = takings_of(name, arguments.folder, arguments.days_back)
        table += report(
            name, pd.concat(parallel_map(one_seed, [(takings, seed) for seed in arguments.seeds], name))
        )
    print_table(table)
    if not arguments.no_timing:
        print_table(list(timing()))


if __name__ == "__main__":
    main()
