"""Each store's takings from the common factors, learnt from deposits that may cover many days.

    log takings = level + weekday + loadings . factors

A deposit is the sum of the takings since the last one, less a share of the latest day's. Each store has an
extended Kalman filter over these weights, in which the level wanders. The filter's regressor is the deposit's
gradient, which adds up over the days that it covers, just as the takings do.
"""

from dataclasses import dataclass

import numpy as np

from econflow.deposits.checking.account import TINY, Account, Statement, Takings
from econflow.deposits.checking.day import Day
from econflow.deposits.checking.factors import WEEKDAY_SPREAD, Factors
from econflow.deposits.checking.per_store import PerStore, decay, start, step
from econflow.deposits.model_file import State
from econflow.deposits.models.deviations import FIRST_DEPOSIT_ERROR, mean_of_others
from econflow.deposits.models.habits import or_typical
from econflow.deposits.models.week import WEEK
from econflow.deposits.panel import Array

# The places of the weights.
LEVEL, KEPT, WEEKDAYS, LOADINGS = 0, 1, 2, 2 + WEEK
# Of the share that is kept over: its error at first, its limits, and what is more than the lag of some trade.
KEPT_SPREAD, KEPT_RANGE, NOTABLY_KEPT = 0.1, (-0.2, 0.8), 0.15
# A day's drift: of the level, as a share of the store's noise; and of the rest, as one of their first spread.
# The weekdays move faster than the loadings, since stores change their opening hours.
LEVEL_DRIFT, WEEKDAY_DRIFT, LOADING_DRIFT = 0.1, 0.02, 0.005
LARGEST_FIRST_DEPOSIT = 10  # days of the largest store
TYPICAL_HALF_LIFE = 30  # deposits
FIRST_NOISE, NOISE_RANGE = 0.1, (0.005, 1.0)  # of one day's takings, in logs
NOISE_HALF_LIFE, NOISE_PRIOR = 50, 4  # deposits
WEEKDAY_NOISE_STEP, WEEKDAY_NOISE_RANGE = 0.05, (0.5, 4)
OUTLIER = 2.5  # standard errors, beyond which a deposit weighs less
LARGEST_STEP = 1.0  # of a weight, in logs; the filter takes a curve for a line, and would overshoot
LARGEST_ERROR = 4  # standard errors, at which one is clipped for the noise
MEAN_ERROR = 0.8  # of a normal law, in standard errors
RECENT_HALF_LIFE = 60  # days; the factors' mean over it is their forecast, and is slow to accept a shortfall
CALM_PEERS = 10  # imagined ones with an ordinary day, which steady the day's noise in a small chain
# A store keeps a share over if each residual undoes the one before, by more than chance explains.
TIMING_HALF_LIFE, TIMING_CORRELATION, TIMING_ERRORS = 120, 0.2, 2
LEAST_TRADE_SHARE = 0.08  # of the residuals' variance that is put down to trade, however they cancel


@dataclass(frozen=True)
class Estimate:
    takings: Takings
    regressors: Array  # stores by weights
    own_variance: Array  # the part that is the store's own noise
    common: Array  # the factors


