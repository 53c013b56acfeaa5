"""For loss prevention: the stores by how much they have been short over the last weeks."""

import numpy as np
import pandas as pd

from econflow.deposits.checking.account import TINY
from econflow.deposits.checking.cases import NEVER, SHORT_OF_TAKINGS
from econflow.deposits.checking.lasting import (
    FEWEST_IN_REFERENCE,
    KEPT_DAYS,
    RANKED_WEEKS,
    REFERENCE_DAYS,
    chance_variance,
)
from econflow.deposits.checking.signals import PATIENCE
from econflow.deposits.checking.standing import Standing
from econflow.deposits.checking.watch import Watch
from econflow.deposits.models.week import WEEK

INTERVAL_ERRORS = 2.5  # standard errors that hold about 95% of honest stores, whose levels have long tails
_COLUMNS = ["weeks", "rank", "store", "shortfall", "lower", "upper", "share", "customer"]


def ranking(watch: Watch, standings: list[Standing], day: int) -> pd.DataFrame:
    """Against each store's level in the weeks before, or before its case, and without what is explained.

    They are ranked by the lower bound, so that a large and erratic store does not lead by its noise.
    """
    known, stores, rate = watch.known, watch.panel.stores, watch.panel.rate_on(-1)
    lasting, regression = known.lasting, known.regression
    shape, deposited, steady = (
        lasting.latest(ring, day, KEPT_DAYS) for ring in (lasting.shape, lasting.deposited, lasting.steady)
    )
    missing = (known.banking.patience < PATIENCE) * known.account.safe * known.levels.held
    missing_days = np.maximum(day - known.banking.last_banked, 1)
    tables = []
    for weeks in RANKED_WEEKS:
        days, before = weeks * WEEK, slice(weeks * WEEK, weeks * WEEK + REFERENCE_DAYS)
        counts = steady[:, before] > 0
        reference, window = (shape[:, before] * counts).sum(axis=1), shape[:, :days].sum(axis=1)
        level = steady[:, before].sum(axis=1) / (reference + TINY)
        is_held = ~np.isnan(lasting.level_before)
        level = np.where(is_held, np.exp(lasting.level_before), level)
        expected = level * window + missing * np.minimum(days / missing_days, 1)
        shortfall = expected - deposited[:, :days].sum(axis=1)
        for standing in standings:
            if (
                standing.explained
                and not standing.case.is_against_tills
                and (store := watch.docket.positions.get(standing.case.store)) is not None
            ):
                shortfall[store] -= sum(money for of_day, money in standing.explained if of_day > day - days)
        for case in (
            each.case for each in standings if each.case.flag == SHORT_OF_TAKINGS and each.case.ended == NEVER
        ):
            if (store := watch.docket.positions.get(case.store)) is not None:
                shortfall[store] += sum(entry.money for entry in case.entries if entry.day > day - days)
        reference = np.where(is_held, np.maximum(reference, REFERENCE_DAYS / 2), reference)
        variance = chance_variance(window, reference, regression.noise**2, regression.timing_variance)
        margin = (
            INTERVAL_ERRORS * expected * np.sqrt(variance + lasting.drift_variance(np.array([days]))[:, 0])
        )
        table = pd.DataFrame(
            {
                "weeks": weeks,
                "store": stores.index,
                "shortfall": shortfall / rate,
                "lower": (shortfall - margin) / rate,
                "upper": (shortfall + margin) / rate,
                "share": shortfall / (expected + TINY),
                "customer": stores["customer"].array,
            }
        )[(is_held | (counts.sum(axis=1) >= FEWEST_IN_REFERENCE)) & (expected > 0)]
        table = table.sort_values("lower", ascending=False, kind="stable")
        tables.append(table.assign(rank=np.arange(1, len(table) + 1)))
    return pd.concat(tables, ignore_index=True)[_COLUMNS]
