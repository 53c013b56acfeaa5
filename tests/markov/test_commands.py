import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

STAGES = ("solve", "long_window", "estimates", "memory_map", "report")


def test_solve(econflow):
    result = json.loads(econflow("markov", "solve", "--memory", 0.9, "--json").stdout)
    shares = [result[name] for name in ("cc", "cd", "dc", "dd")]
    assert shares == pytest.approx([0.0359666715, 0.1134651032, 0.1134651032, 0.7371031221], abs=1e-8)
    assert result["error"] <= 1e-8 and result["cold_start"]["rounds"] == 1000


def test_the_answer_tells_the_cold_start_from_the_long_run(econflow):
    answer = econflow("markov", "solve", "--memory=0.95").stdout.splitlines()[0]
    assert "both cooperate in 100.0%" in answer and "from a cold start, though" in answer
    assert "mutual defection lasts about 130,000 rounds" in answer


def test_simulate_agrees_with_solve(econflow):
    game = (
        "--memory=0.9,0.5",
        "--sensitivity=0.2,1",
        "--payoffs=-1,-3,0,-2",
        "--order=3",
        "--rounds=50",
        "--json",
    )
    exact, played = (json.loads(econflow("markov", name, *game).stdout) for name in ("solve", "simulate"))
    for name, error in played["standard_error"].items():
        assert played[name] == pytest.approx(exact["cold_start"][name], abs=4 * error)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve --memory 1", "--order K (exact), --counts K (long windows) or --shift M"),
        ("solve --memory 1.2", "from 0 to 1, not 1.2"),
        ("solve --memory 0.9 --payoffs 1,2,3", "Give four numbers"),
        ("solve --memory 0.9 --order 2 --shift 3", "Choose one of"),
        ("solve --memory 0.9 --counts 5", "needs memory 1"),
        ("solve --memory 0.9 --shift 40", "limit for this process is 15"),
        ("solve --memory 1 --counts 500 --payoffs 3,0,5,1", "simulate --order 500"),
        ("solve --memory 0.99 --payoffs 3,0,5,1", "econflow markov simulate"),
        ("report --out out --longest-order 30", "goes up to 15"),
    ],
)
def test_mistakes(econflow, tmp_path, arguments, message):
    assert message in econflow("markov", *arguments.split(), fails=True, cwd=tmp_path).stderr


def test_the_command_and_the_stages_give_one_report(econflow, open_page, tmp_path):
    (tmp_path / "params.yaml").write_text(
        "markov: {rounds: 300, longest_order: 3, long_window: 12, "
        "map: {memory: [0.5, 0.9, 2], sensitivity: [0.5, 1, 2]}}"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    for stage in STAGES:
        subprocess.run(
            [sys.executable, "-m", f"stages.markov.{stage}"], cwd=tmp_path, env=environment, check=True
        )
    options = (
        "--rounds=300 --longest-order=3 --long-window=12 --map-memory=0.5,0.9,2 --map-sensitivity=0.5,1,2"
    )
    econflow("markov", "report", "--out", tmp_path / "out", *options.split(), env=environment)

    figures = tmp_path / "data/derived/markov/figures"
    for table in figures.glob("*.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(table), pd.read_csv(tmp_path / "out" / table.name))
    assert pd.read_csv(figures / "map.csv")["cc"][:2].tolist() == pytest.approx(
        [0.1736134, 0.0359667], abs=1e-6
    )
    assert (figures / "figure-1.pdf").read_bytes().startswith(b"%PDF")
    window = json.loads((tmp_path / "metrics/markov/long-window.json").read_text())
    assert window["stationary"]["cc"] == 0.756856

    page = open_page(tmp_path / "reports/markov.html")
    assert "both cooperate in 92.8%" in page.inner_text(".answer")
    assert "peaks at 73.7% near memory 0.9." in page.inner_text("main")
    assert page.locator("figure > svg").count() == 4
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
