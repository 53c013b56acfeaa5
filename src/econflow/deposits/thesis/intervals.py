"""The intervals of all the thesis's methods, from errors on days that the regression has not seen.

A forest's training errors can be under half of its true ones, so they are of no use here.
"""

import numpy as np
import pandas as pd

from econflow.deposits.models.error_law import ErrorLaw
from econflow.deposits.panel import Array

HELD_OUT = 0.25  # the last training days, which a first fit leaves out
HALF_LIFE = 90  # deposits
MIN_ERRORS = 4


def bounds(predicted: Array, held_out: Array, later: Array, coverage: float) -> tuple[Array, Array]:
    """Lower and upper bounds, from the errors on the held-out days and on the predicted ones.

    Each store's errors have their own centre and size, which are decaying means over earlier days only.
    Their shape is the same for all stores, and measured on the held-out days.
    """
    errors, first = np.vstack([held_out, later]), len(held_out)
    centre = np.nan_to_num(_recent_mean(errors))
    size = _recent_mean(np.abs(errors - centre))
    standard = ((errors - centre) / np.where(size > 0, size, np.nan))[:first]
    law = ErrorLaw.fit(standard[~np.isnan(standard)])
    size = np.where(np.isnan(size[first:]), np.abs(predicted) / 2, size[first:])
    lower, upper = (
        predicted + centre[first:] + size * law.quantile((1 + side * coverage) / 2) for side in (-1, 1)
    )
    return lower, upper


def _recent_mean(values: Array) -> Array:
    recent = pd.DataFrame(values).ewm(halflife=HALF_LIFE, ignore_na=True, min_periods=MIN_ERRORS)
    return recent.mean().shift().to_numpy()
