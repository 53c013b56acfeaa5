"""The models, by name. To add one, subclass `Model` or `StoreModel` and list it here."""

from importlib import import_module
from typing import Any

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
# One regression a store. Each is imported on first use, since it brings a heavy library.
METHODS = {
    "linear": "linear.Linear",
    "gam": "gam.Gam",
    "elastic-net": "elastic_net.ElasticNet",
    "pls": "pls.Pls",
    "tree": "tree.Tree",
    "forest": "forest.Forest",
    "boosting": "boosting.Boosting",
    "network": "network.Network",
}
BASELINES = (PooledWithoutSameDay.name, Seasonal.name, Mean.name)
# Besides the models, the only classes that a saved file may name.
STORED_PARTS = (AmountModel, ErrorLaw, Estimator, PeerRegression, PooledSettings, Trees)


def is_own(name: str) -> bool:
    """Whether the name is that of a user's model, file.py:Class."""
    return ".py:" in name


def refuse_unknown(name: str) -> None:
    if name not in (known := [*MODELS, *METHODS]):
        raise InputError(f"There is no model '{name}'. {did_you_mean(name, known)}")


def model_kind(name: str) -> type[Model]:
    if is_own(name):
        from econflow.deposits.thesis.own_models import model_from_file

        if (kind := model_from_file(name)).name in BASELINES:
            raise InputError(f"{name} has the name of the baseline '{kind.name}'. Give it another `name`.")
        return kind
    refuse_unknown(name)
    if name in MODELS:
        return MODELS[name]
    module, member = METHODS[name].split(".")
    return getattr(import_module(f"econflow.deposits.thesis.methods.{module}"), member)


def make_model(name: str, pooled: PooledSettings | None = None, **settings: Any) -> Model:
    """`settings` override the model's defaults, which for a pooled model are `pooled`."""
    kind: Any = model_kind(name)
    if hasattr(kind, "settings_kind"):
        return kind(kind.settings_kind(**settings))
    if "features" in settings:
        from econflow.deposits.thesis.feature_sets import known_feature_set

        known_feature_set(settings.pop("features"))
        if kind is not Mean:  # the thesis's benchmark, which is the same on every feature set
            raise InputError(
                f"{name} takes no feature set. Leave it out, or choose from: {', '.join(METHODS)}."
            )
    if issubclass(kind, Pooled):
        return kind(PooledSettings(**dict(pooled or ()) | settings))
    if settings:
        raise InputError(f"{name} has no settings. Leave out {', '.join(settings)}.")
    return kind()


def models_to_compare(name: str, pooled: PooledSettings | None = None, **settings: Any) -> list[Model]:
    """The named model with its `settings`, and then its baselines."""
    baselines = [make_model(each, pooled) for each in BASELINES if each != name]
    return [make_model(name, pooled, **settings), *baselines]


def failed_stores(model: Model) -> dict[str, dict[str, str]]:
    """The entry of the metrics that names the stores on which the model fell back to their mean, if any."""
    failures = getattr(model, "failures", None)
    return {"failed_stores": failures} if failures else {}
