"""The tables behind the study's figures. A share that is out of reach is left empty."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from econflow.errors import InputError
from econflow.markov.cold_start import MAX_SQUARED, cold_start
from econflow.markov.counts import Counts
from econflow.markov.histories import exact_order, shift_estimate
from econflow.markov.learners import OUTCOMES, Array, Learners
from econflow.markov.limit import infinite_order
from econflow.markov.processes import Process
from econflow.markov.simulation import Simulation, simulate
from econflow.markov.solving import Solution, named
from econflow.markov.study import Study
from econflow.parallel import parallel_map
from econflow.progress import track, working

SHIFT_MEMORIES = np.linspace(0, 1, 21).round(2)
LIMIT_MEMORIES = np.r_[0:80:5, 80:100] / 100
SWEEP_TOLERANCE = 1e-5
FAR_AHEAD = 10**9  # rounds
PLAYS = 1000
EMPTY = np.full(len(OUTCOMES), np.nan)


def switching(study: Study, solution: Solution) -> pd.DataFrame:
    """The chances of each outcome in a given round from a cold start, beside the stationary law."""
    assert solution.cold_start
    last = FAR_AHEAD if solution.states <= MAX_SQUARED / 2 else study.rounds
    rounds = np.unique(np.geomspace(1, last, 37).round().astype(int)).tolist()
    stationary = _prefixed("stationary", solution.shares)
    return pd.DataFrame({"round": n, **named(solution.cold_start(n).last), **stationary} for n in rounds)


def long_window(study: Study) -> pd.DataFrame:
    """Memory 1 over the long window: the counts chain, and the true sliding window by simulation."""
    learners = study.players(memory=1)
    with working("Solving the long window"):
        counts = Counts(learners, study.window)
        stationary = _or_empty(lambda: counts.long_run().shares)
        start = counts.cold_start(study.rounds)
    played = simulate(learners, Simulation(rounds=study.rounds, plays=PLAYS, order=study.window))
    rows = {
        "stationary": stationary,
        "cold_start_last": start.last,
        "cold_start_mean": start.mean,
        "simulated_mean": played.mean,
        "simulated_standard_error": played.standard_error,
    }
    return pd.DataFrame({"law": name, **named(shares)} for name, shares in rows.items())


def estimates(study: Study) -> pd.DataFrame:
    """Over memory: the m-shift estimates and the limit. At memory 1: the exact chains too."""
    rows: list[dict[str, Any]] = []
    jobs = [("shift", memory, size) for memory in SHIFT_MEMORIES for size in study.orders]
    jobs += [("order", 1, size) for size in study.orders]
    for method, memory, size in track(jobs, "Solving the paper's chains"):
        estimate = shift_estimate if method == "shift" else exact_order
        shares = _or_empty(partial(_shares, estimate, study.players(memory=memory), size))
        rows.append({"method": method, "size": size, "memory": memory, **named(shares)})
    for memory in track(LIMIT_MEMORIES, "Solving the limit"):
        shares, _ = _limit(study.players(memory=memory), rounds=1)
        rows.append({"method": "infinite", "memory": memory, **named(shares)})
    return pd.DataFrame(rows).astype({"size": "Int64"})


def memory_map(study: Study) -> pd.DataFrame:
    memories, sensitivities = study.map.axes()
    cells = list(itertools.product(sensitivities, memories))
    players = [study.players(memory=memory, sensitivity=sensitivity) for sensitivity, memory in cells]
    results = parallel_map(partial(_limit, rounds=study.rounds), players, "Mapping")
    return pd.DataFrame(
        {"memory": memory, "sensitivity": sensitivity, **named(shares), **_prefixed("cold_start", start)}
        for (sensitivity, memory), (shares, start) in zip(cells, results, strict=True)
    )


def _shares(estimate: Callable[..., Any], learners: Learners, size: int) -> Array:
    return estimate(Process.from_learners(learners), size).shares


def _limit(learners: Learners, rounds: int) -> tuple[Array, Array]:
    try:
        limit = infinite_order(learners, SWEEP_TOLERANCE, sweep=True)
    except InputError:
        return EMPTY, EMPTY
    play = partial(cold_start, limit.chain, [], limit.start, rounds, limit.long_run)
    return limit.long_run.shares, _or_empty(lambda: play().mean)


def _or_empty(shares: Callable[[], Array]) -> Array:
    try:
        return shares()
    except InputError:
        return EMPTY


def _prefixed(prefix: str, shares: Array) -> dict[str, float]:
    return {f"{prefix}_{name}": share for name, share in named(shares).items()}
