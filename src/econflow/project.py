"""Make a project of one's own from the template, which is this repository's own project."""

import io
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from econflow.errors import InputError
from econflow.files import atomic

COPIED = (".dvcignore", ".gitignore", "data/examples", "own", "pipelines", "stages")
STUDY_FOLDERS = ("own/games", "stages/games", "stages/markov", "stages/sponsored", "stages/deposits/thesis")
WITHOUT_STUDIES = ("deposits", "daily", "index")  # sections of params.yaml, and first words of stages
LIBRARY, PIN = "src/econflow/", "requirements.txt"


def init_project(folder: Path, studies: bool = True) -> None:
    """Write the files that are missing, unless one of the project's names is taken by other content."""
    files = _project_files(studies)
    taken = [name for name, content in files.items() if _differs(folder / name, content)]
    if taken:
        raise InputError(
            f"{folder} already has its own {', '.join(taken[:5])}. Nothing was changed. "
            "Choose another folder."
        )
    if not shutil.which("git"):
        raise InputError("A project needs git. Install it.")
    for name, content in files.items():
        with atomic(folder / name) as partial:
            partial.write_bytes(content)
    if not (folder / ".git").exists():
        _run(folder, "git", "init", "--quiet")
    if not (folder / ".dvc").exists():
        _run(folder, sys.executable, "-m", "dvc", "init", "--quiet")
        for setting in ("core.analytics", "core.check_update"):
            _run(folder, sys.executable, "-m", "dvc", "config", setting, "false")


def _project_files(studies: bool) -> dict[str, bytes]:
    packed = Path(__file__).parent / "template"
    template = packed if packed.exists() else Path(__file__).parents[2]  # in a checkout
    files = {
        name: file.read_bytes()
        for part in COPIED
        for file in sorted([template / part, *(template / part).rglob("*")])
        if file.is_file() and "__pycache__" not in file.relative_to(template).parts
        for name in [file.relative_to(template).as_posix()]
        if studies or not name.startswith(STUDY_FOLDERS)
    }
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 110
    yaml.representer.add_representer(
        type(None), lambda to, _: to.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    graph, params = (yaml.load(template / name) for name in ("dvc.yaml", "params.yaml"))
    for entries in () if studies else (graph["stages"], params):
        for name in [name for name in entries if name.partition("-")[0] not in WITHOUT_STUDIES]:
            del entries[name]
    for stage in graph["stages"].values():
        _pin_library(stage.get("do", stage))
    for name, content in {"dvc.yaml": graph, "params.yaml": params}.items():
        yaml.dump(content, buffer := io.BytesIO())
        files[name] = buffer.getvalue()
    return files | {PIN: f"econflow=={version('econflow')}\n".encode()}


def _pin_library(stage: dict[str, Any]) -> None:
    """An installed library is no file of the project, so its pinned version stands in for it."""
    stage["deps"] = [*(path for path in stage["deps"] if not path.startswith(LIBRARY)), PIN]


def _differs(path: Path, content: bytes) -> bool:
    return path.exists() and (path.is_dir() or path.read_bytes() != content)


def _run(folder: Path, *command: str) -> None:
    environment = os.environ | {"DVC_NO_ANALYTICS": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise InputError(f"`{' '.join(command)}` failed in {folder}: {done.stderr.strip()}")
