import numpy as np
import pytest

from benchmarks.sponsored_induction import Game
from econflow.errors import InputError
from econflow.sponsored import (
    Market,
    Regime,
    allowed,
    at_capacity,
    compare,
    first_best,
    forbidden,
    thresholds,
)


@pytest.fixture(scope="module")
def points():
    random = np.random.default_rng(8)
    return random.uniform(0.1, 10, 400), *random.uniform(0.02, 0.98, (2, 400)), random.uniform(0.01, 3, 400)


@pytest.mark.parametrize(
    ("solve", "options", "regimes"),
    [
        (first_best, {}, {"NSC"}),
        (forbidden, {}, {"NSC"}),
        (allowed, {"offer": "isp"}, {"NSC", "SC", "ESC"}),
        (allowed, {"offer": "provider"}, {"NSC", "SC"}),
    ],
)
def test_agrees_with_backward_induction(points, solve, options, regimes):
    exact = solve(Market(*points), **options).columns()
    searched = getattr(Game(*points), solve.__name__)(**options)
    assert set(exact["regime"]) == regimes
    assert (exact["regime"] == searched.pop("regime", "NSC")).all()
    for name, values in searched.items():
        np.testing.assert_allclose(exact[name] / points[0], values / points[0], atol=1e-5, err_msg=name)


@pytest.mark.parametrize("offer", ["isp", "provider"])
def test_accounts_add_up(markets, offer):
    outcome = allowed(markets, offer)
    parties = outcome.isp_profit + outcome.sponsor_profit + outcome.fringe_profit + outcome.consumer_surplus
    losses = outcome.investment_distortion + outcome.choice_distortion
    np.testing.assert_allclose(parties, outcome.welfare, rtol=1e-9)
    np.testing.assert_allclose(outcome.welfare + losses, first_best(markets).welfare, rtol=1e-9)
    assert (outcome.quota >= 0).all()


def test_the_sponsor_gains_exactly_when_capacity_rises(markets):
    result = compare(markets)
    assert (np.sign(result.change("sponsor_profit")) == np.sign(result.change("capacity"))).all()
    assert ((result.change("isp_profit") > 0) == (result.allowed.regime != Regime.NSC)).all()


def test_on_a_threshold_the_lower_regime_holds():
    market = Market(1, 0.2, 0.75, 1)
    limits = thresholds(market)
    outcome = allowed(market.changed(profitability=[limits.sponsoring, limits.exclusive]))
    assert outcome.regime.tolist() == [Regime.NSC, Regime.SC]


def test_a_sponsors_offer_that_fills_the_network_is_exclusive():
    outcome = allowed(Market(1, 0.2, 0.8, 3), "provider")
    assert (outcome.regime, outcome.quota) == (Regime.ESC, 0)


def test_parameters_broadcast():
    outcome = allowed(Market(1, 0.2, [[0.75], [0.95]], [0.3, 0.6, 1.5]))
    assert outcome.as_dict()["regime"] == [["NSC", "SC", "ESC"], ["NSC", "ESC", "ESC"]]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Market(1, [0.5, 1, 2], 0.5, 1), r"preference must be above 0 and below 1, not 1 \(2 of 3"),
        (lambda: Market(1, 0.5, np.nan, 1), "cost must be above 0 and below 1"),
        (lambda: Market("much", 0.5, 0.5, 1), "affinity must be a number"),
        (lambda: Market([1, 2], 0.5, 0.5, [1, 2, 3]), "do not broadcast"),
        (lambda: at_capacity(Market(1, 0.5, 0.5, 1), 0.4, sponsoring=True), "preference times affinity"),
        (lambda: allowed(Market(1, 0.5, 0.5, 1), "state"), "'isp' or 'provider'"),
    ],
)
def test_mistakes_name_the_range(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
