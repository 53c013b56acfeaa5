"""The part of params.yaml that chooses a model and its settings. `tune` writes a file of just that part."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, field_validator

from econflow.deposits.models import MODELS, is_own, refuse_unknown
from econflow.deposits.settings import PooledSettings
from econflow.errors import InputError
from econflow.settings import Settings


class ModelChoice(Settings):
    model: str = "pooled"
    pooled: PooledSettings = Field(default_factory=PooledSettings)
    settings: dict[str, dict[str, Any]] = Field(default_factory=dict)  # of the other models, by model

    @field_validator("settings")
    @classmethod
    def _of_known_models(cls, settings: dict[str, Any]) -> dict[str, Any]:
        for name in settings:
            _refuse_misspelt(name)
        return settings

    @property
    def of_model(self) -> dict[str, Any]:
        return self.settings.get(self.model, {})


def chosen(path: Path | None, model: str | None) -> ModelChoice:
    """From a file that `tune` wrote, or from params.yaml. A `model` that is given overrides the file's."""
    choice = ModelChoice() if path is None else _read(path)
    if model is None or model == choice.model:
        return choice
    _refuse_misspelt(model)
    if path and model not in choice.settings and model not in MODELS:
        raise InputError(f"{path} has no settings for {model}. Add them, or leave out --settings.")
    return choice.model_copy(update={"model": model})


def settings_yaml(model: str, settings: Settings) -> str:
    values = settings.model_dump(mode="json", exclude_none=True)
    part = {"pooled": values} if isinstance(settings, PooledSettings) else {"settings": {model: values}}
    return yaml.safe_dump({"deposits": {"model": model, **part}}, sort_keys=False)


def _refuse_misspelt(model: str) -> None:
    if not is_own(model):
        refuse_unknown(model)


def _read(path: Path) -> ModelChoice:
    try:
        sections = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    section = sections.get("deposits") if isinstance(sections, dict) else None
    if not isinstance(section, dict):
        raise InputError(f"{path} has no section 'deposits'. Give params.yaml, or a file that `tune` wrote.")
    if "datasets" in section:  # all of params.yaml, whose other keys are for the stages
        section = {key: value for key, value in section.items() if key in ModelChoice.model_fields}
    try:
        return ModelChoice(**{str(key): value for key, value in section.items()})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
