"""Regress every store on all the others of the same day, at once.

The stores' standardised values x have the covariance FF' + I: a few factors, and noise that the ridge
penalty inflates. With G = F L^-T, where LL' = I + F'F sums over the stores seen today, the inverse
covariance of those stores is P = I - GG'. The regression of a store on all the others is then

    x - xP / diag(P) = (GG'x - hx) / (1 - h),    h = diag(GG'),

in which its own value cancels. A store that is not seen drops out of the sums, which leaves it out of the
regression exactly. The cost is linear in the number of stores.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.linalg import lapack

from econflow.deposits.model_file import State
from econflow.deposits.panel import Array

PRIOR_DAYS = 5  # on which each store is imagined to have been an average one
LEAST_SCALE, LEAST_NOISE = 1e-3, 0.01  # for a store that never varies, and one that the factors fit exactly
# The broad movements of a chain are its first factors: one for so many stores, and at most so many.
STORES_A_BROAD_FACTOR, BROAD_FACTORS = 8, 8
STORES_A_FACTOR = 4  # with more, the factors hold nothing that only two stores share
CHANCE_CORRELATION = 12  # over the days seen: the largest squared correlation that noise gives among many
PEER_DAYS, PEER_SHARE = 10, 1 / 3  # a peer was seen on so many days, or on this share of a short history
OUTLIER = 5.0  # standard deviations from the day's median
STORES_AN_OUTLIER = 50  # what more than one in so many share is an event, such as a regional festival


@dataclass
class PeerRegression:
    mean: Array
    scale: Array  # the standard deviation of each store's values
    noise: Array  # the unit in which a store's own noise has variance one
    loadings: Array  # F: stores by factors
    informs: Array  # false for stores that the fit hardly saw
    _last_solution: tuple[bytes, Array, Array] | None = field(default=None, repr=False)

    @classmethod
    def fit(cls, values: Array, factors: int, ridge: float) -> Self:
        """Fit to days by stores, with NaN where a value is not seen."""
        values = values[~np.isnan(values).all(axis=1)]
        days, stores = values.shape
        if days < 2:
            return cls(
                np.zeros(stores),
                np.ones(stores),
                np.ones(stores),
                np.zeros((stores, 1)),
                np.ones(stores, bool),
            )
        seen = ~np.isnan(values)
        count = seen.sum(axis=0) + PRIOR_DAYS
        mean = (np.nansum(values, axis=0, dtype=float) + PRIOR_DAYS * np.nanmean(values, dtype=float)) / count
        x = np.where(seen, values - mean, 0)
        squares = np.einsum("ds,ds->s", x, x)
        scale = np.sqrt((squares + PRIOR_DAYS * squares.sum() / seen.sum()) / count) + LEAST_SCALE
        x /= scale
        # A store that was seldom seen is taken to move with the chain.
        share = seen.mean(axis=1, keepdims=True)
        np.copyto(x, x.mean(axis=1, keepdims=True) / share, where=~seen)
        x *= np.sqrt(share / share.sum())
        loadings, variances = _principal_components(x, factors)
        unexplained = np.einsum("ds,ds->s", x, x) - np.einsum("sf,sf->s", loadings, loadings)
        broad = max(1, min(BROAD_FACTORS, stores // STORES_A_BROAD_FACTOR))
        penalty = ridge * variances[broad:].sum() / stores * np.sqrt(1 + stores / days)
        if STORES_A_BROAD_FACTOR <= stores <= STORES_A_FACTOR * factors:
            penalty = penalty * _unshared(x, loadings[:, :broad], seen)
        # Days that were filled in fit the chain perfectly, which must not make the store a trusted peer.
        filled = (share / share.sum() * ~seen).sum(axis=0)
        noise = np.sqrt(np.maximum(unexplained, 0) + penalty + filled + LEAST_NOISE)
        informs = seen.sum(axis=0) >= min(PEER_DAYS, days * PEER_SHARE)
        return cls(mean, scale, scale * noise, loadings / noise[:, None], informs)

    def for_stores(self, positions: Array) -> Self:
        """The regression for the stores at `positions`. The position -1 is a new store: an average one."""

        def pick(values: Array) -> Array:
            return np.concatenate([values, values.mean(axis=0, keepdims=True)])[positions]

        informs = self.informs[positions] & (positions >= 0)
        return type(self)(pick(self.mean), pick(self.scale), pick(self.noise), pick(self.loadings), informs)

    def predict(self, values: Array) -> tuple[Array, Array]:
        """Each store's value as the other stores' `values` of its day imply it, and its standard error.

        They are of one day, or days by stores.
        """
        shape, values = values.shape, np.atleast_2d(values)
        seen = ~np.isnan(values) & self.informs
        x = self._without_outliers(np.where(seen, values - self.mean, 0), seen) / self.noise
        projected, leverage, alike = np.zeros(x.shape), np.zeros(values.shape), defaultdict(list)
        for day in np.flatnonzero(seen.any(axis=1)):
            alike[seen[day].tobytes()].append(day)
        for days in alike.values():
            basis, leverage[days] = self._solve(seen[days[0]])
            projected[:, days] = x[:, days] @ basis @ basis.T
        fitted = (projected - leverage * x) / (rest := 1 - leverage * seen)
        fitted[0, :, 1::2] = fitted[1, :, 1::2]
        error = np.where(
            seen.any(axis=1, keepdims=True), self.noise * np.sqrt(1 + leverage / rest), self.scale
        )
        return (self.mean + self.noise * fitted[0]).reshape(shape), error.reshape(shape)

    def factors(self, values: Array, prior: Array) -> tuple[Array, Array, Array]:
        """The day's factors, their covariance, and each store's factors without its own value.

        With few stores seen, they stay near the `prior`. Leaving one out is a step of Sherman and Morrison.
        """
        seen = ~np.isnan(values) & self.informs
        loadings = self.loadings * seen[:, None]
        covariance = np.linalg.inv(np.eye(len(prior)) + loadings.T @ loadings)
        centred = np.where(seen, values - self.mean - self.noise * (self.loadings @ prior), 0)
        x, pull = self._without_outliers(centred[None], seen[None])[:, 0] / self.noise, loadings @ covariance
        stores = np.arange(len(values))
        by_half = x @ pull
        common, own = by_half[stores % 2], x[stores % 2, stores]
        residual = (own - np.einsum("sf,sf->s", loadings, common)) / (
            1 - np.einsum("sf,sf->s", loadings, pull)
        )
        return prior + by_half.mean(axis=0), covariance, prior + common - pull * residual[:, None]

    def state(self) -> State:
        return {
            "mean": self.mean,
            "scale": self.scale,
            "noise": self.noise,
            "loadings": self.loadings,
            "informs": self.informs,
        }

    @classmethod
    def restored(cls, state: State) -> Self:
        return cls(state["mean"], state["scale"], state["noise"], state["loadings"], state["informs"])

    def _solve(self, seen: Array) -> tuple[Array, Array]:
        """G and h. Consecutive days often see the same stores."""
        if self._last_solution is None or self._last_solution[0] != seen.tobytes():
            loadings = self.loadings[seen]
            factor = np.linalg.cholesky(np.eye(loadings.shape[1]) + loadings.T @ loadings)
            basis = self.loadings @ lapack.dtrtri(factor, lower=True)[0].T
            self._last_solution = seen.tobytes(), basis, np.einsum("sf,sf->s", basis, basis)
        return self._last_solution[1:]

    def _without_outliers(self, centred: Array, seen: Array) -> Array:
        """Two copies of the days, for the even and for the odd stores, with outliers set to the median.

        What counts as an outlier for one half is decided by the other, so that no store's own value has a say
        in what its peers contribute.
        """
        x, days = centred / self.scale, np.arange(len(seen))[:, None]
        copies = []
        for judges in (slice(1, None, 2), slice(0, None, 2)):
            # Three ordinary values keep one or two stores from being their own majority.
            votes = np.sort(np.hstack([np.where(seen, x, np.inf)[:, judges], np.zeros((len(x), 3))]))
            count = seen[:, judges].sum(axis=1, keepdims=True) + 3
            odd_ones = 1 + count // STORES_AN_OUTLIER
            low, median, high = (votes[days, rank] for rank in (odd_ones, count // 2, count - 1 - odd_ones))
            outlier = seen & (
                (x < np.minimum(median - OUTLIER, 2 * low - median))
                | (x > np.maximum(median + OUTLIER, 2 * high - median))
            )
            copies.append(np.where(outlier, median * self.scale, centred))
        return np.array(copies)


def _unshared(x: Array, broad_loadings: Array, seen: Array) -> Array:
    """For each store, how little of its own movement its closest peer shares.

    Two tills in one mall tell much about each other, and the penalty that guards against the chance
    correlations of all others would waste that.
    """
    directions = np.linalg.qr(broad_loadings)[0]
    own = (x - x @ directions @ directions.T) * seen
    own /= np.linalg.norm(own, axis=0) + 1e-12
    shared = (own.T @ own) ** 2
    np.fill_diagonal(shared, 0)
    by_chance = CHANCE_CORRELATION / (1 + seen.sum(axis=0))
    return (1 - np.maximum(shared.max(axis=1) - by_chance, 0)) ** 2


def _principal_components(x: Array, factors: int) -> tuple[Array, Array]:
    """The leading loadings and all variances, from the smaller of x'x and xx'."""
    wide = x.shape[0] < x.shape[1]
    variances, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1][:, :factors]
    return (x.T @ vectors if wide else vectors * np.sqrt(variances[:factors])), variances
