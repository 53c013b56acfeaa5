"""Sums over spans of days, for each store, customer and region and for the chain."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from econflow.deposits.models.scenarios import Block, Scenarios
from econflow.deposits.panel import Array

Span = tuple[int, int]  # its first row, and the one after its last
CHAIN, STORE = "chain", "store"
NONE = "(none)"


class Sums:
    """The expected sums add up. The bounds do not, since errors partly cancel."""

    def __init__(self, scenarios: Scenarios, spans: Sequence[Span]) -> None:
        self.scenarios, self.spans, stores = scenarios, spans, scenarios.future.stores
        self.starts, self.stops = np.transpose(spans)
        # Two countries may have regions of one name.
        region = stores["region"]
        if stores["country"].nunique() > 1:
            region = (stores["country"] + " " + region).str.strip()
        names = {
            CHAIN: pd.Series("all stores", stores.index),
            "customer": stores["customer"],
            "region": region,
        }
        self.groups = {
            level: pd.factorize(each.replace("", NONE), sort=True)
            for level, each in names.items()
            if each.any()
        }
        # The last of each row of scenarios is the expected sum.
        self.totals = {
            level: np.zeros((len(labels), len(spans), scenarios.count + 1))
            for level, (_, labels) in self.groups.items()
        }
        self.of_stores: list[pd.DataFrame] = []

    def add(self, block: Block) -> None:
        future = self.scenarios.future
        days = np.concatenate([block.deposits, block.prediction.expected.T[..., None]], axis=2)
        days /= future.rate[:, block.stores].T[..., None]
        sums = np.stack([days[:, start:stop].sum(axis=1) for start, stop in self.spans], axis=1)
        self.of_stores.append(self._rows(STORE, future.stores.index[block.stores], sums))
        for level, (codes, _) in self.groups.items():
            for code in np.unique(own := codes[block.stores]):
                self.totals[level][code] += sums[own == code].sum(axis=0)

    def table(self) -> pd.DataFrame:
        groups = [self._rows(level, labels, self.totals[level]) for level, (_, labels) in self.groups.items()]
        return pd.concat([*groups, *self.of_stores], ignore_index=True)

    def _rows(self, level: str, names: pd.Index, sums: Array) -> pd.DataFrame:
        days, predicted = self.scenarios.future.days, sums[..., -1]
        lower, upper = self.scenarios.bounds(sums[..., :-1], predicted)
        return pd.DataFrame(
            {
                "level": level,
                "name": np.repeat(names, len(self.spans)),
                "first_day": np.tile(days[self.starts], len(names)),
                "last_day": np.tile(days[self.stops - 1], len(names)),
                "predicted": predicted.ravel(),
                "lower": lower.ravel(),
                "upper": upper.ravel(),
            }
        )
