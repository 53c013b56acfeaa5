"""A Gaussian process over days, shared by many series.

Its covariance K is a weighted sum of patterns. With K = LL', a series is y = Lz for independent shocks z,
and the forecast of day t from the days before o is L[t, :o] z[:o]. Its error is L[t, o:] z[o:].
So one factorisation serves every series and lead.
"""

import numpy as np
import pandas as pd
from scipy import linalg

from econflow.deposits.panel import Array

ROUNDS = 8  # stopping early keeps the weights of rare patterns from fitting single days
PRIOR = 0.3  # observations, imagined to bear out each first weight, so that no single day sets a rare one
STEP_RANGE = (0.2, 5)  # of the factor on a weight in one round, so that the iteration cannot overshoot
SERIES_TO_FIT = 150  # more take longer, and give the same weights
LEAST_SEEN = 0.3  # of an average day's series; a day with fewer, such as a Sunday, is left out of the fit
LONGEST_FILL = 3  # days; a longer gap is no day off, and gets the mean
FIRST_NOISE_SHARE = 1 / 3
BLOCK = 64  # days, which the earlier ones reach in one product of matrices
LARGEST_SHOCK = 3  # standard deviations; a larger one is a slip, and must not carry on
UNSEEN_VARIANCE = 30  # times the usual, so that a day on which nothing was seen tells nothing
JITTER = 1e-4  # keeps the covariance positive definite in single precision


def fit_weights(patterns: Array, series: Array) -> Array:
    """The patterns' weights, by a fixed-point iteration towards the likeliest. The first is noise."""
    days = np.flatnonzero((~np.isnan(series)).mean(axis=1) > LEAST_SEEN * (~np.isnan(series)).mean())
    sample = pd.DataFrame(series[days, :: 1 + series.shape[1] // SERIES_TO_FIT])
    y = sample.interpolate(limit=LONGEST_FILL, limit_direction="both").fillna(0).to_numpy(np.float32)
    variance, cells = (y**2).mean() + 1e-8, (days[:, None] * patterns.shape[1] + days).ravel()
    flat = patterns.reshape(len(patterns), -1)
    weights = np.append(FIRST_NOISE_SHARE, np.full(len(flat) - 1, 1 / len(flat))).astype(np.float32)
    first, both = weights.copy(), np.zeros((2, flat.shape[1]), dtype=np.float32)
    for _ in range(ROUNDS):
        inverse = linalg.inv(_jittered((weights @ flat)[cells].reshape(len(days), -1)), assume_a="pos")
        pull = inverse @ y
        both[0, cells], both[1, cells] = (pull @ pull.T).ravel() / (y.shape[1] * variance), inverse.ravel()
        observed, expected = (flat @ each for each in both)
        prior = PRIOR / y.shape[1] / weights
        weights *= np.clip((observed + prior * first / weights) / (expected + prior), *STEP_RANGE)
    return weights * variance


class Process:
    """The process, given `series` on the first days of its covariance, with NaN where not seen."""

    def __init__(self, covariance: Array, series: Array) -> None:
        covariance, known = _jittered(covariance.astype(float)), len(series)
        unseen = np.flatnonzero(np.isnan(series).all(axis=1))
        covariance[unseen, unseen] *= UNSEEN_VARIANCE
        factor = np.linalg.cholesky(covariance).astype(np.float32)
        self.error = np.diag(factor)  # of each day's forecast from the days before
        self.usual_error = float(np.median(np.delete(self.error[:known], unseen)))
        # Of a known day that forecast, and of a later one that from all known days.
        self.mean = np.zeros((len(factor), series.shape[1]), dtype=np.float32)
        carried = np.zeros(series.shape, dtype=np.float32)
        for first in range(0, known, BLOCK):
            days = range(first, min(first + BLOCK, known))
            self.mean[days] = factor[days, :first] @ carried[:first]
            for day in days:
                self.mean[day] += factor[day, first:day] @ carried[first:day]
                shock = (series[day] - self.mean[day]) / self.error[day]
                carried[day] = np.where(np.isnan(shock), 0, shock.clip(-LARGEST_SHOCK, LARGEST_SHOCK))
        self.mean[known:] = factor[known:, :known] @ carried
        self.shocks = ((series - self.mean[:known]) / self.error[:known, None]).astype(np.float32)
        self.response = factor[known:, known:].copy()  # of the later days to their own shocks


def _jittered(covariance: Array) -> Array:
    covariance[np.diag_indices(len(covariance))] *= 1 + JITTER
    return covariance
