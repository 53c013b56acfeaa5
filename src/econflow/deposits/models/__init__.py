"""The models, by name. To add one, subclass `Model` and list it here."""

from econflow.deposits.models.amount import AmountModel
from econflow.deposits.models.base import Model
from econflow.deposits.models.baselines import Mean, Seasonal
from econflow.deposits.models.error_law import ErrorLaw
from econflow.deposits.models.estimator import Estimator
from econflow.deposits.models.peers import PeerRegression
from econflow.deposits.models.pooled import Pooled, PooledWithoutSameDay
from econflow.deposits.models.trees import Trees
from econflow.deposits.settings import PooledSettings
from econflow.errors import InputError, did_you_mean

MODELS: dict[str, type[Model]] = {kind.name: kind for kind in (Pooled, PooledWithoutSameDay, Seasonal, Mean)}
BASELINES = (PooledWithoutSameDay.name, Seasonal.name, Mean.name)
# Besides the models, the only classes that a saved file may name.
STORED_PARTS = (AmountModel, ErrorLaw, Estimator, PeerRegression, PooledSettings, Trees)


def make_model(name: str, pooled: PooledSettings | None = None) -> Model:
    if name not in MODELS:
        raise InputError(f"There is no model '{name}'. {did_you_mean(name, MODELS)}")
    kind = MODELS[name]
    return kind(pooled) if issubclass(kind, Pooled) else kind()


def models_to_compare(name: str, pooled: PooledSettings | None = None) -> list[Model]:
    """The named model, and then its baselines."""
    return [make_model(each, pooled) for each in dict.fromkeys([name, *BASELINES])]
