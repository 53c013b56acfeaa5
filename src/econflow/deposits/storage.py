"""Store a fitted model as a zip archive of JSON and plain arrays. Loading it runs no code from the file."""

import dataclasses
import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.models.base import Model
from econflow.errors import InputError
from econflow.files import atomic, refuse_newer
from econflow.settings import Settings

VERSION = 1
MANIFEST = "model.json"


def save_model(model: object, path: Path) -> None:
    arrays: list[np.ndarray] = []
    manifest = {"format": "econflow.deposits.model", "version": VERSION, "model": _encode(model, arrays)}
    # A bare ZipInfo has a fixed date, so that the same model gives the same bytes.
    with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest))
        for index, array in enumerate(arrays):
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{index}.npy"), buffer.getvalue())


def load_model(path: str | Path, kind: type | None = None) -> Any:
    """A model, or a checker with its models, as it was saved. A model of one's own needs its `kind`."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            refuse_newer(path, manifest["version"], VERSION)
            return _decode(manifest["model"], archive, _storable_classes(manifest["model"]["class"], kind))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError):
        raise InputError(
            f"{path} is no saved model, or is damaged. Make one with `econflow deposits train`."
        ) from None


def _storable_classes(saved: str, own: type | None) -> dict[str, type]:
    from econflow.deposits.checking.checker import STORED_PARTS as CHECKER_PARTS
    from econflow.deposits.models import METHODS, MODELS, STORED_PARTS, model_kind

    methods = [own] if own else [model_kind(name) for name, at in METHODS.items() if at.endswith(f".{saved}")]
    methods += [kind.settings_kind for kind in methods if hasattr(kind, "settings_kind")]
    return {kind.__name__: kind for kind in (*MODELS.values(), *STORED_PARTS, *CHECKER_PARTS, *methods)}


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, pd.Timestamp):
        return {"day": str(value.date())}
    if isinstance(value, dict):
        return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, Settings):
        return {"class": type(value).__name__, "settings": value.model_dump(mode="json")}
    if isinstance(value, Model) or dataclasses.is_dataclass(value):
        state = {name: item for name, item in vars(value).items() if not name.startswith("_")}
        return {"class": type(value).__name__, "state": _encode(state, arrays)}
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, archive: zipfile.ZipFile, classes: dict[str, type]) -> Any:
    match value:
        case {"array": index}:
            return np.load(io.BytesIO(archive.read(f"{index}.npy")), allow_pickle=False)
        case {"day": day}:
            return pd.Timestamp(day)
        case {"dict": items}:
            return {key: _decode(item, archive, classes) for key, item in items.items()}
        case {"class": name, "settings": settings}:
            return classes[name](**settings)
        case {"class": name, "state": state}:
            instance: Any = object.__new__(classes[name])
            vars(instance).update(_decode(state, archive, classes))
            return instance
        case list():
            return [_decode(item, archive, classes) for item in value]
    return value
