"""Learn a policy, and measure it against what is known of the opponents."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from econflow.games.game import Game
from econflow.games.learning.evaluation import evaluate
from econflow.games.learning.methods import Training
from econflow.games.learning.training import train
from econflow.games.matches import match
from econflow.games.opponents import Opponent
from econflow.games.planning import best_plan
from econflow.games.players import Player, affordable
from econflow.games.solving import excess
from econflow.games.table import Table
from econflow.progress import track

_SELF_PLAY_GAMES = 50_000


@dataclass(frozen=True)
class Learned:
    policy: Player
    training: Training
    opponents: list[dict[str, Any]]  # the result against each

    def summary(self) -> dict[str, Any]:
        """Means over the opponents. Against a pool, the optimum is that of a player told whom it faces."""
        rows = self.opponents

        def mean(name: str) -> float | None:
            return None if any(row[name] is None for row in rows) else fmean(row[name] for row in rows)

        return {
            "score": mean("score"),
            "standard_error": float(np.linalg.norm([row["standard_error"] for row in rows])) / len(rows),
            "games": self.training.budget,
            **{name: mean(name) for name in ("self_play", "exploitability", "optimum", "gap")},
            "method": self.training.method,
            "seed": self.training.seed,
            "opponents": rows,
        }


def learn(
    opponents: Sequence[Opponent], game: Game, training: Training, checkpoints: Path | None = None
) -> Learned:
    policy = train(opponents, game, training, checkpoints)
    rows = [
        _result(policy, opponent, game, seed=training.seed * len(opponents) + number)
        for number, opponent in enumerate(track(opponents, "Evaluating"))
    ]
    return Learned(policy, training, rows)


def _result(policy: Player, opponent: Opponent, game: Game, seed: int) -> dict[str, Any]:
    player = opponent.player
    score, error = evaluate(policy, player, game, seed)
    self_play = None
    if partner := opponent.as_partner(game):
        scores = match(partner.player, player, game, affordable(_SELF_PLAY_GAMES, player), seed).scores
        self_play = fmean(scores) if game.is_symmetric else scores[0]
    optimum = best_plan(player, game).score if isinstance(player, Table) else None
    return {
        "opponent": opponent.name,
        "score": score,
        "standard_error": error,
        "self_play": self_play,
        "exploitability": None if self_play is None else excess(score, self_play),
        "optimum": optimum,
        "gap": None if optimum is None else excess(optimum, score),
    }
