"""How the two learn, and for how long."""

from pydantic import Field

from econflow.settings import Settings

MAX_RUNS = 100_000


class DuelSettings(Settings):
    """The defaults are the baseline of Calvano, Calzolari, Denicolò and Pastorello."""

    runs: int = Field(100, ge=1, le=MAX_RUNS)
    learning_rate: float = Field(0.15, gt=0, le=1)
    decay: float = Field(4e-6, gt=0)  # the chance of exploring in round t is exp(-decay * t)
    stable_rounds: int = Field(100_000, ge=1)  # without a change of either policy, which end a run
    max_rounds: int = Field(50_000_000, ge=1, le=10_000_000_000)
    seed: int = Field(0, ge=0)
