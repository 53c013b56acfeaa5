import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from econflow import InputError, deposits
from econflow.deposits.models.forecaster.process import Process, fit_weights


def test_the_process_gives_the_conditional_normal_law_and_finds_its_weights():
    days = np.arange(80)
    patterns = np.array([np.eye(80), np.exp(-np.abs(days[:, None] - days) / 10)], dtype=np.float32)
    covariance = 0.2 * patterns[0] + 0.5 * patterns[1]
    series = np.random.default_rng(0).multivariate_normal(np.zeros(80), covariance, 140).T
    assert fit_weights(patterns, series) == pytest.approx([0.2, 0.5], rel=0.1)
    process = Process(covariance, series[:70, 3:5] / 2)
    weights = np.linalg.solve(covariance[:70, :70], covariance[:70, 70:]).T
    np.testing.assert_allclose(process.mean[70:], weights @ series[:70, 3:5] / 2, atol=1e-3)
    left = covariance[70:, 70:] - weights @ covariance[:70, 70:]
    np.testing.assert_allclose(process.response @ process.response.T, left, atol=1e-3)


@pytest.mark.parametrize("known", [28, 200])
def test_the_forecast_is_near_the_best_possible_and_its_intervals_hold(chain, known):
    ledger = chain(days=known + 120)
    future = ledger["date"] >= ledger["date"].min() + pd.Timedelta(days=known)
    forecast = deposits.forecast(ledger[~future], 120)
    rows = forecast.stores.merge(ledger)
    totals = forecast.total.merge(ledger.groupby("date", as_index=False)["amount"].sum())
    for table in (rows, totals):
        assert np.log(table["amount"] / table["predicted"]).std() < 1.3 * 0.15
        assert table["amount"].between(table["lower"], table["upper"]).mean() > 0.88
        assert np.log(table["upper"] / table["lower"]).mean() < 1.8 * 4 * 0.15
    assert forecast.total["predicted"].sum() == pytest.approx(ledger.loc[future, "amount"].sum(), rel=0.08)


def test_holidays_closures_and_promotions_shape_the_forecast(chain):
    ledger = chain(days=224)  # through Sunday 2024-04-14
    holidays = pd.to_datetime(
        ["2023-10-03", "2023-12-25", "2023-12-26", "2024-01-01", "2024-03-29", "2024-04-01"]
    )
    ledger = ledger[~ledger["date"].isin(holidays)]
    promo = np.random.default_rng(0).random(len(ledger)) < 0.2
    ledger = ledger.assign(promo=promo, amount=ledger["amount"] * np.where(promo, 1.5, 1))
    calendar = pd.DataFrame({"store": ["S01", "S02"], "date": "2024-04-24", "event": ["closed", "promo"]})
    rows = deposits.forecast(ledger, 21, country="DE", calendar=calendar).stores
    predicted = rows.pivot(index="date", columns="store", values="predicted")
    change = predicted.loc["2024-04-24"] / predicted.loc["2024-04-17"]
    assert change[["S00", "S01", "S02"]].tolist() == pytest.approx([1, 0, 1.5], abs=0.12)
    assert predicted.loc["2024-05-01"].sum() < 0.2 * predicted.loc["2024-04-17"].sum()


def steady(days, stores=8, first="2022-01-03", noise=0.1, seed=0):
    """Days by stores: takings of about 1,000."""
    amounts = 1000 * np.random.default_rng(seed).lognormal(-(noise**2) / 2, noise, (days, stores))
    return pd.DataFrame(amounts, pd.date_range(first, periods=days), [f"S{each}" for each in range(stores)])


def long(table):
    rows = table.round(2).rename_axis(index="date", columns="store").stack().rename("amount").reset_index()
    return rows[rows["amount"] != 0]


def wide(forecast, column="predicted"):
    return forecast.stores.pivot(index="date", columns="store", values=column)


