"""The switches of Q-learning, and the thesis's three final configurations."""

from typing import Literal, Self

from pydantic import Field, model_validator

from econflow.settings import Settings

Exploration = Literal["epsilon", "noisy", "surprise", "familiarity"]


class QSettings(Settings):
    """The defaults are the final configuration with gradient boosting."""

    learning_rate: float = Field(0.25, gt=0, le=1)
    block_games: int = Field(4, ge=2, le=10_000)  # games between two fits

    # 1. Q-switching: the Monte Carlo target's weight starts at 1 and decays by this factor a block.
    q_switching: bool = True
    switching_decay: float = Field(0.9, ge=0, le=1)

    # 2. Multi-exploration: each kind's share in the loss from exploring.
    epsilon: float = Field(0.5, ge=0)
    noisy: float = Field(0.5, ge=0)
    surprise: float = Field(0.0, ge=0)
    familiarity: float = Field(0.0, ge=0)
    boltzmann: bool = False  # noisy actions with Gumbel shocks instead of normal ones

    # 3. Exploration pathing: exploring games aim at this share of the best effort's score.
    pathing: bool = True
    path_start: float = Field(0.85, gt=0, le=1)
    path_end: float = Field(0.85, gt=0, le=1)
    first_strength: float = Field(0.1, ge=0, le=1)
    first_noise: float | None = Field(None, ge=0)  # of noisy actions, if it differs
    exploration_decay: float = Field(0.85, ge=0, le=1)  # without pathing: from 1, by this factor a block

    # 4. Feature selection.
    features: Literal["main", "harper", "last", "last-and-counts"] = "main"
    last_rounds: int = Field(4, ge=1, le=60)
    private_history: bool = True  # whether it is told what it really played, beside what was seen

    # 5. The approximator. Networks repeat their epochs until they fit as well as in the last block.
    approximator: Literal["table", "xgboost", "network", "lstm"] = "xgboost"
    trees: int = Field(50, ge=1, le=10_000)
    depth: int = Field(5, ge=1, le=30)
    shrinkage: float = Field(0.3, gt=0, le=1)  # this and the next three are from appendix G.1
    min_gain: float = Field(0.1, gt=0)
    row_share: float = Field(0.9, gt=0, le=1)
    column_share: float = Field(0.95, gt=0, le=1)
    hidden: tuple[int, int] = (126, 64)
    epochs: int = Field(5, ge=1, le=10_000)
    minibatch: int = Field(600, ge=1)
    max_repeats: int = Field(10, ge=1, le=1000)

    # 6. Experience replay, with sizes in blocks. Without it, each fit sees one block's worth of late rounds.
    replay: bool = True
    replay_blocks: int = Field(50, ge=1)
    forced_blocks: int = Field(1, ge=0)
    memory_blocks: int = Field(100, ge=1)

    # 7. Model persistence.
    persistence: bool = True

    # 8. Memory initialisation: recorded games of self-play, and at most a quarter of all games.
    self_play: bool = True
    self_play_games: int = Field(100, ge=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.shares:
            raise ValueError("Give at least one of epsilon, noisy, surprise and familiarity a share above 0.")
        if self.persistence and self.block_games < 3:
            raise ValueError("Model persistence needs block_games of at least 3.")
        if not all(1 <= nodes <= 4096 for nodes in self.hidden):
            raise ValueError("Each hidden layer needs from 1 to 4096 nodes.")
        return self

    def recorded_games(self, budget: int) -> int:
        return min(self.self_play_games, budget // 4) if self.self_play else 0

    @property
    def shares(self) -> dict[Exploration, float]:
        given: dict[Exploration, float] = {
            "epsilon": self.epsilon,
            "noisy": self.noisy,
            "surprise": self.surprise,
            "familiarity": self.familiarity,
        }
        return {kind: share / sum(given.values()) for kind, share in given.items() if share}


# What the thesis leaves to its R package, "ReinforcementLearningwithR", has that package's values.
THESIS_METHODS: dict[str, dict[str, object]] = {
    "xgboost": {},
    "lstm": {
        "approximator": "lstm",
        "features": "last",
        "last_rounds": 1,
        "learning_rate": 0.1,
        "switching_decay": 0.98,
        "path_end": 0.95,
        "replay_blocks": 5,
    },
    "q-learning": {
        "approximator": "network",
        "features": "harper",
        "epochs": 50,
        "minibatch": 32,
        "max_repeats": 1,
        "noisy": 0,
        **dict.fromkeys(["q_switching", "pathing", "replay", "persistence", "self_play"], False),
    },
}
