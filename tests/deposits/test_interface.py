"""The functions that users call from Python, and the interface through which any model checks deposits."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest

from econflow import InputError, deposits
from econflow.deposits.ingesting.inputs import Reading
from econflow.deposits.model_choice import MODELS
from econflow.deposits.settings import ReadSettings

QUICK = {
    "forest": {"trees": 10},
    "boosting": {"rounds": 20, "learning_rate": 0.3},
    "network": {"epochs": 5, "neurons_1": 8, "neurons_2": 0},
    "elastic-net": {"folds": 2},
}
OWN_MODELS = """
import numpy as np
from econflow.deposits import StoreModel
from econflow.deposits.models.base import Model, Prediction

class Regression(StoreModel):
    name = "regression"

    def regression(self, features, target, seed):
        weights = np.linalg.lstsq(features, target)[0]
        return lambda other: other @ weights

class Share(Model):
    name = "share"

    def _fit(self, panel):
        self.share = np.nansum(panel.amount, axis=0) / np.nansum(panel.amount)

    def _predict(self, panel, start, coverage):
        days = panel.amount[start:]
        seen = ~np.isnan(days) * self.share
        others = np.nansum(days, axis=1, keepdims=True) - np.nan_to_num(days)
        amount = self.share * others / (seen.sum(axis=1, keepdims=True) - seen + 1e-9)
        return Prediction(np.ones(days.shape), amount, 0.9 * amount, 1.1 * amount)
"""


@pytest.fixture(scope="module")
def ledger(chain):
    """On the last day, a Thursday, S02 deposits a fifth of its takings."""
    rows = chain(stores=6, days=130)
    rows.loc[(rows["store"] == "S02") & (rows["date"] == rows["date"].max()), "amount"] *= 0.2
    return rows.round({"amount": 2})


@pytest.mark.parametrize("name", MODELS)
def test_stepping_gives_what_predict_gives_also_from_a_kept_state(name, ledger):
    panel = deposits.ingest(ledger).panel
    model = deposits.make_model(name, **QUICK.get(name, {})).fit(panel.between(0, 120))
    expected, stepper = model.predict(panel).expected, model.stepper(panel, 120)
    for row in range(120, 130):
        stepper = model.stepper(panel, row, stepper.state()) if row == 124 else stepper
        stepper.predict(panel.amount[row] * np.nan)
        day = stepper.predict(panel.amount[row])
        np.testing.assert_allclose(day.chance * day.amount, expected[row - 120], rtol=1e-4, atol=0.01)
        stepper.learn(panel.amount[row], np.zeros(6, dtype=bool))


@pytest.mark.parametrize("name", MODELS)
def test_any_model_checks_deposits(name, ledger, tmp_path):
    yesterday = (ledger["date"].max() - pd.Timedelta(days=1)).date()
    checker = deposits.train(ledger, name, model_settings=QUICK.get(name), complete_through=yesterday)
    checker.save(tmp_path / "model.zip")
    result = deposits.check(ledger, model=tmp_path / "model.zip")
    assert result.checker.model.name == name
    assert result.flags["store"].iloc[0] == "S02"
    assert len(result.flags) <= 2


@pytest.mark.parametrize("kind", ["Regression", "Share"])
def test_a_users_model_checks_deposits_and_is_loaded_only_by_its_class(kind, ledger, econflow, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_MODELS)
    ledger.to_csv(tmp_path / "ledger.csv", index=False)

    def run(command, *options, **more):
        return econflow("deposits", command, "ledger.csv", *options, cwd=tmp_path, **more)

    run("train", "--model", f"mine.py:{kind}", "--out", "model.zip", "--complete-through", "2024-01-10")
    saved = ("--model", "model.zip", "--out", "today")
    assert f"--model-class mine.py:{kind}" in run("check", *saved, fails=True).stderr
    assert (
        json.loads(run("check", *saved, "--model-class", f"mine.py:{kind}", "--json").stdout)["status"][
            "flagged"
        ]
        == 1
    )
    assert "S02" in (tmp_path / "today/report.html").read_text()


def test_train_and_check_take_what_tune_wrote(ledger, econflow, tmp_path):
    ledger.to_csv(tmp_path / "ledger.csv", index=False)
    path = tmp_path / "ledger.csv"
    quick = ("--trials", 2, "--windows", 1, "--reruns", 0)
    econflow("deposits", "tune", path, "--model", "tree", *quick, "--out", tmp_path / "tuned")
    tuned = tmp_path / "tuned/settings.yaml"
    econflow("deposits", "train", path, "--settings", tuned, "--out", tmp_path / "model.zip")
    for checker in (
        deposits.load_model(tmp_path / "model.zip"),
        deposits.check(path, settings=tuned).checker,
    ):
        assert checker.model.name == "tree"
        assert f"leaf_size: {checker.model.settings.leaf_size}\n" in tuned.read_text()
    done = econflow("deposits", "forecast", path, "--days", 3, "--out", tmp_path, "--settings", tuned)
    assert "uses no settings" in done.stderr and (tmp_path / "forecast.csv").exists()


@pytest.mark.parametrize(
    "option",
    [
        {"calibration_days": 30},
        {"review_share": 0.05},
        {"pooled": deposits.PooledSettings()},
        {"settings": "params.yaml"},
        {"model_settings": {"depth": 3}},
    ],
)
def test_an_option_without_effect_on_a_saved_model_is_refused(option, ledger):
    checker = deposits.train(ledger, "seasonal", complete_through="2024-01-10")
    with pytest.raises(InputError, match="would have no effect"):
        deposits.check(ledger, model=checker, **option)


def test_every_option_is_in_the_signature_and_a_misspelt_one_is_named(ledger):
    assert set(Reading.__annotations__) == {
        *ReadSettings.model_fields,
        "stores",
        "reading",
        "calendar",
        "rates",
        "report_in",
        "takings",
    }
    for job in (
        deposits.ingest,
        deposits.backtest,
        deposits.train,
        deposits.check,
        deposits.forecast,
        deposits.tune,
    ):
        assert job.__name__ in dir(deposits)
        parameters = inspect.signature(job).parameters
        assert "date_order" in parameters
        assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())
    with pytest.raises(InputError, match="Did you mean 'review_share'"):
        deposits.check(ledger, reviewshare=0.1)


def test_results_print_briefly_and_keep_names_as_text(ledger):
    ledger = ledger.replace({"store": {"S02": "<b>x</b>"}})
    check = deposits.check(ledger, model="seasonal")
    results = [check, deposits.forecast(ledger, 100), deposits.backtest(ledger, "mean", baselines=False)]
    for result in (*results, check.checker, check.panel, deposits.ingest(ledger)):
        assert len(repr(result).splitlines()) < 25
        assert "array" not in repr(result)
    assert all("<table" in result._repr_html_() for result in results)
    assert "&lt;b&gt;x" in check._repr_html_()
