"""A project of one's own, through real DVC and the research flow."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from econflow.errors import InputError
from econflow.params import load_params
from econflow.settings import Settings

ROOT = Path(__file__).parents[2]

FLOW = (sys.executable, "-m", "pipelines.research")


@pytest.fixture(scope="module")
def project(new_project, chain, shell, tmp_path_factory):
    folder = new_project(tmp_path_factory.mktemp("graph"))
    chain(stores=5, days=70).to_csv(folder / "exports/ledger.csv", index=False, sep=";", decimal=",")
    for setting in (("user.name", "test"), ("user.email", "test@localhost")):
        shell(folder, "git", "config", *setting)
    commit(shell, folder)
    shell(folder, "dvc", "repro")
    commit(shell, folder)
    return folder


def commit(shell, folder):
    shell(folder, "git", "add", ".")
    shell(folder, "git", "commit", "-m", "Step")


def test_repro_ends_with_linked_reports_and_then_does_nothing(project, shell, open_page):
    links = open_page(project / "reports/index.html").locator("a").all()
    assert len(links) == 4
    assert all((project / "reports" / link.get_attribute("href")).exists() for link in links)
    assert "Running stage" not in shell(project, "dvc", "repro")
    assert shell(project, "git", "status", "--porcelain") == ""


def test_the_flow_leaves_the_same_bytes_as_dvc_and_fails_with_a_stage(
    two_cores, project, shell, with_server, tmp_path
):
    shell(tmp_path, "git", "clone", project, ".")
    (tmp_path / "dvc.lock").unlink()
    shell(tmp_path, *FLOW, env=with_server | two_cores)
    assert (tmp_path / "dvc.lock").read_text() == (project / "dvc.lock").read_text()
    assert "Everything is up to date" in shell(tmp_path, *FLOW, env=with_server)
    params = tmp_path / "params.yaml"
    params.write_text(params.read_text().replace("ridge:", "rigde:"))
    assert "Unknown setting 'rigde'. Did you mean 'ridge'?" in shell(
        tmp_path, *FLOW, env=with_server, fails=True
    )


def test_an_experiment_reruns_only_what_it_touches_and_shows_in_the_diffs(project, shell, tmp_path):
    folder = shutil.copytree(project, tmp_path / "copy")
    log = shell(folder, "dvc", "exp", "run", "-S", "deposits.pooled.ridge=300")
    ran = {
        line.split("'")[1].partition("@")[0] for line in log.splitlines() if line.startswith("Running stage")
    }
    assert ran == {
        "deposits-train",
        "deposits-evaluate",
        "deposits-check",
        "deposits-faults",
        "deposits-report",
    }
    commit(shell, folder)
    change = json.loads(shell(folder, "dvc", "metrics", "diff", "HEAD~", "HEAD", "--json"))
    assert change["metrics/deposits/mine.json"]["mean_rmse"]["diff"] > 0
    assert "deposits.pooled.ridge" in shell(folder, "dvc", "params", "diff", "HEAD~", "HEAD")
    shell(folder, "dvc", "plots", "diff", "HEAD~", "HEAD")
    assert "mine-weeks.csv" in (folder / "dvc_plots/index.html").read_text()

    shell(folder, "dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    shell(folder, "dvc", "push")
    commit(shell, folder)
    shell(tmp_path, "git", "clone", folder, "clone")
    shell(tmp_path / "clone", "dvc", "pull")
    assert "up to date" in shell(tmp_path / "clone", "dvc", "status")


def test_init_overwrites_nothing_and_has_every_area(econflow, shell, tmp_path):
    (tmp_path / "params.yaml").write_text("mine: 1")
    assert "params.yaml" in econflow("init", tmp_path, fails=True).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["params.yaml"]
    econflow("init", folder := tmp_path / "new")
    stages = {name.partition("-")[0] for name in shell(folder, "dvc", "stage", "list", "--name-only").split()}
    assert stages == {"deposits", "thesis", "games", "markov", "sponsored", "index"}
    assert "analytics = false" in (folder / ".dvc/config").read_text()
    # A new project has no lock file, and its frozen stages must still keep their results.
    shell(folder, "dvc", "repro", "games-learn-full", "thesis-tune", timeout=300)
    for name in ("learning/runs.csv", "thesis/bakery.json"):
        assert (folder / "results" / name).read_bytes() == (ROOT / "results" / name).read_bytes()


def test_code_that_dvc_would_not_watch_is_refused(tmp_path):
    (path := tmp_path / "params.yaml").write_text("deposits: {model: 'mine.py:Model'}")
    with pytest.raises(InputError, match="Move it to own/deposits"):
        load_params("deposits", Settings, path)