def test_a_feast_that_moves_and_a_long_closure_are_known_by_the_stores_own_past():
    takings = steady(811)  # through 2024-03-23
    takings.loc[["2022-04-17", "2023-04-09"], ["S0", "S1", "S2"]] = 0
    takings.loc["2024-01-10":, "S3"] = takings.loc["2023-06-01":"2023-12-31", "S4"] = 0
    chance = wide(deposits.forecast(long(takings), 21, country="DE"), "chance")
    assert (chance.loc["2024-03-31", "S0":"S2"] < 0.2).all() and (chance.loc["2024-03-31", "S5":] > 0.9).all()
    assert (chance["S3"] < 0.2).all() and chance["S3"].iloc[0] < chance["S3"].iloc[-1]
    assert (chance.drop(columns="S3").drop("2024-03-31") > 0.93).all(axis=None)


def test_deposits_follow_each_stores_habit_and_bring_what_waits_in_its_safe():
    takings = steady(140, 16) * np.random.default_rng(1).lognormal(0, 0.1, (140, 1))
    banks = pd.DataFrame(True, takings.index, takings.columns)
    banks["S0"] = takings.index.day_of_week.isin([0, 3])
    banks["S1"] = np.append(np.random.default_rng(2).random(136) < 0.5, [True, False, False, False])
    banked = takings.cumsum().where(banks).ffill().fillna(0).diff().fillna(0)
    forecast = deposits.forecast(long(banked), 14, capacity=9500)  # from a Monday on
    fixed = wide(forecast)["S0"]
    assert fixed.tolist() == pytest.approx([4000, 0, 0, 3000, 0, 0, 0] * 2, abs=400)
    assert wide(forecast, "amount_if_deposit")["S1"].iloc[0] == pytest.approx(4000, rel=0.12)
    assert wide(forecast, "chance")["S1"].between(0.3, 0.7).all()
    safes = forecast.safes.set_index("store").loc[["S0", "S1", "S2"]]
    assert safes["in_safe"].tolist() == pytest.approx([3000, 3000, 0], rel=0.12)
    assert (safes["probably_by"] - takings.index[-1]).dt.days.tolist() == [7, 7, 10]
    assert ((safes["earliest"] <= safes["probably_by"]) & (safes["probably_by"] <= safes["latest"])).all()


def test_a_sums_interval_is_as_wide_as_independent_errors_make_it():
    sums = deposits.forecast(long(steady(700, 25)), 7).sums.set_index("level")
    width = (sums["upper"] - sums["lower"]) / (2 * 1.96 * 100 * np.sqrt(7))
    assert width["store"].mean() == pytest.approx(1.1, abs=0.15)
    assert width["chain"] == pytest.approx(1.1 * np.sqrt(25), rel=0.25)


@settings(max_examples=6, deadline=None)
@given(
    st.integers(14, 40), st.integers(1, 6), st.integers(1, 20), st.sampled_from([0, 0.4]), st.integers(0, 99)
)
def test_the_sums_add_up_and_lie_in_their_intervals_on_any_small_ledger(known, stores, days, gaps, seed):
    random, takings = np.random.default_rng(seed), steady(known, stores, seed=seed)
    takings.iloc[1:-1] *= random.random((known - 2, stores)) >= gaps
    takings.iloc[:, 2:3] *= -1
    ledger = long(takings).assign(customer=lambda rows: rows["store"].map({"S0": "A", "S1": "A", "S2": "B"}))
    first = takings.index[-1] + pd.Timedelta(days=1 + days // 2)
    forecast = deposits.forecast(ledger, days, spans=[(first.date(), first.date())])
    for (start, stop), rows in forecast.sums.groupby(["first_day", "last_day"]):
        expected = forecast.stores.loc[forecast.stores["date"].between(start, stop), "predicted"].sum()
        assert rows.groupby("level")["predicted"].sum().tolist() == pytest.approx([expected] * 3, abs=0.01)
    assert (forecast.sums["last_day"] == first).any()
    for table in (forecast.sums, forecast.total):
        assert table["predicted"].between(table["lower"], table["upper"]).all()


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"spans": [("2022-01-20", "2022-02-02")]}, "does not lie within the forecast"),
        ({"capacities": {"S11": 5}}, "'S11', which is no store"),
        ({"capacity": 0}, "capacity"),
    ],
)
def test_a_span_or_a_capacity_that_cannot_be_meant_is_refused(option, cause):
    with pytest.raises(InputError, match=cause):
        deposits.forecast(long(steady(28)), 7, **option)


