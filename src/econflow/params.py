"""Read one area's section of params.yaml."""

import datetime
import json
import re
from pathlib import Path
from typing import Any, TypeVar

from econflow.errors import InputError, did_you_mean
from econflow.settings import Settings, read_yaml

PARAMS = Path("params.yaml")
AREAS = ("deposits", "daily", "games", "learning", "thesis", "markov", "sponsored")
# The stages depend on these folders. An edit to a file elsewhere would leave their old results standing.
OWN_CODE = {
    "deposits": "own/deposits",
    "thesis": "own/deposits",
    "games": "own/games",
    "learning": "own/games",
}

Section = TypeVar("Section", bound=Settings)


def read_params(path: Path = PARAMS) -> dict[str, Any]:
    """All sections, as they are written."""
    sections = read_yaml(path)
    if not isinstance(sections, dict):
        raise InputError(f"{path} must hold one section an area, such as 'deposits:'.")
    for key in sections:
        if key not in AREAS:
            raise InputError(f"{path}: Unknown section '{key}'. {did_you_mean(str(key), AREAS)}")
    _refuse_dates(sections, f"{path}: ")
    return sections


def _refuse_dates(value: Any, place: str) -> None:
    """DVC does, and would only find them once the work is done."""
    if isinstance(value, datetime.date):
        raise InputError(f'{place.rstrip(".")} must be in quotes, as "{value}". DVC takes no bare dates.')
    for key, item in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        _refuse_dates(item, f"{place}{key}.")


def load_params(area: str, schema: type[Section], path: Path = PARAMS) -> Section:
    """The section `area` of the file, validated against `schema`."""
    sections = read_params(path)
    if not isinstance(sections.get(area), dict):
        raise InputError(f"{path} has no section '{area}' with settings. Add it.")
    written = json.dumps(sections[area], default=str, skipkeys=True)
    for file in map("".join, re.findall(r'"([^"]+\.py):\w+"|"stage": "([^"]+\.ya?ml)"', written)):
        if area in OWN_CODE and not Path(file).is_relative_to(OWN_CODE[area]):
            raise InputError(f"{path} names {file}. Move it to {OWN_CODE[area]}, where DVC sees its edits.")
    try:
        return schema(**{str(key): value for key, value in sections[area].items()})
    except InputError as error:
        raise InputError(f"{path}, section '{area}': {error}") from None
