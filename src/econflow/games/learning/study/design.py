"""Which runs the study makes, and which of the thesis's findings each comparison tests."""

from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from econflow.errors import did_you_mean
from econflow.games.learning.methods import METHODS, Training
from econflow.games.opponents import expand_groups
from econflow.settings import Settings

EXPLORATION_OPPONENT = "compare.exploration"
_ONE_KIND = {"epsilon": 0, "noisy": 0}

# Each changes the baseline, which has all improvements on.
VARIANTS: dict[str, dict[str, Any]] = {
    "all on": {},
    "no Q-switching": {"q_switching": False},
    "epsilon only": {"noisy": 0},
    "noisy actions only": {"epsilon": 0},
    "surprise only": {**_ONE_KIND, "surprise": 1},
    "familiarity only": {**_ONE_KIND, "familiarity": 1},
    "no pathing": {"pathing": False},
    "Harper's features": {"features": "harper"},
    "last four rounds": {"features": "last"},
    "table": {"approximator": "table"},
    "network": {"approximator": "network", "replay_blocks": 3},
    "LSTM": {"approximator": "lstm", "features": "last", "last_rounds": 1, "replay_blocks": 3},
    "no replay": {"replay": False},
    "no forced block": {"forced_blocks": 0},
    "no persistence": {"persistence": False},
    "no self-play": {"self_play": False},
}
EXPLORATION_VARIANTS = ("all on", "epsilon only", "noisy actions only")
# Appendix G.3: without noise, trees cannot overfit.
_EXPLORATION_SWITCHES = {"trees": 10, "depth": 10, "self_play": False}


class Claim(NamedTuple):
    """The thesis finds that `ours` has a smaller gap than `rival`, or, if not `differs`, much the same."""

    words: str
    part: str
    ours: str
    rival: str
    differs: bool = True


CLAIMS = [
    Claim("The improved algorithm beats plain Q-learning (section 3.2)", "pool", "xgboost", "q-learning"),
    Claim("The long LSTM run beats gradient boosting (3.2)", "pool", "lstm", "xgboost"),
    Claim("Q-switching beats Q-learning (3.4)", "switches", "all on", "no Q-switching"),
    Claim(
        "With noise, mixed exploration is as good as epsilon alone (3.5)",
        "switches",
        "all on",
        "epsilon only",
        False,
    ),
    Claim("Epsilon beats maximising surprise (3.5)", "switches", "epsilon only", "surprise only"),
    Claim("Epsilon beats minimising familiarity (3.5)", "switches", "epsilon only", "familiarity only"),
    Claim(
        "On compare.exploration, mixing beats epsilon alone (3.5)", "exploration", "all on", "epsilon only"
    ),
    Claim(
        "On compare.exploration, mixing beats noisy actions (3.5)",
        "exploration",
        "all on",
        "noisy actions only",
    ),
    Claim("Exploration pathing beats a fixed decay (3.6)", "switches", "all on", "no pathing"),
    Claim("The main encoding beats Harper et al.'s (3.7)", "switches", "all on", "Harper's features"),
    Claim("The main encoding beats the last four rounds (3.7)", "switches", "all on", "last four rounds"),
    Claim("Experience replay helps (3.8)", "switches", "all on", "no replay"),
    Claim(
        "Forcing the latest block in makes little difference (3.8)",
        "switches",
        "all on",
        "no forced block",
        False,
    ),
    Claim("Gradient boosting beats a table (3.9)", "switches", "all on", "table"),
    Claim("Boosting and a network end up alike (3.9)", "switches", "all on", "network", False),
    Claim("Boosting and an LSTM end up alike (3.9)", "switches", "all on", "LSTM", False),
    Claim("Model persistence helps (3.10)", "switches", "all on", "no persistence"),
    Claim(
        "Memory initialisation does not change the final result (3.11)",
        "switches",
        "all on",
        "no self-play",
        False,
    ),
]


class Run(NamedTuple):
    part: str  # classics, pool, switches or exploration
    label: str  # a method or a variant
    opponent: str
    training: Training


class Comparison(Settings):
    """Methods against opponents, as in the thesis's figures 10 and 12."""

    opponents: list[str]
    games: dict[str, int]  # by method
    seeds: int = Field(ge=1)

    def runs(self, part: str) -> list[Run]:
        return [
            Run(part, method, opponent, Training(method=method, games=games, seed=seed))
            for method, games in self.games.items()
            for opponent in expand_groups(self.opponents)
            for seed in range(self.seeds)
        ]


class Ablation(Settings):
    opponents: list[str]
    games: int = Field(ge=1)
    seeds: int = Field(ge=1)
    variants: list[str] = Field(default_factory=lambda: list(VARIANTS))
    baseline: dict[str, Any] = Field(default_factory=dict)  # changes to the method xgboost

    @model_validator(mode="after")
    def _known_variants(self) -> Self:
        for name in set(self.variants) - set(VARIANTS):
            raise ValueError(f"Unknown variant '{name}'. {did_you_mean(name, VARIANTS)}")
        return self

    def runs(self) -> list[Run]:
        cells: list[tuple[str, str, str, dict[str, Any]]] = [
            ("switches", name, opponent, {})
            for name in self.variants
            for opponent in expand_groups(self.opponents)
        ]
        cells += [
            ("exploration", name, EXPLORATION_OPPONENT, _EXPLORATION_SWITCHES)
            for name in EXPLORATION_VARIANTS
        ]
        return [
            Run(part, name, opponent, self._training(seed, extra | VARIANTS[name]))
            for part, name, opponent, extra in cells
            for seed in range(self.seeds)
        ]

    def _training(self, seed: int, switches: dict[str, Any]) -> Training:
        return Training(method="xgboost", games=self.games, seed=seed, switches=self.baseline | switches)


class Profile(Settings):
    classics: Comparison
    pool: Comparison
    switches: Ablation
    max_error: float = Field(0.001, gt=0)  # of each final score

    @property
    def has_thesis_budgets(self) -> bool:
        """Whether the runs are as long as the thesis's, whose studies of single switches had 200 games."""
        return self.switches.games >= 200 and all(
            games >= METHODS[name] for name, games in self.pool.games.items()
        )
