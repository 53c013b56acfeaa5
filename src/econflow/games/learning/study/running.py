"""Make the study's runs in parallel. Finished ones are kept, so a stopped study goes on where it was."""

import json
import time
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from econflow.files import write_text
from econflow.games.game import Game
from econflow.games.learning.evaluation import Regret
from econflow.games.learning.methods import DEFAULT_METHOD, Learner, Training
from econflow.games.learning.study.design import Arm
from econflow.games.learning.study.findings import GAPS, LOOKS, seeds_wanted
from econflow.games.learning.training import fingerprint, train
from econflow.games.opponents import Opponent, load_opponent
from econflow.games.players import Lineup
from econflow.games.simulation import Moves, record
from econflow.games.solving import solve
from econflow.games.table import Table
from econflow.parallel import parallel_map

# The CPU seconds that a run has taken by the end of each tenth of its games.
SECONDS = [f"seconds_{tenth}" for tenth in range(1, 11)]
# A policy changes with every block, so each tenth is measured at three stops. These games teach nothing.
_STOPS, _GAMES_A_STOP = 30, 32
_DECIMALS = 3  # well below a run's noise


class Results(NamedTuple):
    runs: pd.DataFrame  # arm, seed, opponent and GAPS
    times: pd.DataFrame  # arm, seed and SECONDS, as the mean over that seed's runs
    opponents: pd.DataFrame  # opponent, optimum, exact and self_play


def make_runs(arms: Sequence[Arm], checkpoints: Path) -> Results:
    """Start with two seeds, and add more to the arms of each finding that is still undecided."""
    games = {name: arm.game for arm in arms for name in arm.opponents}
    solved = parallel_map(partial(_kept, _yardstick, checkpoints), list(games.items()), "Solving")
    optima = {row["opponent"]: row["optimum"] for row in solved}
    wanted = {arm.name: min(max(arm.least_seeds, LOOKS[0]), arm.most_seeds) for arm in arms}
    done: dict[tuple[str, int], dict[str, Any]] = {}
    runs = pd.DataFrame()
    while waiting := [
        (arm, seed) for arm in arms for seed in range(wanted.get(arm.name, 0)) if (arm.name, seed) not in done
    ]:
        jobs = [
            (
                arm.opponents,
                arm.game,
                arm.training.model_copy(update={"seed": seed}),
                [optima[name] for name in arm.opponents],
            )
            for arm, seed in waiting
        ]
        results = parallel_map(partial(_kept, _one_seed, checkpoints), jobs, "Learning")
        done |= {(arm.name, seed): result for (arm, seed), result in zip(waiting, results, strict=True)}
        rows = [
            (arm.name, seed, opponent, *gaps)
            for arm in arms
            for seed in range(arm.most_seeds)
            if (arm.name, seed) in done
            for opponent, gaps in zip(arm.opponents, done[arm.name, seed]["gaps"], strict=True)
        ]
        runs = pd.DataFrame(rows, columns=["arm", "seed", "opponent", *GAPS]).round(_DECIMALS)
        wanted = seeds_wanted(runs, arms)
    times = pd.DataFrame(
        [(*key, *done[key]["seconds"]) for key in sorted(done)], columns=["arm", "seed", *SECONDS]
    )
    return Results(runs, times.round(2), pd.DataFrame(solved).round(6))


def _kept(work: Any, checkpoints: Path, job: tuple[Any, ...]) -> dict[str, Any]:
    names, game, *rest = job
    path = checkpoints / f"{fingerprint(np.atleast_1d(names).tolist(), game, repr(rest))}.json"
    if not path.exists():
        write_text(path, json.dumps(work(*job)))
    return json.loads(path.read_bytes())


@cache
def _opponent(name: str, game: Game) -> Opponent:
    return load_opponent(name, game)


def _yardstick(name: str, game: Game) -> dict[str, Any]:
    solution = solve(_opponent(name, game), game)
    return {
        "opponent": name,
        "optimum": solution.best_answer,
        "exact": solution.exact,
        "self_play": solution.self_play,
    }


def _one_seed(names: list[str], game: Game, training: Training, optima: list[float]) -> dict[str, Any]:
    """Q-learners make their runs in one batch, and the default method one after the other."""
    pairs = [(_opponent(name, game), optimum) for name, optimum in zip(names, optima, strict=True)]
    batches = [[pair] for pair in pairs] if training.method == DEFAULT_METHOD else [pairs]
    gaps, seconds = zip(*(_curves(batch, game, training) for batch in batches), strict=True)
    return {"gaps": np.vstack(gaps).tolist(), "seconds": (np.sum(seconds, axis=0) / len(names)).tolist()}


def _curves(
    batch: list[tuple[Opponent, float]], game: Game, training: Training
) -> tuple[np.ndarray, np.ndarray]:
    """gaps[run, tenth] and seconds[tenth], with NaN for a tenth in which no block ended."""
    opponents = [opponent for opponent, _ in batch]
    players = [opponent.player for opponent in opponents]
    regrets = [Regret(player, game) if isinstance(player, Table) else None for player in players]
    recorded, rng = training.recorded_games, np.random.default_rng([training.seed, 2])
    measured: list[tuple[int, list[float]]] = []
    seconds, spent, resumed = np.full(len(GAPS), np.nan), 0.0, time.process_time()

    def gap(run: int, moves: Moves) -> float:
        own = Moves(*(np.split(part, len(batch))[run] for part in moves))
        regret = regrets[run]
        return float((regret.of(own) if regret else batch[run][1] - own.rewards(game) @ game.weights).mean())

    def observe(used_before: int, used: int, learner: Learner) -> None:
        nonlocal spent, resumed
        before, now = (
            (games - recorded) * _STOPS // (training.budget - recorded) for games in (used_before, used)
        )
        if max(before, 0) < now:
            spent, tenth = spent + time.process_time() - resumed, (now - 1) * len(GAPS) // _STOPS
            moves = record(learner.policy(), Lineup(players), game, _GAMES_A_STOP * len(batch), rng)
            measured.append((tenth, [gap(run, moves) for run in range(len(batch))]))
            seconds[tenth], resumed = spent, time.process_time()

    train(opponents, game, training, observe=observe, apart=True)
    tenths, gaps = zip(*measured, strict=True)
    return pd.DataFrame(gaps).groupby(np.array(tenths)).mean().reindex(range(len(GAPS))).to_numpy().T, seconds
