"""Which code made a result that is kept."""

import subprocess
from importlib.metadata import version


def origin() -> dict[str, str]:
    """The commit is empty outside a repository."""
    commit = subprocess.run(["git", "log", "-1", "--format=%h"], capture_output=True, text=True).stdout
    return {"econflow": version("econflow"), "commit": commit.strip()}
