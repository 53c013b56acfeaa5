import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml

from econflow import deposits
from econflow.deposits.model_choice import METHODS, chosen, settings_yaml
from econflow.deposits.settings import SimulationSettings
from econflow.deposits.simulation import simulate
from econflow.deposits.tuning.objective import Objective, ObjectiveSettings, nested_windows
from econflow.deposits.tuning.search import distributions
from econflow.errors import InputError

OWN_MODEL = """
from econflow.deposits import Range, StoreModel, StoreSettings


class ShrunkSettings(StoreSettings):
    weight: float = 0.0


class Shrunk(StoreModel):
    name = "shrunk"
    settings_kind = ShrunkSettings
    space = {"weight": Range(0.0, 1.5)}

    def regression(self, features, target, seed):
        weight = self.settings.weight
        if weight > 1.2:
            raise ValueError("too heavy")
        return lambda rows: weight * rows[:, 13] + (1 - weight) * target.mean()
"""
SMALL = {"trials": 12, "sample": 2, "windows": 2, "reruns": 2, "finalists": 2, "test_days": 30}


@pytest.fixture(scope="module")
def ledger():
    return simulate(SimulationSettings(stores=5, days=150))[0].drop(columns="currency")


@pytest.fixture(scope="module")
def panel(ledger):
    return deposits.ingest(ledger).panel


def test_the_windows_of_the_thesis():
    windows = nested_windows(431, ObjectiveSettings())
    assert [window.stop - window.start for window in windows] == [92] * 10
    assert (windows[0].start, windows[-1].stop) == (7 + 33, 431)
    assert set(np.diff([window.start for window in windows])) == {33, 34}
    with pytest.raises(InputError, match="too few"):
        nested_windows(100, ObjectiveSettings(window_days=92))


@pytest.mark.parametrize("recency", [1, 2])
@pytest.mark.parametrize("name", ["mean", "tree"])
def test_the_objective_is_that_of_figures_11_and_12(name, recency, panel):
    objective = Objective.on(panel, ObjectiveSettings(sample=3, windows=3, recency=recency), 0)
    by_window = []
    for window in objective.windows:
        model = deposits.make_model(name).fit(panel.between(0, window.start))
        predicted, actual = model.predict(panel.between(0, window.stop)).expected, panel.amount[window]
        mean, deviation = actual.mean(axis=0), actual.std(axis=0, ddof=1)
        errors = (actual - mean) / deviation - (predicted - mean) / deviation
        by_window.append(np.sqrt((errors**2).mean(axis=0))[objective.stores].mean())
    expected = np.average(by_window, weights=[1, recency, recency**2])
    assert objective(deposits.make_model(name)) == pytest.approx(expected)


def test_the_gap_and_the_test_days_play_no_part(panel):
    amount = panel.amount.copy()
    amount[-37:] = 1
    first, second = (deposits.tune(each, "tree", **SMALL) for each in (panel, replace(panel, amount=amount)))
    pd.testing.assert_frame_equal(first.trials, second.trials)


def test_the_reruns_choose_the_winner(panel):
    tuning = deposits.tune(panel, "tree", **SMALL)
    rerun = tuning.trials.dropna(subset="rerun_score")
    assert set(rerun["trial"]) == {0, *tuning.trials[1:].nsmallest(2, "score")["trial"]}
    assert tuning.summary["best_trial"] == rerun["rerun_score"].idxmin()
    objectives = [
        Objective.on(panel.between(0, -37), ObjectiveSettings(sample=2, windows=2), n) for n in (1, 2)
    ]
    scores = [
        objective(deposits.make_model("tree", **dict(tuning.settings) | {"seed": seed}))
        for seed, objective in enumerate(objectives, 1)
    ]
    assert tuning.summary["score"] == pytest.approx(np.mean(scores))


def test_a_stopped_search_goes_on_where_it_was(panel):
    kept, sizes = {}, []

    def stop_midway(scores):
        kept.update(scores)
        if len(kept) > 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        deposits.tune(panel, "tree", on_scored=stop_midway, **SMALL)
    resumed = deposits.tune(panel, "tree", known=kept, on_scored=lambda all: sizes.append(len(all)), **SMALL)
    pd.testing.assert_frame_equal(resumed.trials, deposits.tune(panel, "tree", **SMALL).trials)
    assert (len(kept), sizes[0]) == (11, 13)
    other = deposits.tune(replace(panel, amount=panel.amount**0.5), "tree", known=kept, **SMALL)
    assert not set(other.trials["score"]) & set(kept.values())


def test_scores_from_before_a_change_of_code_are_not_used(panel, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_MODEL)
    (helper := tmp_path / "helper.py").write_text("FACTOR = 1")
    known = {}

    def scored():
        options = {"trials": 2, "windows": 1, "reruns": 0, "known": dict(known), "on_scored": known.update}
        deposits.tune(panel, f"{tmp_path}/mine.py:Shrunk", **options)
        return len(known)

    assert scored() == scored() == 3
    helper.write_text("FACTOR = 2")
    assert scored() == 6


