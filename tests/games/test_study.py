import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from econflow.games.learning.study.design import CLAIMS, VARIANTS, Ablation, Claim
from econflow.games.learning.study.findings import Interval, findings, verdict

TINY = {"opponents": ["pavlov"], "games": {"xgboost": 6}, "seeds": 2}
PARAMS = {
    "games": {
        "solve": {"opponents": ["strat.e", "pavlov"]},
        "tournament": {"entries": ["strat.e", "pavlov"]},
    },
    "learning": {
        "profile": "tiny",
        "game": {"rounds": 5},
        "seconds_a_run": {"xgboost:6": 0.1},
        "profiles": {
            "tiny": {
                "max_error": 0.05,
                "classics": TINY,
                "pool": TINY,
                "switches": {
                    **TINY,
                    "games": 6,
                    "variants": ["all on", "no replay"],
                    "baseline": {"trees": 2},
                },
            }
        },
    },
}


@pytest.mark.parametrize(
    ("differs", "gain", "expected"),
    [
        (True, (0.05, 0.04), "held"),
        (True, (-0.05, 0.04), "did not hold"),
        (True, (0.05, 0.06), "undecided"),
        (False, (0.005, 0.01), "held"),
        (False, (-0.05, 0.02), "did not hold"),
        (False, (0, 0.03), "undecided"),
    ],
)
def test_verdicts(differs, gain, expected):
    assert verdict(Claim("", "", "", "", differs), Interval(*gain), full_length=True) == expected
    early = verdict(Claim("", "", "", "", differs), Interval(*gain), full_length=False)
    assert early == (expected if differs else "undecided")


def test_a_finding_compares_seed_by_seed():
    scores = {"all on": [0.9, 0.5, 0.7], "no replay": [0.8, 0.39, 0.61]}
    runs = [
        {"part": "switches", "label": label, "seed": seed, "optimum": 1, "curve": [[9, score]]}
        for label, by_seed in scores.items()
        for seed, score in enumerate(by_seed)
    ]
    [replay] = [finding for finding in findings(runs, full_length=True) if finding["gain"]]
    assert replay["verdict"] == "held" and replay["gain"] == pytest.approx((0.1, 0.02484), abs=1e-5)


def test_every_claim_has_its_runs_and_every_variant_differs():
    runs = Ablation(opponents=["pavlov"], games=4, seeds=1).runs()
    assert len({run.training.q_settings() for run in runs if run.part == "switches"}) == len(VARIANTS)
    cells = {(run.part, run.label) for run in runs}
    assert all({(c.part, c.ours), (c.part, c.rival)} <= cells for c in CLAIMS if c.part != "pool")


def test_the_stages_write_their_metrics_and_pages(tmp_path, open_page):
    (tmp_path / "params.yaml").write_text(yaml.safe_dump(PARAMS))
    stages = ["solve", "tournament", "learning.methods", "learning.switches", "learning.report"]
    code = "; ".join(f"import stages.games.{name} as stage; stage.main()" for name in stages)
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2]), "LOKY_MAX_CPU_COUNT": "1"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    metrics = {file.stem: json.loads(file.read_text()) for file in (tmp_path / "metrics/games").iterdir()}
    assert metrics["exploitability"]["pavlov"]["best_answer"] == 1.10792
    assert metrics["tournament"]["strat.e"]["exploitability"] == pytest.approx(0.07074, abs=1e-5)
    assert set(metrics["learning"]["gap"]["switches"]) == {"all on", "no replay"}
    page = open_page(tmp_path / "reports/games-learning.html")
    assert page.locator("#findings tbody tr").count() == len(CLAIMS)
    assert page.locator("figure svg").count() == 5
