"""The section `games` of params.yaml."""

from pydantic import Field

from econflow import Settings
from econflow.games import DEFAULT_STATES, DuelSettings, Game, TournamentSettings


class Solving(Settings):
    opponents: list[str] = Field(min_length=1)
    max_states: int = DEFAULT_STATES
    seed: int = Field(0, ge=0)


class Playing(TournamentSettings):
    entries: list[str]


class Map(Settings):
    learning_rates: list[float] = Field([0.05, 0.15, 0.25], min_length=1)
    decays: list[float] = Field([2e-6, 4e-6, 2e-5], min_length=1)
    runs: int = 20  # for each pair of them


class Duelling(Settings):
    game: Game = Field(default_factory=lambda: Game(stage="bertrand"))
    learners: DuelSettings = Field(default_factory=DuelSettings)
    map: Map = Field(default_factory=Map)


class GamesParams(Settings):
    game: Game = Field(default_factory=Game)
    solve: Solving
    tournament: Playing
    duel: Duelling = Field(default_factory=Duelling)
