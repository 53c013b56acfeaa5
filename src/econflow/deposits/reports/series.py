"""Pack each store's daily series small enough that a page can hold thousands, and unpack one at a time."""

import base64
import datetime
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.checking.cases import SHARED, Case
from econflow.deposits.panel import Array

MAX_STORE_DAYS = 1_500_000
_STEPS = 65_534  # one more stands for unknown


def packed_series(
    days: pd.DatetimeIndex, stores: pd.Index, actual: Array, expected: Array, lower: Array, upper: Array
) -> dict[str, Any]:
    """What `series.js` draws. Arrays are days by stores. A very large chain keeps only its latest days."""
    kept = slice(-max(14, MAX_STORE_DAYS // max(1, len(stores))), None)
    values = np.stack([series[kept].T for series in (actual, expected, lower, upper)], axis=1)
    filled = np.nan_to_num(values)
    low = np.minimum(filled.min(axis=(1, 2)), 0)
    step = np.maximum(filled.max(axis=(1, 2)) - low, 1e-9) / _STEPS
    codes = np.where(
        np.isnan(values), _STEPS + 1, np.round((filled - low[:, None, None]) / step[:, None, None])
    )
    return {
        "firstDay": str(days[kept][0].date()),
        "stores": [
            [store, float(f"{start:.6g}"), float(f"{size:.6g}"), base64.b64encode(row.tobytes()).decode()]
            for store, start, size, row in zip(stores, low, step, codes.astype("<u2"), strict=True)
        ],
    }


def flagged_days(cases: Iterable[Case], since: pd.Timestamp) -> list[list[Any]]:
    """Each case's store and its days, if it reaches into the charts."""
    first = since.toordinal()
    return [
        [case.store, [str(datetime.date.fromordinal(day)) for day in sorted(days)]]
        for case in cases
        if case.flag != SHARED and (days := {entry.day for entry in case.entries if entry.day >= first})
    ]
