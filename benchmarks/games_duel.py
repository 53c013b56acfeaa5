"""Two Q-learners that set prices, beside a plain numba loop. Times are CPU seconds on one core.

python -m benchmarks.games_duel
"""

# ruff: noqa: NPY002 (numba's quickest generator is the global one)

import math
import time

import numpy as np
from numba import njit

from benchmarks.panels import print_table, verdict
from econflow.games import DuelSettings, Game, run_duel
from econflow.games.duel.learners import learn_together

GAME, SETTINGS = Game(stage="bertrand", rounds=None), DuelSettings(runs=1000, seed=1)
TIMED_RUNS, FASTER = 30, 2
# From 400 runs of an independent implementation.
REFERENCE_RUNS = 400
REFERENCE = {
    "profit_gain": 0.852,
    "constant": 0.645,
    "rounds": 1.88e6,
    "survives_one_deviation": 0.505,
    "survives_best_answer": 0,
    "exploitability_share": 0.21,
}


@njit
def plain_run(profits, rate, decay, discount, stable, seed):
    """The description, line by line. Returns the rounds that it took."""
    np.random.seed(seed)
    prices = len(profits)
    values = np.empty((2, prices * prices, prices))
    for price in range(prices):
        values[:, :, price] = profits[price].mean() / (1 - discount)
    state, rounds, unchanged, chosen = np.random.randint(prices * prices), 0, 0, np.zeros(2, np.int64)
    greedy = np.zeros(2, np.int64)
    while unchanged < stable:
        exploring = math.exp(-decay * rounds)
        for firm in range(2):
            greedy[firm] = values[firm, state].argmax()
            chosen[firm] = np.random.randint(prices) if np.random.random() < exploring else greedy[firm]
        following = chosen[0] * prices + chosen[1]
        rounds, unchanged = rounds + 1, unchanged + 1
        for firm in range(2):
            target = profits[chosen[firm], chosen[1 - firm]] + discount * values[firm, following].max()
            values[firm, state, chosen[firm]] += rate * (target - values[firm, state, chosen[firm]])
            if values[firm, state].argmax() != greedy[firm]:
                unchanged = 0
        state = following
    return rounds


def speed():
    constants = SETTINGS.learning_rate, SETTINGS.decay, GAME.discount, SETTINGS.stable_rounds
    loops = (
        lambda number: learn_together(GAME, SETTINGS, number).rounds,
        lambda number: plain_run(GAME.payoffs, *constants, number),
    )
    totals = np.zeros((2, 2))
    for number in range(TIMED_RUNS + 1):
        for total, loop in zip(totals, loops, strict=True):
            start = time.process_time()
            total += np.array([loop(number), time.process_time() - start]) * (
                number > 0
            )  # the first compiles
    ours, plain = totals[:, 0] / totals[:, 1] / 1e6
    row = {
        "Million rounds a second": f"{ours:.1f}",
        "A plain loop": f"{plain:.1f}",
        "Ratio": f"{ours / plain:.1f}",
    }
    print_table([row | {"Target": FASTER, "Met": verdict(ours >= FASTER * plain)}])


def figures():
    duel = run_duel(GAME, SETTINGS)
    summary, rows = duel.summary(), []
    for name, reference in REFERENCE.items():
        each, share = [row.get(name) for row in duel.rows()], summary[name]
        spread = math.sqrt(share * (1 - share)) if None in each else np.std(each)
        error = spread * math.sqrt(1 / SETTINGS.runs + 1 / REFERENCE_RUNS)
        row = {
            "Figure": name,
            "Ours": f"{share:.4g}",
            "Reference": reference,
            "Standard error": f"{error:.2g}",
        }
        rows.append(row | {"Within three errors": verdict(abs(share - reference) <= 3 * error)})
    print_table(rows)
    print(f"The profit gain's standard deviation over the runs is {summary['profit_gain_deviation']:.3f}.")


if __name__ == "__main__":
    speed()
    figures()
