"""The model's four parameters, as numbers or as arrays of any shapes that broadcast."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from econflow.errors import InputError

Array = NDArray[Any]

LARGEST = 1e100
# Each parameter lies strictly between 0 and its bound.
BOUNDS = {"affinity": LARGEST, "preference": 1.0, "cost": 1.0, "profitability": LARGEST}


@dataclass(frozen=True, init=False)
class Market:
    affinity: Array  # alpha: the traffic at which the consumer is sated
    preference: Array  # beta: the share of it that she wants from the sponsor, content provider B
    cost: Array  # c_kappa: of a unit of capacity
    profitability: Array  # d: what a content provider earns on a unit of traffic

    def __init__(
        self, affinity: ArrayLike, preference: ArrayLike, cost: ArrayLike, profitability: ArrayLike
    ) -> None:
        given = affinity, preference, cost, profitability
        arrays = [in_range(name, values) for name, values in zip(BOUNDS, given, strict=True)]
        try:
            together = np.broadcast_arrays(*arrays)
        except ValueError:
            shapes = ", ".join(str(array.shape) for array in arrays)
            raise InputError(
                f"The parameters' shapes {shapes} do not broadcast. Give equal shapes."
            ) from None
        for name, array in zip(BOUNDS, together, strict=True):
            object.__setattr__(self, name, array)

    def changed(self, **parameters: ArrayLike) -> "Market":
        return Market(**(vars(self) | parameters))


def in_range(name: str, values: ArrayLike) -> Array:
    """The values of the parameter `name` as floats, if the model allows them all."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a number, or an array of numbers.") from None
    allowed = (array > 0) & (array < BOUNDS[name])
    if not allowed.all():
        wrong = array[~allowed]
        count = f" ({wrong.size:,} of {array.size:,} values are outside)" if array.size > 1 else ""
        raise InputError(f"{name} must be above 0 and below {BOUNDS[name]:g}, not {wrong[0]:g}{count}.")
    return array
