"""What the code imports, against the design's rules and each stage's declared dependencies."""

import ast
import functools
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
AREAS = ("deposits", "games", "markov", "sponsored")
FILES = {
    ".".join(file.relative_to(base).with_suffix("").parts).removesuffix(".__init__"): file.relative_to(ROOT)
    for base, package in ((ROOT / "src", "econflow"), (ROOT, "stages"), (ROOT, "pipelines"))
    for file in (base / package).rglob("*.py")
}
STAGES = {
    name: stage.get("do", stage)
    for name, stage in yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].items()
}


@functools.cache
def imports(module):
    """Those inside functions too."""
    names = set()
    for node in ast.walk(ast.parse((ROOT / FILES[module]).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return names


def files_used(module):
    used, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) in FILES and name not in used:
            used.add(name)
            waiting += [*imports(name), name.rpartition(".")[0]]
    return {FILES[name] for name in used if imports(name) or FILES[name].name != "__init__.py"}


def area_of(path):
    return next((part for part in Path(path).parts[:3] if part in AREAS), None)


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_declares_all_that_it_imports_and_nothing_of_another_area(name):
    module, declared = STAGES[name]["cmd"].split()[2], STAGES[name]["deps"]
    assert not [file for file in files_used(module) if not any(map(file.is_relative_to, declared))]
    code = [path for path in declared if path.startswith(("src", "stages"))]
    assert {area_of(path) for path in code} <= {area_of(FILES[module]), None}
    assert all((ROOT / path).exists() for path in code)
    assert "src/econflow" not in code


def test_imports_point_one_way():
    for module, file in FILES.items():
        packages = {name.partition(".")[0] for name in imports(module)}
        if module.startswith("econflow"):
            assert not packages & {"dvc", "prefect", "stages", "pipelines"}, module
            assert "econflow.params" not in imports(module), module
        if module.startswith("stages"):
            assert not packages & {"dvc", "prefect", "pipelines"}, module
        if not module.startswith(("econflow.cli", "econflow.__main__", "pipelines")):
            assert {area_of(used) for used in files_used(module)} <= {area_of(file), None}, module
            assert not any(name.startswith("econflow.cli") for name in imports(module)), module
        assert "dvc" not in packages or module == "pipelines.graph"
        assert "pickle" not in packages, module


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
