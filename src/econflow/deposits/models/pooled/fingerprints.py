"""Tell whether the features still mean what they meant when a model was fitted.

A feature's fingerprint is a weighted sum of its values on a small made-up chain. A change to its formula, to
a half-life or to anything that it rests on moves that sum, and a mere tidying of the code does not.
"""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from econflow.deposits.features import calendar_features
from econflow.deposits.models.habits import YEAR, Day, Habits
from econflow.deposits.models.moving_averages import Memory
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.models.pooled.features import Inputs
from econflow.deposits.models.pooled.today import Today
from econflow.deposits.models.pooled.views import VIEWS
from econflow.deposits.models.week import Week
from econflow.deposits.panel import Array
from econflow.errors import InputError

# To change anything about the made-up chain is to refuse every saved model.
_STORES, _DAYS, _DAYS_A_YEAR_LATER = 12, 31, 3
_TOLERANCE = 1e-4  # the features have single precision


@cache
def fingerprints() -> dict[str, float]:
    sums: dict[str, float] = {}
    memory, peers = Memory(_STORES), _made_up_peers()
    for row, (day, amount) in enumerate(_made_up_days()):
        visible = np.where(_noise(row + 0.25) < 0.9 * (row % 5) / 4 + 0.1, amount, np.nan)
        inputs = Inputs(Today(Habits(memory, day), peers, visible))
        for kind, columns in (("amount", inputs.of_amount()), ("chance", inputs.of_chance())):
            for name, values in columns.items():
                key, weighted = f"{kind}.{name}", np.nan_to_num(values, nan=-1) @ _noise(row + 0.5)
                sums[key] = sums.get(key, 0) + float(weighted)
        inputs.learn(memory, amount)
    return sums


@cache
def code_hash() -> str:
    """Of all that the features rest on. While it is the same, the fingerprints need not be taken."""
    models = Path(__file__).parents[1]
    files = [*sorted(models.glob("*.py")), *sorted(models.glob("pooled/*.py")), models.parent / "features.py"]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def refuse_changed(fitted_with: dict[str, float], fitted_code: str | None) -> None:
    """Features that were added since do no harm, as the model does not read them."""
    if fitted_code == code_hash():
        return
    now = fingerprints()
    changed = [
        name
        for name, value in fitted_with.items()
        if not np.isclose(now.get(name, np.nan), value, rtol=_TOLERANCE, atol=_TOLERANCE)
    ]
    if changed:
        raise InputError(
            "The model was fitted with features that this econflow lacks or computes differently "
            f"({', '.join(changed[:5])}). Train it again."
        )


def _made_up_days() -> list[tuple[Day, Array]]:
    """With holidays, closures, unknown days, a change of level and a store that banks every third day."""
    days = pd.date_range("2024-01-01", periods=YEAR.slots + _DAYS_A_YEAR_LATER + 7)
    features = calendar_features(days, (np.arange(len(days) + 3) % 11 == 6)[:, None])
    store, made_up, safe = np.arange(_STORES), [], 0.0
    for row in [*range(_DAYS), *range(len(days) - _DAYS_A_YEAR_LATER, len(days))]:
        takings = 100 * (1 + store) * (0.5 + _noise(row)[0]) * (0.8 + 0.4 * _noise(row + 0.75))
        takings *= np.where((store == 1) & (row > 24), 0.2, 1) * ((row % 7 != 6) | (store < 6))
        closed = (store == 2) & (row % 9 == 4)
        amount = np.where((store == 3) & (row % 8 == 5), np.nan, takings * ~closed)
        amount[0], safe = (safe + amount[0], 0.0) if row % 3 == 0 else (0, safe + amount[0])
        of_day = {name: values[row] for name, values in features.items()}
        made_up.append((Day(days[row].toordinal() - 1, closed, of_day, Week(), store * 0), amount))
    return made_up


def _made_up_peers() -> dict[str, PeerRegression]:
    loadings = np.column_stack([_noise(-1), _noise(-2) - 0.5])
    scale, noise, informs = 0.2 + _noise(-4), 0.1 + _noise(-5), _noise(-6) < 0.9
    return {view: PeerRegression(_noise(-len(view)) / 2, scale, noise, loadings, informs) for view in VIEWS}


def _noise(seed: float) -> Array:
    """From 0 to 1. A random generator's stream may change with NumPy's version."""
    return (1 + np.sin(12.9898 * seed * (1 + np.arange(_STORES)) + 78.233 * np.arange(_STORES))) / 2
