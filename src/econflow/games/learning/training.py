"""Run a learner to the end of its budget, so that an interrupted run can go on with the same result."""

import hashlib
import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from econflow.errors import InputError
from econflow.games.archives import read_archive, write_archive
from econflow.games.game import Game
from econflow.games.learning.arena import Arena
from econflow.games.learning.methods import Learner, Training
from econflow.games.opponents import Opponent
from econflow.games.players import Lineup, Mixture, Player
from econflow.progress import track

MAX_TRAINING_SIGHTS = 40_000_000  # the rounds of all games, times the pairs of actions
MAX_GAME_ROUNDS = 10_000
CHECKPOINT_SECONDS = 5


def train(
    opponents: Sequence[Opponent],
    game: Game,
    training: Training,
    checkpoints: Path | None = None,
    observe: Callable[[int, int, Learner], None] | None = None,
    apart: bool = False,
) -> Player:
    """One policy against all the opponents, or if `apart` one run of a Q-learner against each.

    `observe` replaces the progress bar, and is told the games used before and after each step.
    """
    players = [opponent.player for opponent in opponents]
    together = players[0] if len(players) == 1 else (Lineup if apart else Mixture)(players)
    arena = Arena(together, game, training.budget, len(players) if apart else 1)
    most = MAX_TRAINING_SIGHTS // game.sights
    if arena.rounds > MAX_GAME_ROUNDS or arena.rounds * arena.budget > most:
        raise InputError(
            f"Learning takes at most {MAX_GAME_ROUNDS:,} rounds a game, and in this game {most:,} in all, "
            f"not {arena.budget:,} games of {arena.rounds:,}. Lower the games, the rounds or the discount."
        )
    learner = training.new_learner(arena)
    names = [opponent.name for opponent in opponents]
    path = checkpoints and checkpoints / f"{fingerprint(names, game, training.model_dump())}.npz"
    if path and path.exists():
        _resume(learner, arena, path)
    saved = time.monotonic()
    # Threaded sums add in an order that depends on the number of threads.
    with threadpool_limits(1):
        numbers = range(arena.used, arena.budget)
        for game_number in numbers if observe else track(numbers, "Learning"):
            if game_number < arena.used:
                continue
            # Each step has its own stream, so a resumed run draws what an unbroken one would.
            learner.advance(np.random.default_rng([training.seed, 1, arena.used]))
            if observe:
                observe(game_number, arena.used, learner)
            if path and time.monotonic() - saved > CHECKPOINT_SECONDS:
                write_archive(path, {"kind": "checkpoint", "games": arena.used}, learner.state())
                saved = time.monotonic()
    return learner.policy()


def discard_checkpoint(checkpoints: Path, names: Sequence[str], game: Game, training: Training) -> None:
    (checkpoints / f"{fingerprint(names, game, training.model_dump())}.npz").unlink(missing_ok=True)


def fingerprint(names: Sequence[str], game: Game, settings: Any) -> str:
    """A hash of all that decides a run: the settings, the opponents' files and this library's code."""
    digest = hashlib.sha256(json.dumps([list(names), game.model_dump(), settings], sort_keys=True).encode())
    named = [Path(path) for name in names for path in (name, name.rpartition(":")[0])]
    for file in [*filter(Path.is_file, named), *sorted(Path(__file__).parents[1].rglob("*.py"))]:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:24]


def _resume(learner: Learner, arena: Arena, path: Path) -> None:
    try:
        header, state = read_archive(path)
    except InputError:
        raise InputError(f"The checkpoint {path} is damaged. Delete it to start afresh.") from None
    learner.restore(state)
    arena.used = header["games"]
    print(f"Resuming after {arena.used:,} of {arena.budget:,} games.", file=sys.stderr)
