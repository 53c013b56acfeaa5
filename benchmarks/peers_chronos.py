"""Amazon's pretrained Chronos-2, as published: 800 days of context, and holidays as a covariate."""

from functools import cache

import numpy as np
from chronos import Chronos2Pipeline

from econflow.deposits.public_holidays import holiday_matrix

CONTEXT_DAYS = 800


@cache
def pipeline():
    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def forecasts(panel, origins, days):
    """Origins by days ahead by stores: the mean over its quantiles."""
    holiday = np.broadcast_to(holiday_matrix(panel.days, panel.stores), panel.amount.shape)
    results = []
    for origin in origins:
        past, future = slice(max(0, origin - CONTEXT_DAYS), origin), slice(origin, origin + days)
        inputs = [
            {
                "target": amounts[past].astype(np.float32),
                "past_covariates": {"holiday": own[past].astype(np.float32)},
                "future_covariates": {"holiday": own[future].astype(np.float32)},
            }
            for amounts, own in zip(panel.amount.T, holiday.T, strict=True)
        ]
        quantiles = pipeline().predict(inputs, prediction_length=days)
        results.append(np.array([each[0].mean(axis=0).numpy() for each in quantiles]).T.clip(0))
    return np.array(results)
