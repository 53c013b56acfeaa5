"""A user's model, named as file.py:Class."""

import inspect
import runpy
from pathlib import Path
from typing import Any

from econflow.deposits.models.base import Model
from econflow.errors import InputError, did_you_mean


def model_from_file(address: str) -> type[Model]:
    file, _, member = address.rpartition(":")
    if not Path(file).is_file():
        raise InputError(f"There is no file {file}. Check the path.")
    try:
        contents = runpy.run_path(file)
    except Exception as error:
        raise InputError(f"Loading {file} failed with {type(error).__name__}: {error}") from None
    models: dict[str, Any] = {
        name: kind for name, kind in contents.items() if inspect.isclass(kind) and Model in kind.__mro__
    }
    if member not in models:
        own = [name for name, kind in models.items() if kind.__module__ == contents["__name__"]]
        hint = did_you_mean(member, own) if own else "Define a subclass of StoreModel."
        raise InputError(f"{file} defines no model '{member}'. {hint}")
    kind = models[member]
    if missing := sorted(kind.__abstractmethods__) + ([] if hasattr(kind, "name") else ["name"]):
        raise InputError(f"{address} lacks `{missing[0]}`. Add it to the class.")
    return kind
