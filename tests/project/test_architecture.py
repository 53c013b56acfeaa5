"""What the code imports, against the design's rules and each stage's declared dependencies."""

import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.project.import_graph import (
    FILES,
    PUBLIC,
    ROOT,
    code_of,
    import_statements,
    imports,
    is_code,
    modules_used,
    stages,
)

AREAS = ("deposits", "games", "markov", "sponsored")
# Within deposits, each uses only its own layer and those before it. The files at its top come first.
LAYERS = [
    {"reading", "ingesting"},
    {"models"},
    {"checking", "forecasting", "tuning", "backtesting"},
    {"jobs", "storage"},
    {"reports", "daily", "desk", "thesis"},
]


def area_of(path):
    return next((part for part in Path(path).parts[:3] if part in AREAS), None)


def test_no_import_cycle():
    """A package's __init__ runs before its modules, so it counts as one of their imports."""
    graph = {module: (imports(module) | {module.rpartition(".")[0]}) & FILES.keys() for module in FILES}
    graphlib.TopologicalSorter(graph).prepare()
    graph["econflow.deposits.panel"].add("econflow.deposits.jobs.check")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(graph).prepare()
    assert "econflow.games.learning.stored" in imports("econflow.games.storage")  # inside a function


def test_imports_point_one_way():
    for module, file in FILES.items():
        packages = {name.partition(".")[0] for name in imports(module)}
        if module.startswith("econflow"):
            assert not packages & {"dvc", "prefect", "stages", "pipelines"}, module
            assert "econflow.params" not in imports(module) or module.startswith("econflow.project"), module
        if module.startswith("stages"):
            assert not packages & {"dvc", "prefect", "pipelines"}, module
        if not module.startswith(("econflow.cli", "econflow.__main__", "pipelines")):
            assert {area_of(FILES[used]) for used in modules_used(module)} <= {area_of(file), None}, module
            assert not any(name.startswith("econflow.cli") for name in imports(module)), module
        assert "dvc" not in packages or module == "pipelines.graph"
        assert "pickle" not in packages, module


def test_the_layers_of_deposits():
    def layer(module):
        return next((rank for rank, names in enumerate(LAYERS, 1) if module.split(".")[2] in names), 0)

    inside = [module for module in FILES if module.startswith("econflow.deposits.")]
    for module in inside:
        assert all(layer(used) <= layer(module) for used in imports(module) if used in inside), module


def test_the_check_and_the_backtest_know_no_particular_model():
    users = ("checking", "backtesting", "reports")
    for module in FILES:
        if module.startswith(tuple(f"econflow.deposits.{name}" for name in users)):
            assert not [
                name for name in imports(module) if re.search(r"models\.(pooled|per_store|baselines)", name)
            ]


def test_the_copied_stages_and_flows_use_only_public_names_that_the_manual_lists():
    for module in FILES:
        for source, name in import_statements(module) if module.startswith(("stages", "pipelines")) else ():
            assert not source.startswith("econflow") or name in PUBLIC.get(source, ()), (module, source, name)
    manual = (ROOT / "docs/running/python.md").read_text(encoding="utf-8")
    assert not [name for names in PUBLIC.values() for name in names if f"`{name}`" not in manual]


@pytest.mark.parametrize("name", stages())
def test_a_stage_depends_on_the_code_that_it_uses_and_on_no_other(name):
    stage = stages()[name]
    assert list(filter(is_code, stage["deps"])) == code_of(stage), "Run `make graph`."


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("src/econflow/deposits/reports/templates/check.html", {"deposits-check"}),
        ("src/econflow/deposits/thesis/templates/findings.html", {"thesis-report", "thesis-findings"}),
        ("src/econflow/markov/templates/report.html", {"markov-report"}),
        ("src/econflow/deposits/forecasting/safes.py", {"deposits-forecast"}),
        ("constraints.txt", set(stages())),
    ],
)
def test_an_edit_touches_only_the_stages_that_use_it(edited, stale):
    assert (ROOT / edited).exists()
    assert {
        name for name, stage in stages().items() if any(map(Path(edited).is_relative_to, stage["deps"]))
    } == stale


BAKERY = ROOT / "data/examples/bakery"
HEAVY = {
    "numpy",
    "pandas",
    "scipy",
    "xgboost",
    "sklearn",
    "torch",
    "numba",
    "matplotlib",
    "optuna",
    "statsmodels",
}


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        (["--help"], set()),
        (["deposits", "ingest", BAKERY, "--out", "panel.parquet"], {"numpy", "pandas"}),
        (["games", "solve", "tit.for.tat"], {"numpy", "scipy"}),
        (["markov", "solve", "--memory", "0.5"], {"numpy", "scipy"}),
        (
            [
                "sponsored",
                "solve",
                "--affinity",
                "1",
                "--preference",
                "0.2",
                "--cost",
                "0.7",
                "--profitability",
                "0.6",
            ],
            {"numpy"},
        ),
    ],
)
def test_a_command_imports_no_heavy_library_that_it_does_not_use(arguments, needed, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "econflow", *map(str, arguments)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()} & HEAVY <= needed
