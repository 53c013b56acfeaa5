import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from econflow.games.game import Game
from econflow.games.learning.study import running
from econflow.games.learning.study.claims import BEST_ANSWER, CLAIMS, Claim
from econflow.games.learning.study.design import Ablation, Profile
from econflow.games.learning.study.exhibits import EXHIBITS
from econflow.games.learning.study.findings import (
    END,
    GAPS,
    Interval,
    by_opponent,
    findings,
    interval,
    judge,
    verdict,
)
from econflow.games.learning.study.variants import VARIANTS

ROOT = Path(__file__).parents[2]
FULL = Profile(**yaml.safe_load((ROOT / "params.yaml").read_text())["learning"]["profiles"]["full"])
TINY = {"opponents": ["pavlov"], "games": {"xgboost": 6}, "seeds": 2}
SWITCHES = TINY | {"games": 6, "variants": ["Q-switching", "Q-learning"], "baseline": {"trees": 2}}
PARAMS = {
    "games": {
        "solve": {"opponents": ["strat.e", "pavlov"]},
        "tournament": {"entries": ["strat.e", "pavlov"]},
        "duel": {"learners": {"runs": 3}, "map": {"learning_rates": [0.1, 0.2], "decays": [1e-4], "runs": 2}},
    },
    "learning": {
        "profile": "tiny",
        "game": {"rounds": 5},
        "profiles": {"tiny": {"classics": TINY, "pool": TINY, "switches": SWITCHES}},
    },
}
CLAIM = Claim("", "", "Q-switching", ("Q-learning",))


def arms(games=200, seeds=32, variants=("Q-switching", "Q-learning")):
    limits = {"games": games, "seeds": seeds, "fewer_seeds": {"surprise": 4}}
    return Ablation(opponents=["pavlov", "strat.e"], variants=variants, **limits).arms(Game())


def simulated_runs(advantage, rng, seeds=32):
    places = pd.MultiIndex.from_product([["Q-switching", "Q-learning"], range(seeds), ["pavlov", "strat.e"]])
    runs = places.to_frame(index=False, name=["arm", "seed", "opponent"])
    noise = rng.normal(size=len(runs)) * np.where(runs["opponent"] == "pavlov", 0.01, 0.06)
    return runs.assign(**dict.fromkeys(GAPS, 0.2 + noise + advantage * (runs["arm"] == "Q-learning")))


@pytest.mark.parametrize(
    ("alike", "gain", "expected"),
    [
        (False, (0.05, 0.04), "held"),
        (False, (-0.05, 0.04), "did not hold"),
        (False, (0.001, 0.005), "did not hold"),
        (False, (0.05, 0.06), "undecided"),
        (True, (0.005, 0.01), "held"),
        (True, (-0.05, 0.02), "did not hold"),
        (True, (0, 0.03), "undecided"),
    ],
)
def test_verdicts(alike, gain, expected):
    assert verdict(Interval(*gain), alike) == expected


def test_against_one_opponent_the_interval_is_welchs():
    runs = simulated_runs(0.1, np.random.default_rng(0), seeds=5).query("opponent == 'strat.e'")
    first, second = (own for _, own in runs.groupby("arm"))
    ours = interval(by_opponent(first, END), by_opponent(second, END))
    welch = stats.ttest_ind(first[END[0]], second[END[0]], equal_var=False).confidence_interval()
    assert (ours.low, ours.high) == pytest.approx(tuple(welch))


def test_looking_again_and_again_keeps_the_error_rate():
    rng, by_name = np.random.default_rng(0), {arm.name: arm for arm in arms()}
    verdicts = [judge(CLAIM, simulated_runs(0, rng), by_name).verdict for _ in range(150)]
    assert 0 < verdicts.count("held") <= 0.05 * 150 + 3
    assert judge(CLAIM, simulated_runs(0.05, rng), by_name).verdict == "held"


def test_short_runs_pass_no_verdict():
    runs = simulated_runs(0.5, np.random.default_rng(0))
    assert "held" in {finding.verdict for finding in findings(runs, arms())}
    assert {finding.verdict for finding in findings(runs, arms(games=198))} == {"undecided"}


def test_seeds_go_only_to_open_findings_and_a_stopped_study_resumes(monkeypatch, tmp_path):
    made = []

    def one_seed(names, game, training, optima):
        made.append(training)
        if len(made) == 5:
            raise KeyboardInterrupt
        settings, noise = training.q_settings(), np.random.default_rng(len(made)).normal(0, 0.01, (2, 10))
        # Noisy actions are clearly worse than epsilon, and surprise is too close to tell.
        gaps = 0.3 * settings.noisy + noise * (1 + 30 * settings.surprise)
        return {"gaps": gaps.tolist(), "seconds": [1] * 10}

    monkeypatch.setattr(running, "_one_seed", one_seed)
    monkeypatch.setattr(running, "parallel_map", lambda work, jobs, _: list(map(work, jobs)))
    some = arms(seeds=8, variants=["epsilon", "noisy actions", "surprise"])
    with pytest.raises(KeyboardInterrupt):
        running.make_runs(some, tmp_path)
    seeds = running.make_runs(some, tmp_path).runs.groupby("arm")["seed"].nunique().to_dict()
    assert seeds == {"epsilon": 8, "noisy actions": 2, "surprise": 4}
    assert len(made) == 14 + 1


def test_the_full_profile_has_all_that_is_claimed_or_shown_and_its_variants_differ():
    full = {arm.name: arm for arm in FULL.arms(Game())}
    assert len({full[name].training.q_settings() for name in VARIANTS}) == len(VARIANTS)
    assert all(arm.is_long for arm in full.values())
    assert {name for claim in CLAIMS for name in (claim.ours, *claim.rivals)} <= {*full, BEST_ANSWER}
    assert {name for some in EXHIBITS.values() for exhibit in some for name in exhibit.arms} == set(VARIANTS)


def test_the_stages_write_their_metrics_and_pages(tmp_path, open_page):
    (tmp_path / "params.yaml").write_text(yaml.safe_dump(PARAMS))
    shutil.copytree(ROOT / "results", tmp_path / "results")
    stages = ["solve", "tournament", "duel", "learning.methods", "learning.switches", "learning.report"]
    code = "; ".join(f"import stages.games.{name} as stage; stage.main()" for name in stages)
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    metrics = {file.stem: json.loads(file.read_text()) for file in (tmp_path / "metrics/games").iterdir()}
    assert metrics["exploitability"]["pavlov"]["best_answer"] == 1.10792
    assert metrics["exploitability"]["pavlov"]["exploitability_with_no_last_round"] == 0.30151
    assert metrics["tournament"]["strat.e"]["exploitability"] == pytest.approx(0.07074, abs=1e-5)
    assert set(metrics["learning"]["gap"]["switches"]) == {"Q-switching", "Q-learning"}
    assert metrics["duel"]["runs"] == 3 and metrics["duel"]["profit_gain"] > 0.5
    assert open_page(tmp_path / "reports/games-duel.html").locator("figure svg").count() == 3
    page = open_page(tmp_path / "reports/games-learning.html")
    assert page.locator("#findings tbody tr").count() == len(CLAIMS)
    assert page.locator("#findings b", has_text="held").count() == metrics["learning"]["findings"]["held"] > 0
    assert "games-learn-full" in page.inner_text("#origin") and page.locator("#own tbody tr").count() == 4
    assert "not of the game in params.yaml" in page.inner_text(".warning")
    assert page.locator("figure svg").count() == 5 + sum(map(len, EXHIBITS.values()))
