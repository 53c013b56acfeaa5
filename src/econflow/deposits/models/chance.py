"""The chance of a deposit."""

from econflow.deposits.models.trees import Columns, Trees
from econflow.deposits.panel import Array
from econflow.deposits.settings import PooledSettings

# Days without a deposit are few, and free trees learn single closures by heart. So the chance may only
# rise with each input, except these.
_FREE = {
    "days_idle",
    "deposits_overdue",
    "holiday",
    "miss_last",
    "ratio_yesterday",
    "share_reported",
    "ahead",
}


def fit_chance(inputs: Columns, deposited: Array, weight: Array, settings: PooledSettings) -> Trees:
    return Trees.fit(
        inputs,
        deposited,
        weight,
        settings.rounds * 3 // 4,
        bins=512,  # the rare, extreme values are the telling ones
        objective="binary:logistic",
        base_score=(weight @ deposited + 0.1) / (weight.sum() + 0.2),
        eta=0.18,
        max_depth=4,
        min_child_weight=0.5,
        reg_lambda=3,
        monotone_constraints=tuple(int(name not in _FREE) for name in inputs),
    )
