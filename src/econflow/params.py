"""Read one area's section of params.yaml."""

import json
import re
from pathlib import Path
from typing import TypeVar

import yaml

from econflow.errors import InputError, did_you_mean
from econflow.settings import Settings

AREAS = ("deposits", "daily", "games", "learning", "thesis", "markov", "sponsored")
# The stages depend on these folders. An edit to a file elsewhere would leave their old results standing.
OWN_CODE = {
    "deposits": "own/deposits",
    "thesis": "own/deposits",
    "games": "own/games",
    "learning": "own/games",
}

Section = TypeVar("Section", bound=Settings)


def load_params(area: str, schema: type[Section], path: Path = Path("params.yaml")) -> Section:
    """The section `area` of the file, validated against `schema`."""
    try:
        sections = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(sections, dict):
        raise InputError(f"{path} must hold one section an area, such as '{area}:'.")
    for key in sections:
        if key not in AREAS:
            raise InputError(f"{path}: Unknown section '{key}'. {did_you_mean(str(key), AREAS)}")
    if not isinstance(sections.get(area), dict):
        raise InputError(f"{path} has no section '{area}' with settings. Add it.")
    for file in re.findall(r'"([^"]+\.py):\w+"', json.dumps(sections[area], default=str, skipkeys=True)):
        if area in OWN_CODE and not Path(file).is_relative_to(OWN_CODE[area]):
            raise InputError(f"{path} names {file}. Move it to {OWN_CODE[area]}, where DVC sees its edits.")
    try:
        return schema(**{str(key): value for key, value in sections[area].items()})
    except InputError as error:
        raise InputError(f"{path}, section '{area}': {error}") from None
