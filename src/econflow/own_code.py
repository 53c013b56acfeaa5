"""Load a user's own model or strategy, named as file.py:Name."""

import inspect
import runpy
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from econflow.errors import InputError, did_you_mean


def is_own(name: str) -> bool:
    return name.rpartition(":")[0].endswith(".py")


def load_member(address: str, is_candidate: Callable[[Any], bool], how_to_define: str) -> Any:
    """Run the file, and return what it defines under that name. Candidates are offered for a misspelt one."""
    file, _, member = address.rpartition(":")
    if not (path := Path(file)).is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    # As when Python runs a script, the file may import its neighbours.
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        contents = runpy.run_path(file)
    except (Exception, SystemExit) as error:
        raise failure(f"Loading {path}", error) from None
    if member not in contents:
        known = [name for name, value in contents.items() if is_candidate(value)]
        raise InputError(
            f"{path} defines no '{member}'. {did_you_mean(member, known) if known else how_to_define}"
        )
    return contents[member]


def files_around(kind: type) -> list[Path]:
    """The Python files in the folders where a class's methods are written, any of which it may import."""
    methods = [value for base in kind.__mro__ for value in vars(base).values() if inspect.isfunction(value)]
    files = [Path(method.__code__.co_filename) for method in methods]
    return sorted({file for own in set(files) if own.is_file() for file in own.resolve().parent.glob("*.py")})


def failure(doing: str, error: BaseException) -> InputError:
    """The message for an exception in a user's code, with its place instead of a traceback."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if frame.filename[0] != "<"]
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return InputError(f"{doing} failed with {type(error).__name__}: {error}{place}. Mend that code.")
