"""The files of a project, as this release makes them."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from econflow.project.origin import CONSTRAINTS, REQUIREMENTS, constraints, requirements

PARAMS, EXAMPLES = "params.yaml", "data/examples"
COPIED = (".dvcignore", ".gitignore", EXAMPLES, "data/takings", "own", "pipelines", "results", "stages")
STUDY_FOLDERS = (
    "own/games",
    "results",
    "stages/games",
    "stages/markov",
    "stages/sponsored",
    "stages/deposits/thesis",
)
WITHOUT_STUDIES = ("deposits", "daily", "index")  # sections of params.yaml, and first words of stages
LIBRARY = "src/econflow/"


def template_files(studies: bool) -> dict[str, bytes]:
    package = Path(__file__).parents[1]
    template = (
        package / "template" if (package / "template").exists() else package.parents[1]
    )  # in a checkout
    files = {
        name: file.read_bytes()
        for part in COPIED
        for file in sorted([template / part, *(template / part).rglob("*")])
        if file.is_file() and "__pycache__" not in file.relative_to(template).parts
        for name in [file.relative_to(template).as_posix()]
        if studies or not name.startswith(STUDY_FOLDERS)
    }
    graph, params = (round_trip().load(template / name) for name in ("dvc.yaml", PARAMS))
    for entries in () if studies else (graph["stages"], params):
        for name in [name for name in entries if name.partition("-")[0] not in WITHOUT_STUDIES]:
            del entries[name]
    for stage in graph["stages"].values():
        _pin_library(stage.get("do", stage))
    return files | {
        "dvc.yaml": as_yaml(graph),
        PARAMS: as_yaml(params),
        "README.md": Path(__file__).with_name("project_readme.md").read_bytes(),
        REQUIREMENTS: requirements().encode(),
        CONSTRAINTS: constraints().encode(),
    }


def round_trip() -> YAML:
    """Keeps comments, quotes and order."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 110
    yaml.representer.add_representer(
        type(None), lambda to, _: to.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def as_yaml(content: Any) -> bytes:
    round_trip().dump(content, buffer := io.BytesIO())
    return buffer.getvalue()


def _pin_library(stage: dict[str, Any]) -> None:
    """An installed library is no file of the project, so the file that names it stands in for it."""
    stage["deps"] = [*(path for path in stage["deps"] if not path.startswith(LIBRARY)), REQUIREMENTS]
