"""The movements that a chain's stores share, as the stores that bank daily show them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from econflow.deposits.checking.banking import DAILY, MOST_WEEKDAYS, OFTEN
from econflow.deposits.model_file import State
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.models.stepping import store_keys
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array, Panel
from econflow.deposits.settings import COUNTING_TOLERANCE

FACTORS, RIDGE = 24, 0.5  # more factors gain little, and each store has to learn its share in every one
UNDONE, FEWEST_SMOOTH = 0.2, 3  # a correlation; with fewer smooth peers, the others are better than none
FEWEST_FIGURES = 28  # of the tills, for a store to be a peer by those
LARGEST_LOG_RATIO = 1.5  # beyond it, an amount says more about its own store than about the day
# The least and the most by which a store's weekday may be expected to differ from the chain's, in logs.
WEEKDAY_SPREAD = (0.15, 0.5)
LEAST_LOADING_SPREAD = 0.25  # as a share of the typical loading, for a chain with few peers to show it


@dataclass(frozen=True)
class Factors:
    peers: list[str]
    usual: Array  # weekdays by peers: the median deposit, or NaN where they make none
    regression: PeerRegression  # of the log ratios to that
    of_tills: list[bool]  # for each peer, whether those are of its tills' figures rather than its deposits

    @classmethod
    def fit(cls, panel: Panel) -> Self:
        weekday = panel.days.day_of_week
        amounts, of_tills = _of_one_kind(panel)
        amount = pd.DataFrame(np.where(panel.closed, np.nan, amounts))
        paid = (amount > 0).where(amount.notna() & (amount[::-1] > 0).cummax()[::-1]).astype(float)
        rates = paid.groupby(weekday).mean().reindex(range(WEEK))
        rates = rates.where(rates > OFTEN)
        # Measured against the chain's, since a ledger with no country does not tell holidays from lateness.
        is_peer = (rates.count() >= MOST_WEEKDAYS) & (rates.mean() > DAILY * min(1, rates.mean().max()))
        is_peer &= rates.mean() > DAILY**2
        amount, paid, rates = (table.loc[:, is_peer] for table in (amount, paid, rates))
        # A deposit after a day that the others did not skip may hold two days' takings.
        skipped = (
            (paid == 0) & (paid.mean(axis=1) > DAILY).to_numpy()[:, None] & rates.notna().to_numpy()[weekday]
        )
        after_skip = skipped.astype(float).where(skipped | (paid == 1)).ffill().shift() == 1
        single = amount.where((amount > 0) & ~after_skip)
        usual = single.groupby(weekday).median().reindex(range(WEEK)).where(rates.notna()).to_numpy()
        values = _log_ratio(single.to_numpy(), usual[weekday])
        if (is_smooth := _banks_smoothly(values)).sum() >= FEWEST_SMOOTH:
            is_peer[is_peer] = is_smooth
            values, usual = values[:, is_smooth], usual[:, is_smooth]
        regression = PeerRegression.fit(values, FACTORS, RIDGE)
        peers = [key for key, peer in zip(store_keys(panel), is_peer, strict=True) if peer]
        return cls(peers, usual, regression, of_tills[is_peer].tolist())

    @property
    def count(self) -> int:
        return self.regression.loadings.shape[1]

    def today(self, amount: Array, weekday: int, recent: Array) -> tuple[Array, Array, Array]:
        """From the peers' amounts, as `PeerRegression.factors` gives them."""
        return self.regression.factors(_log_ratio(amount, self.usual[weekday]), recent)

    def trading(self, weekday: int) -> float:
        return float(np.mean(~np.isnan(self.usual[weekday]))) if self.peers else 1.0

    def of_typical_store(self) -> tuple[Array, Array]:
        """The mean and the spread over the peers of each weekday's log share, and then of each loading."""
        if not self.peers:
            return np.zeros(WEEK + self.count), np.append(
                np.full(WEEK, WEEKDAY_SPREAD[1]), np.zeros(self.count)
            )
        logs = pd.DataFrame(np.log(self.usual).T)
        profile = logs.sub(logs.median(axis=1), axis=0)
        loadings = self.regression.loadings * self.regression.noise[:, None]
        least = LEAST_LOADING_SPREAD * np.sqrt((loadings**2).mean(axis=0))
        return (
            np.append(profile.median().fillna(0), loadings.mean(axis=0)),
            np.append(
                profile.std().fillna(WEEKDAY_SPREAD[1]).clip(*WEEKDAY_SPREAD),
                np.maximum(loadings.std(axis=0), least),
            ),
        )

    def state(self) -> State:
        return {
            "peers": self.peers,
            "usual": self.usual,
            "regression": self.regression.state(),
            "of_tills": self.of_tills,
        }

    @classmethod
    def restored(cls, state: State) -> Self:
        of_tills = state.get("of_tills", [False] * len(state["peers"]))
        return cls(state["peers"], state["usual"], PeerRegression.restored(state["regression"]), of_tills)


def _of_one_kind(panel: Panel) -> tuple[Array, Array]:
    """A store's deposits and its takings differ by weekday if it banks late, and so must not be mixed."""
    if (declared := panel.declared) is None:
        return panel.amount, np.zeros(len(panel.stores), dtype=bool)
    figures = (declared > 0).sum(axis=0)
    is_same = (np.abs(panel.amount - declared) <= COUNTING_TOLERANCE * declared).sum(axis=0) > DAILY * figures
    of_tills = (
        ~is_same & (figures >= np.minimum(FEWEST_FIGURES, (panel.amount > 0).sum(axis=0) / 2)) & (figures > 0)
    )
    has_begun = np.maximum.accumulate(declared > 0)
    return np.where(
        of_tills,
        np.where(has_begun, np.nan_to_num(declared), np.nan),
        np.where(has_begun & ~is_same, np.nan, panel.amount),
    ), of_tills


def _banks_smoothly(values: Array) -> Array:
    """Where a share is kept over, each day's gap to the chain undoes the one before."""
    gaps = pd.DataFrame(values)
    gaps = gaps.sub(gaps.median(axis=1), axis=0)
    gaps -= gaps.mean()
    correlation = (gaps * gaps.ffill().shift()).mean() / (gaps**2).mean()
    return ~(correlation < -UNDONE).to_numpy()


def _log_ratio(amount: Array, usual: Array) -> Array:
    return np.clip(
        np.log(np.where(amount > 0, amount, np.nan) / usual), -LARGEST_LOG_RATIO, LARGEST_LOG_RATIO
    )
