"""A round robin, with each entry's exploitability: the two stages of the Ulm tournament."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from econflow.errors import InputError
from econflow.games.evolution import replicator
from econflow.games.game import Game
from econflow.games.matches import match
from econflow.games.opponents import DEFAULT_STATES, MAX_STATES, Opponent, expand_groups, load_opponent
from econflow.games.players import affordable
from econflow.games.solving import solve
from econflow.parallel import parallel_map
from econflow.progress import track
from econflow.settings import Settings

MAX_ENTRIES = 500
_TIE = 1e-9


class TournamentSettings(Settings):
    games: int = Field(20_000, ge=2, le=10_000_000)  # for each match that cannot be computed exactly
    noise_levels: tuple[Annotated[float, Field(ge=0, le=1)], ...] = (0, 0.05, 0.1, 0.15, 0.2, 0.3)
    generations: int = Field(1000, ge=1, le=100_000)
    max_states: int = Field(DEFAULT_STATES, ge=1, le=MAX_STATES)
    seed: int = Field(0, ge=0)


@dataclass(frozen=True)
class RoundRobin:
    """Arrays [entry, its opponent]. Each entry also meets itself."""

    scores: np.ndarray
    errors: np.ndarray
    cooperation: np.ndarray
    exact: np.ndarray

    @property
    def means(self) -> np.ndarray:
        return self.scores.mean(axis=1)


@dataclass(frozen=True)
class Tournament:
    """Entries stand in the order of their rank."""

    names: list[str]
    game: Game
    matches: RoundRobin
    solutions: list[dict[str, Any]]
    sweep: dict[float, np.ndarray]  # mean scores, by the chance that C is seen as D
    shares: np.ndarray  # [generation, entry]

    def ranking(self) -> list[dict[str, Any]]:
        means, errors = self.matches.means, self.matches.errors
        return [
            {
                "rank": 1 + int((means > means[entry] + _TIE).sum()),
                "strategy": name,
                "score": float(means[entry]),
                "standard_error": float(np.linalg.norm(errors[entry]) / len(means)),
                "cooperation": float(self.matches.cooperation[entry].mean()),
                "self_play": solution["self_play"],
                "best_answer": solution["best_answer"],
                "exploitability": solution["exploitability"],
                "exact": solution["exact"],
                "final_share": float(self.shares[-1, entry]),
            }
            for entry, (name, solution) in enumerate(zip(self.names, self.solutions, strict=True))
        ]


def run_tournament(entries: Sequence[str], game: Game, settings: TournamentSettings) -> Tournament:
    names = expand_groups(entries)
    if not 2 <= len(names) <= MAX_ENTRIES:
        raise InputError(f"A tournament needs from 2 to {MAX_ENTRIES} different entries, not {len(names)}.")
    opponents = [load_opponent(name, game, settings.max_states) for name in names]
    matches = round_robin(opponents, game, settings, partial(track, description="Playing"))
    order = np.argsort(-matches.means.round(9), kind="stable")
    matches = RoundRobin(*(part[np.ix_(order, order)] for part in vars(matches).values()))
    names = [names[entry] for entry in order]
    solutions = [solve(opponents[entry], game, settings.seed).summary() for entry in track(order, "Solving")]
    levels = sorted(set(settings.noise_levels) - {game.error_d})
    means = parallel_map(partial(_means_at, names, game, settings), levels, "Sweeping over noise")
    sweep = dict(sorted({**dict(zip(levels, means, strict=True)), game.error_d: matches.means}.items()))
    return Tournament(
        names, game, matches, solutions, sweep, replicator(matches.scores, settings.generations)
    )


def round_robin(
    opponents: Sequence[Opponent],
    game: Game,
    settings: TournamentSettings,
    progress: Callable[[Any], Any] = iter,
) -> RoundRobin:
    scores, errors, cooperation = np.zeros((3, len(opponents), len(opponents)))
    exact = np.zeros(scores.shape, bool)
    pairs = list(combinations_with_replacement(range(len(opponents)), 2))
    for number, pair in enumerate(progress(pairs)):
        first, second = (opponents[entry].player for entry in pair)
        games = max(affordable(settings.games, first, second), min(settings.games, 30))
        outcome = match(first, second, game, games, settings.seed * len(pairs) + number)
        both_ways = pair, pair[::-1]
        scores[both_ways], errors[both_ways] = outcome.scores, outcome.errors
        cooperation[both_ways], exact[both_ways] = outcome.cooperation, outcome.exact
    return RoundRobin(scores, errors, cooperation, exact)


def _means_at(names: list[str], game: Game, settings: TournamentSettings, error_d: float) -> np.ndarray:
    # Loaded anew, since a strategy may depend on the noise.
    noisy = game.but(error_d=error_d)
    return round_robin(
        [load_opponent(name, noisy, settings.max_states) for name in names], noisy, settings
    ).means
