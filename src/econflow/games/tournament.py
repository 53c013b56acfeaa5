"""A round robin, with each entry's exploitability: the two stages of the Ulm tournament.

With unequal players, a strategy enters once for each seat that it can take, and meets those in the other.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from econflow.errors import InputError
from econflow.games.evolution import replicator
from econflow.games.game import Game
from econflow.games.matches import match
from econflow.games.opponents import DEFAULT_STATES, MAX_STATES, Opponent, expand_groups, load_opponent
from econflow.games.players import affordable
from econflow.games.solving import solve
from econflow.games.strategy import WrongSeatError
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


class Entry(NamedTuple):
    strategy: str
    seat: int | None  # None if the players are equal

    @property
    def name(self) -> str:
        return f"{self.strategy} as player {self.seat}" if self.seat else self.strategy

    def facing(self, game: Game) -> Game:
        """The game of whoever plays against it."""
        return game.swapped() if self.seat == game.seat else game

    def load(self, game: Game, settings: "TournamentSettings") -> Opponent:
        return load_opponent(self.strategy, self.facing(game), settings.max_states)


@dataclass(frozen=True)
class RoundRobin:
    """Arrays [entry, its opponent], with NaN for two in one seat. Among equals, each meets itself too."""

    scores: np.ndarray
    errors: np.ndarray
    cooperation: np.ndarray
    exact: np.ndarray

    @property
    def means(self) -> np.ndarray:
        return np.nanmean(self.scores, axis=1)


@dataclass(frozen=True)
class Tournament:
    """Entries stand in the order of their seat and rank."""

    entries: list[Entry]
    game: Game
    matches: RoundRobin
    solutions: list[dict[str, Any]]
    sweep: dict[float, np.ndarray]  # mean scores, by the level of noise
    shares: np.ndarray  # [generation, entry]

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    @property
    def noise(self) -> str:
        return _swept(self.game)

    def ranking(self) -> list[dict[str, Any]]:
        means, seats = self.matches.means, _seats(self.entries)
        met = ~np.isnan(self.matches.scores)
        return [
            {
                "rank": 1 + int((means[seats == seats[entry]] > means[entry] + _TIE).sum()),
                "strategy": name,
                "score": float(means[entry]),
                "standard_error": float(np.linalg.norm(self.matches.errors[entry]) / met[entry].sum()),
                "cooperation": float(np.nanmean(self.matches.cooperation[entry])),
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
    field = {entry: opponent for name in names for entry, opponent in _seated(name, game, settings).items()}
    if len(taken := {entry.seat for entry in field}) == 1 and not game.is_symmetric:
        raise InputError(
            f"All entries play as player {taken.pop()}. Add one with the other player's actions."
        )
    matches = round_robin(field, game, settings, partial(track, description="Playing"))
    order = np.lexsort([-matches.means.round(9), _seats(list(field))])
    matches = RoundRobin(*(part[np.ix_(order, order)] for part in vars(matches).values()))
    ranked = [list(field)[place] for place in order]
    solutions = [
        solve(field[entry], entry.facing(game), settings.seed).summary() for entry in track(ranked, "Solving")
    ]
    own_level = getattr(game, _swept(game))
    levels = sorted(set(settings.noise_levels) - {own_level})
    means = parallel_map(partial(_means_at, ranked, game, settings), levels, "Sweeping over noise")
    sweep = dict(sorted({**dict(zip(levels, means, strict=True)), own_level: matches.means}.items()))
    shares = replicator(matches.scores, settings.generations, _seats(ranked))
    return Tournament(ranked, game, matches, solutions, sweep, shares)


def round_robin(
    field: dict[Entry, Opponent],
    game: Game,
    settings: TournamentSettings,
    progress: Callable[[Any], Any] = iter,
) -> RoundRobin:
    entries, shape = list(field), (len(field), len(field))
    scores, cooperation = np.full((2, *shape), np.nan)
    errors, exact = np.zeros(shape), np.ones(shape, bool)
    pairs = [
        (first, second)
        for first, second in combinations_with_replacement(range(len(entries)), 2)
        if game.is_symmetric or entries[first].seat != entries[second].seat
    ]
    facing = {entry.seat: entry.facing(game) for entry in entries}
    for number, pair in enumerate(progress(pairs)):
        first, second = (field[entries[place]].player for place in pair)
        games = max(affordable(settings.games, first, second), min(settings.games, 30))
        outcome = match(
            first, second, facing[entries[pair[1]].seat], games, settings.seed * len(pairs) + number
        )
        both_ways = pair, pair[::-1]
        scores[both_ways], errors[both_ways] = outcome.scores, outcome.errors
        cooperation[both_ways], exact[both_ways] = outcome.cooperation, outcome.exact
    return RoundRobin(scores, errors, cooperation, exact)


def _seated(name: str, game: Game, settings: TournamentSettings) -> dict[Entry, Opponent]:
    seated, refusals = {}, []
    for entry in [Entry(name, seat) for seat in ([None] if game.is_symmetric else [1, 2])]:
        try:
            seated[entry] = entry.load(game, settings)
        except WrongSeatError as error:
            refusals.append(str(error))
    if not seated:
        raise InputError(" As the second player: ".join(refusals))
    return seated


def _seats(entries: list[Entry]) -> np.ndarray:
    return np.array([entry.seat or 0 for entry in entries])


def _swept(game: Game) -> str:
    return "error_d" if game.takes_errors else "tremble"


def _means_at(entries: list[Entry], game: Game, settings: TournamentSettings, level: float) -> np.ndarray:
    # Loaded anew, since a strategy may depend on the noise.
    noisy = game.but(**{_swept(game): level})
    return round_robin({entry: entry.load(noisy, settings) for entry in entries}, noisy, settings).means
