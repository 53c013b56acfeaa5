import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import ttest_rel

from econflow import deposits
from econflow.deposits.models.per_store.methods.tree import Tree
from econflow.deposits.panel_file import save_panel
from econflow.deposits.thesis.design import Design, Profile, Run
from econflow.deposits.thesis.findings import FINDINGS, judge, paired_tests, verdicts
from econflow.deposits.thesis.preparation import Preparation, prepare
from econflow.deposits.thesis.report import study_page
from econflow.deposits.thesis.study import run_study
from econflow.deposits.thesis.summary import study_metrics
from econflow.deposits.thesis.tuned import Search, tune_study
from econflow.errors import InputError

ROOT = Path(__file__).parents[3]


def test_the_filter_the_zeros_and_the_split_of_the_thesis(make_ledger):
    ledger = make_ledger(802, 5)
    day, store = (ledger["date"] - ledger["date"].min()).dt.days, ledger["store"]
    absent = (
        ((store == "s00") & (day < 35)) | ((store == "s01") & (day >= 767)) | ((store == "s02") & (day < 34))
    )
    ledger["country"] = store.map({"s03": "FR", "s04": "CH"}).fillna("DE")
    ledger["currency"] = np.where(store == "s04", "CHF", "EUR")
    panel = deposits.ingest(ledger[~absent]).panel
    data = prepare(panel, Preparation(countries=["de", "AT", "CH"]))
    assert data.left_out == {
        "s00": "no deposit in the first 35 days",
        "s01": "no deposit in the last 35 days",
        "s03": "not in DE, AT, CH",
    }
    assert (data.panel.amount[:34, 0] == 0).all()
    assert data.panel.amount[0, 1] == pytest.approx(panel.amount[0, 4] / 1.1, rel=0.01)  # francs a euro then
    assert (data.training_days - 7, 802 - data.first_test_day) == (424, 364)
    with pytest.raises(InputError, match="leaves no store"):
        prepare(panel, Preparation(countries=["GB"]))


@pytest.fixture(scope="module")
def study(make_panel):
    design = Design(
        methods=["mean", "linear", "pls", "pooled"], peer_methods=["pls"], peer_features=["pure-nowcast"]
    )
    return run_study(prepare(make_panel(200, 9), Preparation()), design, Profile(peer_counts=[1, 4, 50]))


def test_the_study_agrees_with_a_backtest_and_with_arithmetic(study):
    data = study.data
    stores = deposits.backtest(data.panel, "linear", baselines=False).stores.set_index("store").sort_index()
    assert study.test_errors(Run("linear")) == pytest.approx(stores["rmse"].to_numpy())
    amounts, mean = data.panel.amount[:, 0], study.errors[Run("mean")].iloc[0]
    errors, test = amounts - amounts[: data.training_days].mean(), slice(data.first_test_day, None)
    assert mean["training"] == pytest.approx(np.sqrt(np.mean(errors[7 : data.training_days] ** 2)))
    assert mean["test_normalised"] == pytest.approx(
        np.sqrt(np.mean(errors[test] ** 2)) / amounts[test].std(ddof=1)
    )
    pair = Run("linear"), Run("pls")
    expected = ttest_rel(*(np.log(study.test_errors(run)) for run in pair)).pvalue
    assert paired_tests(study, list(pair))[pair] == pytest.approx(expected)


def test_more_peers_lower_the_error(study):
    curve = study.curves["pls"].groupby("peers")["test"].mean()
    assert list(curve.index) == [0, 1, 4] and curve.is_monotonic_decreasing
    assert curve[0] == pytest.approx(study.test_errors(Run("pls")).mean())


@pytest.mark.parametrize(
    ("ratio", "stores", "expected"),
    [
        (0.75, 30, "held"),
        (0.95, 30, "not held"),
        (0.4, 30, "not held"),
        (0.85, 30, "undecided"),
        (0.75, 4, "undecided"),
    ],
)
def test_verdicts(ratio, stores, expected):
    standard = np.linspace(50, 150, stores)
    errors = np.array([standard * ratio * np.resize([0.95, 1.05], stores), standard])
    assert judge(FINDINGS["same_day_helps"], errors).verdict == expected


