"""The section `games` of params.yaml."""

from pydantic import Field

from econflow.games.game import Game
from econflow.games.opponents import DEFAULT_STATES
from econflow.games.tournament import TournamentSettings
from econflow.settings import Settings


class Solving(Settings):
    opponents: list[str] = Field(min_length=1)
    max_states: int = DEFAULT_STATES
    seed: int = Field(0, ge=0)


class Playing(TournamentSettings):
    entries: list[str]


class GamesParams(Settings):
    game: Game = Field(default_factory=Game)
    solve: Solving
    tournament: Playing
