"""Make the study's runs in parallel. Finished runs are kept, so a stopped study goes on where it was."""

import json
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from econflow.files import write_text
from econflow.games.game import Game
from econflow.games.learning.evaluation import evaluate
from econflow.games.learning.methods import Learner
from econflow.games.learning.study.design import Run
from econflow.games.learning.training import discard_checkpoint, fingerprint, train
from econflow.games.opponents import Opponent, load_opponent
from econflow.games.solving import solve
from econflow.parallel import parallel_map

_CURVE_POINTS, _CURVE_ERROR = 6, 0.02


def make_runs(runs: Sequence[Run], game: Game, max_error: float, checkpoints: Path) -> list[dict[str, Any]]:
    """For each run its opponent's optimum and self-play, and its `curve` of games and score."""
    games = {"exploration": game.but(error_d=0, error_c=0)}
    jobs = [(run, games.get(run.part, game)) for run in runs]
    opponents = list(dict.fromkeys((run.opponent, played) for run, played in jobs))
    yardsticks = dict(zip(opponents, parallel_map(_yardstick, opponents, "Solving"), strict=True))
    curves = parallel_map(partial(_curve, max_error, checkpoints), jobs, "Learning")
    return [
        {"part": run.part, "label": run.label, "opponent": run.opponent, "seed": run.training.seed}
        | yardsticks[run.opponent, played]
        | {"curve": curve}
        for (run, played), curve in zip(jobs, curves, strict=True)
    ]


@cache
def _opponent(name: str, game: Game) -> Opponent:
    return load_opponent(name, game)


def _yardstick(job: tuple[str, Game]) -> dict[str, Any]:
    solution = solve(_opponent(*job), job[1])
    return {"optimum": solution.best_answer, "exact": solution.exact, "self_play": solution.self_play}


def _curve(max_error: float, checkpoints: Path, job: tuple[Run, Game]) -> list[list[float]]:
    run, game = job
    opponent, training, names = _opponent(run.opponent, game), run.training, [run.opponent]
    path = checkpoints / f"{fingerprint(names, game, [run.part, training.model_dump(), max_error])}.json"
    scores = dict(json.loads(path.read_text())) if path.exists() else {}
    if training.budget not in scores:

        def note(games: int, score: float) -> None:
            scores[games] = score
            write_text(path, json.dumps(sorted(scores.items())))

        def observe(used_before: int, used: int, learner: Learner) -> None:
            point, before = (games * _CURVE_POINTS // training.budget for games in (used, used_before))
            if run.part == "pool" and before < point < _CURVE_POINTS:
                note(
                    used, evaluate(learner.policy(), opponent.player, game, training.seed, _CURVE_ERROR).mean
                )

        policy = train([opponent], game, training, checkpoints, observe)
        note(training.budget, evaluate(policy, opponent.player, game, training.seed, max_error).mean)
        discard_checkpoint(checkpoints, names, game, training)
    return [list(point) for point in sorted(scores.items())]
