import numpy as np
import pandas as pd
import pytest

from econflow import deposits
from econflow.deposits.forecasting.process import Process, fit_weights


def test_the_process_gives_the_conditional_normal_law_and_finds_its_weights():
    days = np.arange(80)
    patterns = np.array([np.eye(80), np.exp(-np.abs(days[:, None] - days) / 10)], dtype=np.float32)
    covariance = 0.2 * patterns[0] + 0.5 * patterns[1]
    series = np.random.default_rng(0).multivariate_normal(np.zeros(80), covariance, 140).T
    assert fit_weights(patterns, series) == pytest.approx([0.2, 0.5], rel=0.1)
    mean, variance = Process(patterns, np.array([0.2, 0.5]), series[:70, :3]).forecast(70, days[70:])
    weights = np.linalg.solve(covariance[:70, :70], covariance[:70, 70:]).T
    np.testing.assert_allclose(mean, weights @ series[:70, :3], atol=1e-3)
    np.testing.assert_allclose(
        variance[:, 0], np.diag(covariance[70:, 70:] - weights @ covariance[:70, 70:]), atol=1e-3
    )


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