def test_the_command_writes_a_page_with_the_chain_any_store_and_the_safes(econflow, open_page, tmp_path):
    long(steady(60)).replace({"S1": "<b>=x"}).to_csv(tmp_path / "ledger.csv", index=False)
    command = ("deposits", "forecast", "ledger.csv", "--out", "plan", "--days", 10)
    econflow(*command, "--capacity", "<b>=x=2500", "--span", "2022-03-05..2022-03-08", cwd=tmp_path)
    page = open_page(tmp_path / "plan/report.html")
    assert page.locator("#total circle").count() == 42 and "Sat 2022-03-05 to Tue" in page.inner_text(
        "#spans"
    )
    assert "Sun 2022-03-06" in page.inner_text("#safes")
    page.click("#safes button")
    sums = pd.read_csv(tmp_path / "plan/sums.csv")
    assert f"{sums.loc[sums['name'] == '<b>=x', 'predicted'].iloc[0]:,.0f}" in page.inner_text("#about")
    assert page.get_attribute("#chart svg", "aria-label") == "Deposits of <b>=x"
    econflow(*command, cwd=tmp_path)
    assert not (tmp_path / "plan/safes.csv").exists()


def test_a_backtest_of_forecasts_beats_the_seasonal_baseline_and_sees_no_later_day(
    econflow, open_page, tmp_path
):
    long(takings := steady(200)).to_csv(tmp_path / "ledger.csv", index=False)
    options = ("--days-ahead", 14, "--every", 10, "--test-days", 56)
    econflow("deposits", "backtest", "ledger.csv", "--out", "out", *options, cwd=tmp_path)
    result = deposits.read_backtest(tmp_path / "out")
    rows, metrics = result.predictions, result.metrics
    assert rows["origin"].unique().tolist() == takings.index[-56:-13:10].tolist()
    assert set((rows["date"] - rows["origin"]).dt.days) == set(range(14))
    assert metrics["mean_rmse"] == pytest.approx(100, rel=0.1)
    assert metrics["baselines"]["seasonal"]["mean_rmse"] == pytest.approx(100 * np.sqrt(2), rel=0.1)
    assert metrics["coverage_of_sums"]["store_weeks"] > 0.88 and len(metrics["rmse_by_days_ahead"]) == 14
    assert "up to 14 days ahead" in open_page(tmp_path / "out/report.html").inner_text(".answer")
    takings.iloc[-46:] *= 3
    for model in ("forecaster", "pooled"):
        first, second = (
            deposits.backtest(data, model, days_ahead=14, every=10, test_days=56, baselines=False)
            .predictions.set_index("origin")["predicted"]
            .loc[takings.index[[-56, -46]]]
            .tolist()
            for data in (tmp_path / "ledger.csv", long(takings))
        )
        assert first == second


def test_the_forecaster_is_a_model_like_the_others(tmp_path):
    panel = deposits.ingest(long(steady(60))).panel
    (model := deposits.make_model("forecaster").fit(panel.between(0, 57))).save(tmp_path / "model.zip")
    again = deposits.load_model(tmp_path / "model.zip")
    np.testing.assert_array_equal(again.predict(panel).upper[-1:], model.forecast(panel, 1).upper)


def test_a_cut_export_closes_no_store_and_a_listed_one_counts_only_if_it_is_about_to_open():
    (takings := steady(120)).iloc[-1, 1:] = 0
    stores = pd.DataFrame({"store": [*takings, "idle", "new"], "opened": [None] * 9 + ["2022-05-10"]})
    sums = wide(deposits.forecast(long(takings), 14, stores=stores)).sum()
    assert sums[[*takings, "idle", "new"]].tolist() == pytest.approx([14_000] * 8 + [0, 7000], rel=0.12)
