"""The nowcast of small, young chains, beside a rule that fits in a spreadsheet.

Ten random stores have 84 days to learn from and the next 28 to score, in eight windows spread over the panel.
The rule takes the mean of the store's last four such weekdays, times the other stores' total today over the
sum of their own such means.
"""

import numpy as np

from benchmarks.panels import TEST_DAYS, panel_arguments, print_table, read_panel, verdict
from econflow import deposits

STORES, LEARNT, SCORED, WINDOWS, WEEKS = 10, 84, 28, 8, 4
COVERAGE, TARGET = (0.93, 0.97), 0.97


def rule(amount):
    usual = np.mean(
        [amount[LEARNT - 7 * week : len(amount) - 7 * week] for week in range(1, WEEKS + 1)], axis=0
    )
    today, theirs = (each.sum(axis=1, keepdims=True) - each for each in (amount[LEARNT:], usual))
    return usual * np.divide(today, theirs, out=np.ones(usual.shape), where=theirs > 0)


def windows(panel, seed, count=WINDOWS):
    """Of stores that trade in the days to learn from."""
    random = np.random.default_rng(seed)
    for first in np.linspace(0, len(panel.days) - LEARNT - SCORED, count).astype(int):
        window = panel.between(first, first + LEARNT + SCORED)
        trading = np.flatnonzero((window.amount[:LEARNT] > 0).mean(axis=0) > 1 / 2)
        yield window.of_stores(np.sort(random.choice(trading, STORES, replace=False)))


def score(window):
    """Our error, the rule's, and our coverage."""
    prediction = deposits.make_model("pooled").fit(window.between(0, LEARNT)).predict(window)
    actual = window.amount[LEARNT:]
    ours, theirs = (
        np.sqrt(((actual - each) ** 2).mean(axis=0)).mean()
        for each in (prediction.expected, rule(window.amount))
    )
    return ours, theirs, ((prediction.lower <= actual) & (actual <= prediction.upper))[actual != 0].mean()


def main():
    parser = panel_arguments(__doc__)
    parser.add_argument("--develop", action="store_true", help="other stores, and days before the test")
    arguments, table = parser.parse_args(), []
    for name in arguments.panels:
        panel = read_panel(name, arguments.folder)
        chains = (
            windows(panel.between(0, -TEST_DAYS), 1, 3 * WINDOWS)
            if arguments.develop
            else windows(panel, 101)
        )
        ours, theirs, covered = np.transpose([*map(score, chains)])
        ratio, mean = (ours / theirs).mean(), covered.mean()
        table.append(
            {
                "Panel": name,
                "Error over the rule's": f"{ratio:.3f}, {verdict(ratio <= TARGET)}",
                "Mean coverage": f"{mean:.1%}, {verdict(COVERAGE[0] <= mean <= COVERAGE[1])}",
                "In the worst window": f"{covered.min():.1%}",
            }
        )
    print_table(table)


if __name__ == "__main__":
    main()
