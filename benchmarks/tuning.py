"""Hyperpar-Tree beside random search and Optuna's TPE: the best value after 300 trials, over ten seeds."""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import optuna
from scipy.stats import mannwhitneyu

from benchmarks.panels import GAP_DAYS, TEST_DAYS, print_table, read_panel, verdict
from econflow.deposits import HyperparTreeSampler, make_model
from econflow.deposits.tuning.objective import Objective, ObjectiveSettings
from econflow.deposits.tuning.search import distributions

TRIALS, SEEDS = 300, range(10)
SAMPLERS = {
    "Hyperpar-Tree": HyperparTreeSampler,
    "random": optuna.samplers.RandomSampler,
    "TPE": optuna.samplers.TPESampler,
}


def point(trial, dimensions, low, high):
    return np.array([trial.suggest_float(f"x{axis}", low, high) for axis in range(dimensions)])


# Each function has its minimum at 0.
def branin(trial):
    x, y = trial.suggest_float("x", -5, 10), trial.suggest_float("y", 0, 15)
    valley = y - 5.1 * x**2 / (4 * np.pi**2) + 5 * x / np.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * (np.cos(x) + 1)


def rosenbrock(trial):
    x = point(trial, 4, -2.048, 2.048)
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def ackley(trial):
    x = point(trial, 6, -15, 30)
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2))) - np.exp(np.mean(np.cos(2 * np.pi * x)))


def rastrigin(trial):
    x = point(trial, 4, -5.12, 5.12)
    return np.sum(10 + x**2 - 10 * np.cos(2 * np.pi * x))


def styblinski_tang(trial):
    x = point(trial, 8, -5, 5)
    return np.sum((x**4 - 16 * x**2 + 5 * x) / 2 + 39.16617)


def tree_task(folder):
    """The four settings of `tree`, on three NN5 stores and three windows of the training days."""
    panel = read_panel("nn5", folder).between(0, -TEST_DAYS - GAP_DAYS)
    return partial(
        tree_score,
        Objective.on(panel, ObjectiveSettings(sample=3, windows=3), 0),
        distributions(make_model("tree")),
    )


def tree_score(objective, space, trial):
    values = {}
    for name, each in space.items():
        whole = isinstance(each, optuna.distributions.IntDistribution)
        values[name] = (trial.suggest_int if whole else trial.suggest_float)(
            name, each.low, each.high, log=each.log
        )
    return objective(make_model("tree", **values))


def best_value(task, sampler):
    study = optuna.create_study(sampler=sampler)
    study.optimize(task, TRIALS)
    return study.best_value


def compare(name, task):
    best, seconds = {}, {}
    for label, sampler in SAMPLERS.items():
        start = time.process_time()
        best[label] = [best_value(task, sampler(seed=seed)) for seed in SEEDS]
        seconds[label] = (time.process_time() - start) / len(SEEDS)
    ours, medians = best["Hyperpar-Tree"], {label: np.median(values) for label, values in best.items()}
    p = {label: mannwhitneyu(ours, best[label]).pvalue for label in ("random", "TPE")}
    ratio = {label: medians["Hyperpar-Tree"] / medians[label] for label in p}
    against = {label: f"{ratio[label]:.3f} (p {p[label]:.2g})" for label in p}
    return {
        "Median best value": name,
        **{label: f"{median:.4g}" for label, median in medians.items()},
        "Over random; target below 1": f"{against['random']}, {verdict(ratio['random'] < 1)}",
        "Over TPE": against["TPE"],
        "CPU seconds a study": ", ".join(f"{each:.2f}" for each in seconds.values()),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds nn5.parquet")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    tasks = {
        "Branin, 2 parameters": branin,
        "Rosenbrock, 4": rosenbrock,
        "Rastrigin, 4": rastrigin,
        "Ackley, 6": ackley,
        "Styblinski-Tang, 8": styblinski_tang,
        "`tree` on NN5, 4": tree_task(parser.parse_args().folder),
    }
    print_table([compare(name, task) for name, task in tasks.items()])


if __name__ == "__main__":
    main()