def test_findings_without_their_runs_are_undecided(study):
    assert {each.verdict for each in verdicts(study).values()} == {"undecided"}


def test_the_page_names_a_failed_store_that_stays_in_the_mean(make_ledger, monkeypatch, open_page, tmp_path):
    ledger = make_ledger(100, 3).replace({"s01": "<i>large</i>"})
    ledger.loc[ledger["store"] == "<i>large</i>", "amount"] *= 100
    fit = Tree.regression
    monkeypatch.setattr(Tree, "regression", lambda *given: 1 / 0 if given[2].mean() > 5000 else fit(*given))
    data = prepare(deposits.ingest(ledger).panel, Preparation())
    study = run_study(data, Design(methods=["mean", "tree"], peer_methods=[]), Profile())
    tree, mean = (study.errors[Run(method)]["test"] for method in ("tree", "mean"))
    assert tree["<i>large</i>"] == pytest.approx(mean["<i>large</i>"])
    assert study_metrics(study)["rmse"]["tree"]["mean_test"] == pytest.approx(tree.sum() / 3)
    (tmp_path / "page.html").write_text(study_page(study, "test"))
    assert "<i>large</i>: ZeroDivisionError" in open_page(tmp_path / "page.html").inner_text("#failures")


def test_tuning_sees_no_test_day_and_serves_only_its_own_panel(make_ledger):
    def prepared(ledger, **options):
        return prepare(deposits.ingest(ledger).panel, Preparation(**options))

    data, run = prepared(ledger := make_ledger(200, 5)), Run("tree", "standard")
    search = Search(options={"trials": 8, "sample": 2, "windows": 2, "finalists": 2, "reruns": 1})
    tuned = tune_study(data, [run, Run("pooled", "standard")], search)
    is_test = ledger["date"] >= data.panel.days[data.first_test_day]
    blind = tune_study(prepared(ledger.assign(amount=ledger["amount"].mask(is_test, 1.0))), [run], search)
    (found,), (again,) = tuned.runs.values(), blind.runs.values()
    assert found.settings and (found.settings, found.score) == (again.settings, again.score)
    assert tuned.under(Profile()).settings_of(run) == found.settings
    key = next(iter(found.settings))
    assert tuned.under(Profile(settings={"tree": {key: 3}})).settings_of(run)[key] == 3
    assert tuned.suits(data) and not tuned.suits(prepared(ledger, test_days=120))
    assert not tuned.suits(prepared(ledger[ledger["store"] != "s00"]))


def test_the_stages(make_panel, open_page, tmp_path):
    save_panel(make_panel(120, 8), tmp_path / "data/derived/deposits/mine/panel.parquet")
    section = {"datasets": ["mine"], "profile": "small", "profiles": {"small": {"peer_counts": [2]}}}
    section |= {"methods": ["pls"], "peer_methods": ["pls"], "peer_features": ["full"]}
    section |= {"tuning": {"options": {"trials": 4, "sample": 2, "windows": 2, "finalists": 2, "reruns": 1}}}
    (tmp_path / "params.yaml").write_text(yaml.safe_dump({"thesis": section}))
    for stage in (
        "tune",
        "errors mine pls standard",
        "errors mine pls full",
        "peers mine pls",
        "report mine",
        "findings",
    ):
        command = [sys.executable, "-m", *f"stages.deposits.thesis.{stage}".split()]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
    finding = json.loads((tmp_path / "metrics/thesis/mine.json").read_text())["findings"]["past_harms_pls"]
    full, standard = (
        pd.read_parquet(tmp_path / f"data/derived/thesis/mine/pls.{part}.parquet")["test"].mean()
        for part in ("full", "standard")
    )
    assert finding["value"] == pytest.approx(full / standard - 1, rel=1e-3)
    for name in ("thesis.html", "thesis-mine.html"):
        page = open_page(tmp_path / "reports" / name)
        assert f"{finding['verdict']}\n{finding['value']:.1%}" in page.inner_text(
            "#findings tbody tr:last-child"
        )
    assert page.locator("figure svg").count() == 7
