import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

# Found by a search over capacity, with no closed form.
REFERENCE = [
    (1, 0.8, 0.2, 0.9, "SC", 0.816, 0.38464, 0.98656),
    (1, 0.2, 0.75, 0.3, "NSC", 0.25, 0.03125, 0.10625),
    (1, 0.2, 0.75, 0.6, "SC", 0.304, 0.05276, 0.15164),
    (1, 0.2, 0.75, 1.5, "ESC", 0.2, 0.19, 0.25),
    (1, 0.2, 0.95, 1.0, "ESC", 0.2, 0.07, 0.11),
]


def solve(*values):
    names = ("affinity", "preference", "cost", "profitability")
    return ["sponsored", "solve", *(f"--{name}={value}" for name, value in zip(names, values, strict=True))]


@pytest.mark.parametrize("row", REFERENCE)
def test_reference(econflow, row):
    result = json.loads(econflow(*solve(*row[:4]), "--json").stdout)
    assert result["regime"] == row[4]
    assert [result["capacity"], result["isp_profit"], result["welfare"]] == pytest.approx(row[5:], abs=1e-12)


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        (solve(1, 0.2, 0.75, 0.3), "changes nothing"),
        (solve(1, 0.8, 0.2, 0.9), "raises capacity by 2.0% and lowers welfare by 5.1%"),
        (solve(1, 0.2, 0.75, 1.5), "Better off: the ISP. Worse off: the sponsor and the other content"),
        ([*solve(1, 0.2, 0.75, 1.5), "--offer=provider"], "leaves capacity as it is and lowers welfare"),
    ],
)
def test_the_answer_comes_first(econflow, arguments, answer):
    assert answer in econflow(*arguments).stdout.splitlines()[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (solve(1, 0.2, 1, 1), "cost must be above 0 and below 1, not 1"),
        (solve(1, 0.2, 0.5, "inf"), "profitability must be above 0"),
        (["sponsored", "report", "--out=out", "--preference=0"], "preference must be above 0 and below 1"),
        (["sponsored", "report", "--out=out", "--map=cost"], "--map cost,profitability"),
        (["sponsored", "report", "--out=out", "--map=cost,cost"], "two different parameters"),
        (["sponsored", "report", "--out=out", "--range=cost,0,2"], "within 0 to 1"),
    ],
)
def test_mistakes(econflow, tmp_path, arguments, message):
    assert message in econflow(*arguments, fails=True, cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())


def test_report(econflow, open_page, tmp_path):
    options = "--cost=0.95", "--profitability=1", "--map=affinity,cost", "--range=cost,0.5,1", "--points=20"
    econflow("sponsored", "report", "--out", tmp_path, *options)
    page = open_page(tmp_path / "report.html")
    assert "raises capacity by 300.0% and raises welfare by 114.6%" in page.inner_text(".answer")
    assert page.locator("figure > svg").count() == 5
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert (tmp_path / "map-affinity-cost.pdf").read_bytes().startswith(b"%PDF")
    assert open_page(tmp_path / "figure-2.svg").locator("parsererror").count() == 0
    table = pd.read_csv(tmp_path / "map-affinity-cost.csv")
    assert len(table) == 400 and table["cost"].between(0.5, 1).all()
    capacity = pd.read_csv(tmp_path / "figure-3.csv").groupby("regime")["capacity"].mean()
    assert capacity.to_dict() == pytest.approx({"NSC": 0.05, "ESC": 0.2})


def test_stages_write_the_same_bytes_twice(tmp_path):
    (tmp_path / "params.yaml").write_text(
        "sponsored: {offer: provider, maps: [[cost, preference]], points: 12}"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}

    def run():
        for stage in ("solve", "report"):
            command = [sys.executable, "-m", f"stages.sponsored.{stage}"]
            subprocess.run(command, cwd=tmp_path, env=environment, check=True)
        return {file: file.read_bytes() for file in tmp_path.rglob("*.*")}

    assert run() == run()
    metrics = json.loads((tmp_path / "metrics/sponsored/equilibrium.json").read_text())
    assert metrics["change"]["welfare"] == pytest.approx(-0.2 * 0.75**2 / 1.6)
