import json

import pytest


@pytest.fixture(scope="session")
def games(econflow):
    """Run a games command with --json, and return its object."""
    return lambda *arguments, **options: json.loads(econflow("games", *arguments, "--json", **options).stdout)


@pytest.fixture
def strategy_file(tmp_path):
    """Write a class `Mine` with this body, and return its name on the command line."""

    def write(body, name="mine.py"):
        lines = "".join(f"    {line}\n" for line in body)
        (tmp_path / name).write_text(f"import random\n\nclass Mine:\n{lines}")
        return f"{tmp_path / name}:Mine"

    return write


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
