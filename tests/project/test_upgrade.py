"""`econflow upgrade`, on a project of release 0.1.0 and on one of this release."""

import json
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from econflow import read_params
from econflow.project import upgrading
from econflow.project.origin import source_line

ROOT = Path(__file__).parents[2]


@pytest.fixture
def released(tmp_path):
    with tarfile.open(ROOT / "tests/released/v1/project.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def contents(folder, *patterns):
    return {
        file: file.read_bytes() for pattern in patterns for file in folder.glob(pattern) if file.is_file()
    }


def only(values, keys):
    """Without the settings that are new."""
    return {key: only(values[key], each) for key, each in keys.items()} if isinstance(keys, dict) else values


def test_a_released_project_goes_on_with_its_case_open_and_its_days_untouched(
    released, econflow, shell, with_server
):
    kept = ("exports/*", "archive/shop/2*/*", "data/daily/shop/*/*")
    before, settings = contents(released, *kept), read_params(released / "params.yaml")
    assert "You have changed" not in econflow("upgrade", cwd=released).stdout
    assert econflow("upgrade", released).stdout == "The project is up to date.\n"
    settings["daily"]["dataset"] = "shop"  # which was the last
    upgraded = read_params(released / "params.yaml")
    assert upgraded["deposits"]["forecast"]["days"] == 28 and upgraded["daily"]["forecast"] is False
    assert only(upgraded, settings) == settings
    shell(released, sys.executable, "-m", "pipelines.deposits", "--through", "2024-04-30", env=with_server)
    assert before.items() <= contents(released, *kept).items()
    assert len(list(released.glob("archive/shop/2*"))) == 4
    cases = pd.read_csv(released / "archive/shop/2024-04-30-r1/cases.csv").set_index("store")
    assert cases.loc["S02", "date"] == "2024-04-22"
    assert cases.loc["S02", "decision"] != "explained"
    shell(released, "dvc", "repro", "deposits-check@shop")


def test_the_users_changes_stay_and_are_named(released, econflow):
    stage, flow = released / "stages/deposits/check.py", released / "pipelines/deposits.py"
    stage.write_text(mine := stage.read_text() + "print('mine')\n")
    flow.write_bytes(flow.read_bytes().replace(b"\n", b"\r\n"))
    (released / "requirements.txt").write_text("econflow==0.2.0\nlightgbm==4.5\n")
    params = released / "params.yaml"
    params.write_text(
        params.read_text().replace("ridge: 3.0", "ridge: 7  # ours").replace("  checked_days: 14\n", "")
    )
    said = econflow("upgrade", released).stdout
    assert said.partition("You have changed")[2].splitlines()[1:] == ["  stages/deposits/check.py"]
    assert stage.read_text() == mine
    assert stage.with_suffix(".py.new").read_text() == (ROOT / "stages/deposits/check.py").read_text()
    assert flow.read_text() == (ROOT / "pipelines/deposits.py").read_text()
    lines = [line for line in (released / "requirements.txt").read_text().splitlines() if line[0] != "#"]
    assert lines == [f"econflow @ {ROOT.as_uri()}", "-c constraints.txt", "lightgbm==4.5"]
    assert "ridge: 7  # ours" in params.read_text()
    assert "checked_days: 14" in params.read_text()


def test_settings_that_nothing_reads_any_more_are_taken_out(released, econflow):
    params = released / "params.yaml"
    old = (
        "learning:\n  seconds_a_run: {'default:100': 5.6}\n  profiles: {quick: {max_error: 0.01, pool: {}}}\n"
    )
    params.write_text(params.read_text() + old)
    assert "learning.profiles.quick.max_error" in econflow("upgrade", released).stdout
    assert read_params(params)["learning"] == {"profiles": {"quick": {"pool": {}}}}


def test_a_later_release_replaces_and_removes_only_what_is_unchanged(econflow, tmp_path, monkeypatch):
    econflow("init", tmp_path, "--no-studies")
    assert f"pandas=={pd.__version__}" in (tmp_path / "constraints.txt").read_text()
    assert "econflow upgrade" in (tmp_path / "README.md").read_text()
    assert econflow("upgrade", tmp_path).stdout == "The project is up to date.\n"
    later = upgrading.template_files(studies=False) | {"stages/index.py": b"later"}
    del later["pipelines/research.py"], later["pipelines/graph.py"]
    (tmp_path / "pipelines/graph.py").write_text("mine")
    monkeypatch.setattr(upgrading, "template_files", lambda studies: dict(later))
    assert upgrading.upgrade_project(tmp_path) == upgrading.Upgrade(
        ["stages/index.py"], ["pipelines/research.py"], ["pipelines/graph.py"]
    )
    assert (tmp_path / "pipelines/graph.py").read_text() == "mine"
    (tmp_path / ".econflow.json").write_text(json.dumps({"version": 99}))
    assert "Upgrade econflow" in econflow("upgrade", tmp_path, fails=True).stderr
    assert "no project" in econflow("upgrade", tmp_path / "stages", fails=True).stderr


@pytest.mark.parametrize(
    ("origin", "line"),
    [
        (
            {"url": "file:///wheels/econflow.whl", "archive_info": {}},
            "econflow @ file:///wheels/econflow.whl",
        ),
        (
            {"url": "https://example.org/e.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "econflow @ git+https://example.org/e.git@abc",
        ),
        ({}, "# econflow"),
    ],
)
def test_the_requirement_never_asks_the_index_for_the_name(origin, line):
    assert source_line(origin).startswith(line)