def test_pooled_is_tuned_into_its_own_key(panel, tmp_path):
    tuning = deposits.tune(panel, "pooled", trials=2, windows=1, reruns=0)
    assert tuning.trials["score"].nunique() == 3
    (tmp_path / "settings.yaml").write_text(settings_yaml("pooled", tuning.settings))
    assert chosen(tmp_path / "settings.yaml", None).pooled == tuning.settings


@pytest.mark.parametrize("name", [name for name in METHODS if name != "linear"])
def test_every_methods_space_fits_its_settings(name):
    assert set(distributions(model := deposits.make_model(name))) <= set(dict(model.settings))


def test_a_model_of_ones_own_from_tuning_to_the_backtest(econflow, chain, tmp_path):
    ledger = chain(stores=5, days=150)
    late = pd.DataFrame({"store": ["late"], "date": ledger["date"].iloc[-50], "amount": 5.0})
    pd.concat([ledger, late]).to_csv(tmp_path / "ledger.csv", index=False)
    (tmp_path / "mine.py").write_text(OWN_MODEL)
    tune = (
        "deposits",
        "tune",
        "ledger.csv",
        "--model",
        "mine.py:Shrunk",
        "--trials",
        20,
        "--windows",
        2,
        "--json",
    )
    summary = json.loads(econflow(*tune, "--out", "one", "--resume", cwd=tmp_path).stdout)
    trials = pd.read_csv(tmp_path / "one/trials.csv")
    failed = trials["failure"].dropna()
    assert len(failed) == summary["failed_trials"] == (trials["weight"] > 1.2).sum() > 0
    assert failed.str.fullmatch(r"Store S\d+: ValueError: too heavy").all()
    assert summary["score"] < 0.8 * summary["starting_score"]

    backtest = ("deposits", "backtest", "ledger.csv", "--out", "test", "--settings", "one/settings.yaml")
    done = econflow(*backtest, "--no-baselines", cwd=tmp_path)
    metrics, stores = (
        json.loads((tmp_path / "test/metrics.json").read_text()),
        pd.read_csv(tmp_path / "test/stores.csv"),
    )
    assert "late: It has 0 days" in done.stderr and list(metrics["failed_stores"]) == ["late"]
    assert len(stores) == 6 and metrics["mean_rmse"] == pytest.approx(stores["rmse"].mean(), rel=1e-3)
    address, tuned = f"{tmp_path}/mine.py:Shrunk", chosen(tmp_path / "one/settings.yaml", None).of_model
    same = deposits.backtest(tmp_path / "ledger.csv", address, model_settings=tuned, baselines=False)
    assert tuned["weight"] > 0.5 and metrics["mean_rmse"] == pytest.approx(
        same.metrics["mean_rmse"], rel=1e-3
    )


def test_results_are_the_same_on_two_workers(panel, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(OWN_MODEL)
    model = f"{tmp_path}/mine.py:Shrunk"

    def results():
        backtest = deposits.backtest(panel, "tree", features="full-nowcast", baselines=False)
        return deposits.tune(panel, model, **SMALL).trials, backtest.predictions

    alone = results()
    monkeypatch.setattr("joblib._parallel_backends.cpu_count", lambda: 2)
    assert joblib.effective_n_jobs(-1) == 2
    for one, two in zip(alone, results(), strict=True):
        pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_a_saved_model_of_ones_own_loads_only_with_its_class(panel, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_MODEL)
    model = deposits.make_model(f"{tmp_path}/mine.py:Shrunk", weight=0.5).fit(panel)
    model.save(tmp_path / "model.zip")
    assert deposits.load_model(tmp_path / "model.zip", type(model)).settings.weight == 0.5
    with pytest.raises(InputError):
        deposits.load_model(tmp_path / "model.zip")


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("forrest", {}, "Did you mean 'forest'"),
        ("linear", {}, "no settings to tune"),
        ("pooled", {"features": "full"}, "takes no feature set"),
        ("tree", {"features": "nowcast"}, "Did you mean '.*-nowcast'"),
        ("tree", {"model_settings": {"dept": 3}}, "Did you mean 'depth'"),
        ("tree", {"trials": 0}, "trials: "),
        ("absent.py:Model", {}, "no file absent.py"),
    ],
)
def test_mistakes_get_a_remedy(model, options, message, panel):
    with pytest.raises(InputError, match=message):
        deposits.tune(panel, model, **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"trees": 5}, "no section 'deposits'"),
        ({"deposits": {"modle": "tree"}}, "Did you mean 'model'"),
        ({"deposits": {"settings": {"forrest": {}}}}, "Did you mean 'forest'"),
        ({"deposits": {"model": "pls"}}, "no settings for tree"),
    ],
)
def test_a_wrong_settings_file_is_refused(content, message, tmp_path):
    (tmp_path / "settings.yaml").write_text(yaml.safe_dump(content))
    with pytest.raises(InputError, match=message):
        chosen(tmp_path / "settings.yaml", "tree")


def test_choosing_a_model_imports_no_other_models_library():
    code = (
        "import sys, econflow.cli.app, econflow.deposits.jobs.check, stages.deposits.dataset;"
        "from econflow.deposits import make_model; make_model('pooled'), make_model('mean', features='full');"
        "assert not {'sklearn', 'statsmodels', 'torch', 'optuna'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])
