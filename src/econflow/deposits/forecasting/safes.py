"""When each store's safe will be full, if nobody empties it after the store's last deposit."""

import numpy as np
import pandas as pd

from econflow.deposits.models.scenarios import Block, Scenarios
from econflow.deposits.panel import Array


def full_safes(scenarios: Scenarios, block: Block, capacity: Array) -> pd.DataFrame:
    """`capacity` is in the reporting currency, for all stores, and NaN for one that has none."""
    future, capacity = scenarios.future, capacity[block.stores]
    rate = future.rate_on(0)[block.stores]
    content = np.cumsum(np.concatenate([block.in_safe[:, None], block.takings], axis=1), axis=1)
    passed = np.logical_or.accumulate(content > (capacity * rate)[:, None, None], axis=1).mean(axis=2)
    days = pd.date_range(end=future.days[-1], periods=len(future.days) + 1, unit="us")

    def first_day(chance: float) -> pd.DatetimeIndex:
        return days[(passed >= chance).argmax(axis=1)].where(passed[:, -1] >= chance)

    table = {
        "store": future.stores.index[block.stores],
        "capacity": capacity,
        "in_safe": block.in_safe.mean(axis=1) / rate,
        "earliest": first_day((1 - scenarios.coverage) / 2),
        "probably_by": first_day(1 / 2),
        "latest": first_day((1 + scenarios.coverage) / 2),
        "chance": passed[:, -1],
    }
    return pd.DataFrame(table).dropna(subset="capacity")
