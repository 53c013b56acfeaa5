"""A profile of the study, and the arms that it is made of."""

from typing import Any, NamedTuple, Self

from pydantic import Field, PositiveInt, model_validator

from econflow.errors import did_you_mean
from econflow.games.game import Game
from econflow.games.learning.methods import METHODS, Training
from econflow.games.learning.study.variants import VARIANTS
from econflow.games.opponents import expand_groups
from econflow.settings import Settings

SPECIAL_OPPONENT = "compare.exploration"
THESIS_GAMES = 200  # of an experiment on one improvement: 100 blocks of two


class Arm(NamedTuple):
    """One learner. Each seed makes a run against each of the opponents."""

    name: str
    opponents: list[str]
    game: Game
    training: Training
    least_seeds: int
    most_seeds: int
    is_long: bool  # as long as in the thesis


class Comparison(Settings):
    """Methods against opponents, as in the thesis's figures 10 and 12."""

    opponents: list[str]
    games: dict[str, int]  # by method
    seeds: PositiveInt
    fewer_seeds: dict[str, PositiveInt] = Field(default_factory=dict)  # by method
    switches: dict[str, dict[str, Any]] = Field(default_factory=dict)  # by method

    def arms(self, part: str, game: Game) -> list[Arm]:
        arms = []
        for method, games in self.games.items():
            training = Training(method=method, games=games, switches=self.switches.get(method, {}))
            seeds, is_long = (
                min(self.seeds, self.fewer_seeds.get(method, self.seeds)),
                games >= METHODS[method],
            )
            arms.append(
                Arm(f"{part}: {method}", expand_groups(self.opponents), game, training, seeds, seeds, is_long)
            )
        return arms


class Ablation(Settings):
    """The experiments on single improvements."""

    opponents: list[str]
    games: int = Field(ge=4)  # twice as many with blocks of four, and beside any of self-play
    seeds: PositiveInt  # at most
    fewer_seeds: dict[str, PositiveInt] = Field(default_factory=dict)  # by variant
    variants: list[str] = Field(default_factory=lambda: list(VARIANTS))
    baseline: dict[str, Any] = Field(default_factory=dict)  # changes to every variant

    @model_validator(mode="after")
    def _known_variants(self) -> Self:
        for name in {*self.variants, *self.fewer_seeds} - set(VARIANTS):
            raise ValueError(f"Unknown variant '{name}'. {did_you_mean(name, VARIANTS)}")
        return self

    def arms(self, game: Game) -> list[Arm]:
        return [self._arm(name, game) for name in self.variants]

    def _arm(self, name: str, game: Game) -> Arm:
        variant, opponents = VARIANTS[name], expand_groups(self.opponents)
        if variant.special:
            opponents, game = [SPECIAL_OPPONENT] * len(opponents), game.but(error_d=0, error_c=0)
        switches = variant.switches | self.baseline
        settings = Training(method="xgboost", switches=switches).q_settings()
        games = self.games * settings.block_games // 2
        training = Training(method="xgboost", games=games + settings.recorded_games(games), switches=switches)
        seeds = min(self.seeds, self.fewer_seeds.get(name, self.seeds))
        return Arm(name, opponents, game, training, 1, seeds, self.games >= THESIS_GAMES)


class Profile(Settings):
    classics: Comparison
    pool: Comparison
    switches: Ablation

    def methods(self, game: Game) -> list[Arm]:
        return self.pool.arms("pool", game) + self.classics.arms("classics", game)

    def arms(self, game: Game) -> list[Arm]:
        return self.methods(game) + self.switches.arms(game)
