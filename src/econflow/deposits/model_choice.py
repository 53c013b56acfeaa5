"""The models' names, and the part of params.yaml that chooses one. `tune` writes a file of just that part."""

from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field, field_validator

from econflow.deposits.settings import PooledSettings
from econflow.errors import InputError, did_you_mean
from econflow.own_code import is_own
from econflow.settings import Settings, read_yaml

# Each with its class within `models`, which is imported on first use since it may bring a heavy library.
METHODS = {
    "linear": "per_store.methods.linear:Linear",
    "gam": "per_store.methods.gam:Gam",
    "elastic-net": "per_store.methods.elastic_net:ElasticNet",
    "pls": "per_store.methods.pls:Pls",
    "tree": "per_store.methods.tree:Tree",
    "forest": "per_store.methods.forest:Forest",
    "boosting": "per_store.methods.boosting:Boosting",
    "network": "per_store.methods.network:Network",
}
MODELS = {
    "pooled": "pooled.model:Pooled",
    "pooled-no-same-day": "pooled.model:PooledWithoutSameDay",
    "forecaster": "forecaster.model:Forecaster",
    "seasonal": "baselines:Seasonal",
    "mean": "baselines:Mean",
    **METHODS,
}
BASELINES = ("pooled-no-same-day", "seasonal", "mean")


class ModelChoice(Settings):
    model: str = "pooled"
    pooled: PooledSettings = Field(default_factory=PooledSettings)
    settings: dict[str, dict[str, Any]] = Field(default_factory=dict)  # of the other models, by model

    @field_validator("settings")
    @classmethod
    def _of_known_models(cls, settings: dict[str, Any]) -> dict[str, Any]:
        for name in settings:
            refuse_unknown(name)
        return settings

    @property
    def of_model(self) -> dict[str, Any]:
        return self.settings.get(self.model, {})

    def overridden(
        self,
        pooled: PooledSettings | None,
        of_model: dict[str, Any] | None = None,
        features: str | None = None,
    ) -> Self:
        own = self.of_model | (of_model or {}) | ({"features": features} if features else {})
        changes = {"settings": self.settings | {self.model: own}} | ({"pooled": pooled} if pooled else {})
        return self.model_copy(update=changes)


def chosen(path: str | Path | None, model: str | None = None, for_check: bool = False) -> ModelChoice:
    """From a file that `tune` wrote, or from params.yaml. A `model` that is given overrides the file's."""
    choice = ModelChoice() if path is None else _read(Path(path), for_check)
    if model is None or model == choice.model:
        return choice
    refuse_unknown(model)
    if path and model not in choice.settings and (model in METHODS or is_own(model)):
        raise InputError(f"{path} has no settings for {model}. Add them, or leave out --settings.")
    return choice.model_copy(update={"model": model})


def settings_yaml(model: str, settings: Settings) -> str:
    values = settings.model_dump(mode="json", exclude_none=True)
    part = {"pooled": values} if isinstance(settings, PooledSettings) else {"settings": {model: values}}
    return yaml.safe_dump({"deposits": {"model": model, **part}}, sort_keys=False)


def refuse_unknown(model: str) -> None:
    if not (is_own(model) or model in MODELS):
        raise InputError(f"There is no model '{model}'. {did_you_mean(model, MODELS)}")


def _read(path: Path, for_check: bool) -> ModelChoice:
    sections = read_yaml(path)
    section = sections.get("deposits") if isinstance(sections, dict) else None
    if not isinstance(section, dict):
        raise InputError(f"{path} has no section 'deposits'. Give params.yaml, or a file that `tune` wrote.")
    if "datasets" in section:  # all of params.yaml, whose other keys are for the stages
        of_check = (section.get("check") or {}) if for_check else {}
        section = {
            key: value for key, value in (section | of_check).items() if key in ModelChoice.model_fields
        }
    try:
        return ModelChoice(**{str(key): value for key, value in section.items()})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