class Regression(PerStore):
    weights: Array = start(0.0)
    covariance: Array = start(0.0)
    gradient: Array = start(0.0)  # of the safe, by the weights
    typical: Array = start(0.0)  # the mean regressors of its deposits
    offset: Array = start(0.0)  # what the other weights have added to a typical day
    deposits: Array = start(0)
    of_tills: Array = start(False)  # whether its amounts are its tills' figures, and unlike its deposits
    noise: Array = start(FIRST_NOISE)
    weekday_noise: Array = start(1.0, WEEK)
    weekday_variance: Array = start(0.0, WEEK)  # of the safe, from each weekday's own noise
    last_residual: Array = start(0.0)
    residual_square: Array = start(0.0)
    residual_product: Array = start(0.0)  # with the one before

    def __init__(
        self, factors: Factors, peers: Array, codes: Array, positions: Array, state: State | None
    ) -> None:
        """`peers` says where each of the factors' peers stands among the stores, or is -1."""
        mean, spread = factors.of_typical_store()
        spread = np.concatenate([[FIRST_DEPOSIT_ERROR, KEPT_SPREAD], spread])
        weights = np.append([0, 0], mean)
        super().__init__(
            positions,
            state,
            weights=weights,
            covariance=np.diag(spread**2).astype(np.float32),
            gradient=0 * weights,
            typical=0 * weights,
        )
        self.factors, self.peers, self.codes = factors, peers, codes
        self.drift = (
            np.concatenate(
                [[0, 0], WEEKDAY_DRIFT * spread[WEEKDAYS:LOADINGS], LOADING_DRIFT * spread[LOADINGS:]]
            )
            ** 2
        )
        self.account = Account(positions, state and state["account"])
        self.recent = state["recent_factors"].copy() if state else np.zeros(factors.count)

    def state(self) -> State:
        return super().state() | {
            "account": self.account.state(),
            "recent_factors": self.recent.copy(),
        }

    @property
    def level(self) -> Array:
        """Of a typical day, in logs. What the other weights learn does not move its meaning."""
        return self.weights[:, LEVEL] + self.offset

    @property
    def deposit_noise(self) -> Array:
        """Of one day's deposit, from trade and from timing."""
        return np.sqrt(self.noise**2 + 2 * self.timing_variance)

    def set_level(self, stores: Array | int, level: Array | float) -> None:
        self.weights[stores, LEVEL] = level - self.offset[stores]

    def turn_to_tills(self, stores: list[int]) -> None:
        """Deposits, its own or the peers', say little of the weekdays of a store's takings."""
        self.of_tills[stores], weekdays = True, np.ix_(stores, range(WEEKDAYS, LOADINGS))
        typical = self.factors.of_typical_store()[0][:WEEK]
        self.weights[weekdays] = typical * any(self.factors.of_tills)
        np.einsum("sww->sw", self.covariance)[weekdays] = WEEKDAY_SPREAD[1] ** 2

    def morning(self) -> None:
        if (new := self.deposits == 0).any():
            self.set_level(
                new, np.log(or_typical(np.where(new, np.nan, np.exp(self.level)), self.codes))[new]
            )
        diagonal = np.einsum("sww->sw", self.covariance)
        diagonal += self.drift * ~new[:, None]
        diagonal[:, LEVEL] += (LEVEL_DRIFT * self.noise) ** 2 * ~new
        self.keeps = self.keepers()
        # A deposit's variance is that of trade, and twice that of the share kept.
        trade = np.maximum(self.noise**2, LEAST_TRADE_SHARE * self.residual_square)
        self.timing_variance = self.keeps * np.maximum(self.residual_square - trade, 0) / 2

    def keepers(self) -> Array:
        """The stores that keep a share of each day's takings over."""
        count = np.minimum(self.deposits, TIMING_HALF_LIFE * 2) + 1
        least = np.maximum(TIMING_CORRELATION, TIMING_ERRORS / np.sqrt(count))
        surely_kept = self.weights[:, KEPT] - TIMING_ERRORS * np.sqrt(self.covariance[:, KEPT, KEPT].clip(0))
        return (-self.residual_product > least * self.residual_square) | (surely_kept > NOTABLY_KEPT)

    def estimate(self, day: Day, visible: Array) -> Estimate:
        """No store's own amount has a part in its estimate."""
        present = self.peers >= 0
        is_alike = np.where(self.factors.of_tills, day.by_tills[self.peers], ~self.of_tills[self.peers])
        common, covariance, own = self.factors.today(
            np.where(present & is_alike, visible[self.peers], np.nan), day.weekday, self.recent
        )
        regressors = np.zeros(self.weights.shape)
        regressors[:, LEVEL] = regressors[:, WEEKDAYS + day.weekday] = 1
        regressors[:, LOADINGS:] = common
        regressors[self.peers[present], LOADINGS:] = own[present]
        amount = np.exp(np.einsum("sw,sw->s", regressors, self.weights))
        loadings = self.weights[:, LOADINGS:]
        own_variance = (amount * self.noise * self.weekday_noise[:, day.weekday]) ** 2
        variance = own_variance + amount**2 * np.einsum("sf,sf->s", loadings @ covariance, loadings)
        kept = amount * np.clip(self.weights[:, KEPT], *KEPT_RANGE)
        return Estimate(
            Takings(amount, variance, kept, amount**2 * self.timing_variance),
            regressors,
            own_variance,
            common,
        )

    def deposit_gradient(self, estimate: Estimate) -> Array:
        takings = estimate.takings
        gradient = self.gradient + estimate.regressors * (takings.amount - takings.kept)[:, None]
        gradient[:, KEPT] -= takings.amount
        return gradient

    def weights_variance(self, estimate: Estimate) -> Array:
        """Of today's deposit, from what is not known of the weights."""
        gradient = self.deposit_gradient(estimate).astype(np.float32)
        return np.maximum(np.einsum("sw,sw->s", np.matvec(self.covariance, gradient), gradient), 0)

    @staticmethod
    def day_noise(estimate: Estimate, visible: Array) -> Array:
        """How much more than usual the other stores stray today, as on a holiday, in variance."""
        takings = estimate.takings
        errors = np.abs(visible - takings.amount) / np.sqrt(
            takings.variance + takings.kept_variance * 2 + TINY
        )
        errors = np.minimum(np.where(visible > 0, errors, np.nan), LARGEST_ERROR)
        peers = np.count_nonzero(~np.isnan(errors))
        return (1 + mean_of_others(errors / MEAN_ERROR - 1) * peers / (peers + CALM_PEERS)).clip(
            MEAN_ERROR
        ) ** 2

    def take(self, day: Day, estimate: Estimate, certain: Array, doubtful: Array) -> None:
        self.account.take(estimate.takings, certain, doubtful)
        self.gradient += estimate.regressors * (certain * estimate.takings.amount)[:, None]
        self.weekday_variance[:, day.weekday] += certain * estimate.own_variance

    def bank(self, day: Day, estimate: Estimate, statement: Statement, amount: Array, learnt: Array) -> None:
        """`amount` is NaN where there is no deposit."""
        paid, gradient = ~np.isnan(amount), self.deposit_gradient(estimate)
        self.weekday_variance[:, day.weekday] += paid * estimate.own_variance
        first = learnt & (self.deposits == 0)
        self.weights[first, LEVEL] += np.log(amount[first] / statement.expected[first])
        stores = np.flatnonzero(learnt & ~first)
        expected, takings = statement.expected[stores], estimate.takings
        ratio = amount[stores] / expected
        # The share kept adds to a deposit, and the rest of the error multiplies it.
        added = np.minimum(ratio - 1, np.maximum(np.log(ratio), LARGEST_STEP))
        residual = np.where(self.keeps[stores], added, np.log(ratio))
        error = self._update(
            stores, gradient[stores] / expected[:, None], residual, statement.variance[stores] / expected**2
        )
        self._learn_noise(stores, residual, error, statement)
        self.deposits += first
        self.account.bank(paid, statement, amount - statement.expected, learnt & (self.deposits > 1))
        carried = statement.carried * learnt
        after = estimate.regressors * takings.kept[:, None] + carried[:, None] * gradient
        after[:, KEPT] += takings.amount
        self.gradient = np.where(paid[:, None], after, self.gradient)
        self.weekday_variance[paid] = 0

    def _update(self, stores: Array, regressors: Array, residual: Array, variance: Array) -> Array:
        """One step of the filter. Returns the residual's standard error."""
        covariance = self.covariance[stores]
        pull = np.matvec(covariance, regressors.astype(np.float32))
        error = np.sqrt(np.maximum(np.einsum("sw,sw->s", pull, regressors), 0) + variance)
        total = error**2 * np.maximum(np.abs(residual) / (OUTLIER * error), 1)
        total = np.maximum(total, np.abs(pull).max(axis=1) * np.abs(residual) / LARGEST_STEP)
        change = pull * (residual / total)[:, None]
        self.weights[stores] += change
        pace = step(self.deposits[stores] - 1, TYPICAL_HALF_LIFE, 0)[:, None]
        self.typical[stores] += pace * (regressors - self.typical[stores])
        self.offset[stores] += np.einsum("sw,sw->s", self.typical[stores, WEEKDAYS:], change[:, WEEKDAYS:])
        scaled = (pull / np.sqrt(total)[:, None]).astype(np.float32)
        covariance -= scaled[:, :, None] * scaled[:, None, :]
        self.covariance[stores] = covariance
        return error

    def _learn_noise(self, stores: Array, residual: Array, error: Array, statement: Statement) -> None:
        surprise = np.minimum(np.abs(residual) / error, LARGEST_ERROR) / MEAN_ERROR - 1
        seen, keeps = self.deposits[stores], self.keeps[stores]
        noise = self.noise[stores] * (1 + step(seen, NOISE_HALF_LIFE, NOISE_PRIOR) * surprise)
        # The timing drowns a store's own noise, so it is taken to be the others'.
        smooth = ~self.keeps & (self.deposits > 0)
        typical = np.median(self.noise[smooth]) if smooth.any() else FIRST_NOISE / 2
        self.noise[stores] = np.where(keeps, typical, np.clip(noise, *NOISE_RANGE))
        share = self.weekday_variance[stores] / (statement.variance[stores, None] + TINY)
        by_weekday = self.weekday_noise[stores] * (
            1 + WEEKDAY_NOISE_STEP * share * (surprise * ~keeps)[:, None]
        )
        self.weekday_noise[stores] = np.clip(by_weekday, *WEEKDAY_NOISE_RANGE)

        # Without what the account expected back, and as a share of the day's takings.
        plain = np.clip(residual, -OUTLIER * error, OUTLIER * error) * statement.expected[stores]
        plain = (plain + statement.returning[stores]) / statement.takings.amount[stores]
        plain *= seen >= WEEK  # the first ones mostly show how little was known
        pace = step(np.maximum(seen - WEEK, 0), TIMING_HALF_LIFE, 0)
        self.residual_square[stores] += pace * (plain**2 - self.residual_square[stores])
        self.residual_product[stores] += pace * (
            plain * self.last_residual[stores] - self.residual_product[stores]
        )
        self.last_residual[stores] = plain
        self.deposits[stores] += 1

    def dwarfs_all(self, amount: Array) -> Array:
        """A first deposit can be held only against the other stores in its currency."""
        largest = np.full(self.codes.max() + 1, -np.inf)
        np.maximum.at(largest, self.codes[self.deposits > 0], self.level[self.deposits > 0])
        return (
            amount > np.where(np.isinf(largest), np.inf, LARGEST_FIRST_DEPOSIT * np.exp(largest))[self.codes]
        )

    def lose_sight(self, stores: Array) -> None:
        self.account.lose_sight(stores)
        self.gradient[stores] = 0

    def learn_factors(self, estimate: Estimate) -> None:
        self.recent += (1 - decay(RECENT_HALF_LIFE)) * (estimate.common - self.recent)

    def unsettle(self, store: int, error: float) -> None:
        self.covariance[store, LEVEL, LEVEL] += min(error, LARGEST_STEP) ** 2
