"""Where to search for a model's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from econflow.deposits.models.base import Model
from econflow.deposits.models.pooled import Pooled
from econflow.errors import InputError


@dataclass(frozen=True)
class Range:
    """From `low` through `high`. If both are whole numbers, so is every value."""

    low: float
    high: float
    log: bool = False


Space = Mapping[str, Range | Sequence[Any]]  # for each setting a range, or a list of choices

POOLED_SPACE: Space = {
    "factors": Range(5, 200, log=True),
    "ridge": Range(0.3, 30.0, log=True),
    "rounds": Range(30, 300, log=True),
    "learning_rate": Range(0.02, 0.3, log=True),
    "depth": Range(3, 8),
    "leaf_size": Range(5.0, 200.0, log=True),
}


def space_of(model: Model) -> Space:
    space = POOLED_SPACE if isinstance(model, Pooled) else getattr(model, "space", None)
    if not space:
        raise InputError(
            f"The model '{model.name}' has no settings to tune. Choose another, or give yours a `space`."
        )
    return space
