"""The format of saved policies and checkpoints: NumPy archives of plain arrays, with a JSON header."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from econflow.errors import InputError
from econflow.files import atomic

FORMAT, VERSION = "econflow.games", 2

Arrays = dict[str, np.ndarray]


def write_archive(path: Path, header: dict[str, Any], arrays: Mapping[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, **header})
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, header=np.array(text), **arrays)


def read_archive(path: Path) -> tuple[dict[str, Any], Arrays]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(str(arrays.pop("header")))
        known, newer = header["format"] == FORMAT, header["version"] > VERSION
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        known = False
    if not known:
        raise unreadable(path)
    if newer:
        raise InputError(f"{path} was saved by a newer econflow. Upgrade econflow to read it.")
    return header, arrays


def unreadable(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, or no saved policy. Make one with `econflow games solve --save` or "
        "`econflow games learn --save`. For a strategy in Python, write file.py:Name."
    )


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Arrays) -> Arrays:
    """Undo `prefixed`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
