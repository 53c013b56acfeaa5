"""Propositions 1 to 17 of the paper, each on seeded markets. Formulas here are the printed ones."""

import numpy as np
import pytest

from benchmarks.sponsored_induction import Game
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

STEP = 1e-7


def close(actual, expected, tolerance=1e-9):
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=1e-10)


def where(markets, condition):
    assert condition.sum() > 1000
    return Market(*(values[condition] for values in vars(markets).values()))


def symbols(markets):
    return vars(markets).values()


def around(markets, profitability):
    return [allowed(markets.changed(profitability=profitability * side)) for side in (1 - STEP, 1 + STEP)]


def some_capacity(markets, low):
    return markets.affinity * np.random.default_rng(1).uniform(low, 0.999, markets.cost.shape)


def planned_welfare(markets, capacity):
    alpha, beta, cost, d = symbols(markets)
    fringe, sponsor = (1 - beta) * capacity, beta * capacity
    utility = capacity - fringe**2 / (2 * (1 - beta) * alpha) - sponsor**2 / (2 * beta * alpha)
    return utility + d * capacity - cost * capacity


def sponsoring_pays(markets):
    """By comparing profits, and not through the thresholds."""
    alpha, beta, cost, d = symbols(markets)
    capacity = alpha * np.maximum(1 - (1 - beta) * (cost + d * beta), beta)
    return at_capacity(markets, capacity, sponsoring=True).isp_profit > forbidden(markets).isp_profit


def test_1_without_sponsoring_a_given_capacity_is_used_best(markets):
    capacity = some_capacity(markets, 0)
    close(at_capacity(markets, capacity, sponsoring=False).welfare, planned_welfare(markets, capacity))


def test_2_a_ban_leaves_too_little_capacity(markets):
    assert (forbidden(markets).capacity < first_best(markets).capacity).all()


def test_3_the_investment_distortion_under_a_ban(markets):
    alpha, _, cost, d = symbols(markets)
    distortion = forbidden(markets).investment_distortion
    close(distortion, np.where(d <= cost, alpha * d**2 / 2, alpha * cost * (2 * d - cost) / 2))
    assert (forbidden(markets.changed(profitability=1.01 * d)).investment_distortion > distortion).all()
    assert (forbidden(markets.changed(affinity=1.01 * alpha)).investment_distortion > distortion).all()
    dearer = forbidden(markets.changed(cost=(1 + cost) / 2)).investment_distortion
    assert (dearer >= distortion * (1 - 1e-11)).all()


def test_4_the_choice_distortion(markets):
    alpha, beta, _, _ = symbols(markets)
    capacity = some_capacity(markets, beta)
    plain, sponsored = (at_capacity(markets, capacity, sponsoring=flag) for flag in (False, True))
    fringe, sponsor = capacity - beta * alpha, beta * alpha
    close(sponsored.price, capacity - fringe**2 / (2 * (1 - beta) * alpha) - sponsor**2 / (2 * beta * alpha))
    close(sponsored.choice_distortion, plain.price - sponsored.price)
    close(sponsored.choice_distortion, beta * (alpha - capacity) ** 2 / (2 * alpha * (1 - beta)))
    assert (sponsored.choice_distortion > 0).all()


def test_5_the_two_distortions_make_up_the_loss(markets):
    capacity = some_capacity(markets, markets.preference)
    outcome, best = at_capacity(markets, capacity, sponsoring=True), first_best(markets).welfare
    close(outcome.investment_distortion, best - planned_welfare(markets, capacity), 1e-7)
    close(best - outcome.welfare, outcome.investment_distortion + outcome.choice_distortion, 1e-7)


def test_6_sponsoring_starts_at_a_threshold_that_rises_with_cost(markets):
    _, _, cost, d = symbols(markets)
    threshold = thresholds(markets).sponsoring
    assert (threshold > 0).all()
    assert (sponsoring_pays(markets) == (d > threshold)).all()
    assert (sponsoring_pays(markets) == (allowed(markets).regime != Regime.NSC)).all()
    assert (thresholds(markets.changed(cost=cost + 1e-4)).sponsoring > threshold).all()
    assert thresholds(markets.changed(cost=1e-12)).sponsoring.max() < 1e-10


def test_7_exclusive_sponsoring_starts_at_a_second_threshold(markets):
    _, beta, cost, d = symbols(markets)
    limits = thresholds(markets)
    assert (limits.exclusive >= limits.sponsoring).all()
    exclusive = (cost**2 - 2 * cost * (1 - beta) + (1 - beta) * (1 - 2 * d * beta) < 0) & (
        cost + d * beta > 1
    )
    assert (exclusive == (d > limits.exclusive)).all()
    assert (exclusive == (allowed(markets).quota == 0)).all()


def test_8_at_high_cost_sponsoring_is_exclusive_or_absent(markets):
    dear = markets.cost > np.sqrt(1 - markets.preference)
    assert (dear == (markets.cost > thresholds(markets).cost_only_exclusive)).all()
    assert set(allowed(where(markets, dear)).regime) == {Regime.NSC, Regime.ESC}
    cheap = where(markets, ~dear)
    limits = thresholds(cheap)
    assert (limits.sponsoring < limits.exclusive).all()
    between = cheap.changed(profitability=(limits.sponsoring + limits.exclusive) / 2)
    assert sponsoring_pays(between).all() and (allowed(between).quota > 0).all()


class Test9CapacityAtLowCost:
    @pytest.fixture(scope="class")
    @staticmethod
    def cheap(markets):
        return where(markets, markets.cost < 1 - markets.preference)

    def test_falls_under_sponsoring(self, cheap):
        inner = where(cheap, allowed(cheap).regime == Regime.SC)
        alpha, beta, cost, d = symbols(inner)
        close(allowed(inner).capacity, alpha * (1 - (1 - beta) * (cost + d * beta)))
        assert (allowed(inner.changed(profitability=1.01 * d)).capacity < allowed(inner).capacity).all()

    def test_is_constant_in_the_other_regimes(self, cheap):
        none, exclusive = (where(cheap, allowed(cheap).regime == code) for code in (Regime.NSC, Regime.ESC))
        close(allowed(none).capacity, none.affinity * (1 - none.cost))
        close(allowed(exclusive).capacity, exclusive.affinity * exclusive.preference)
        assert (allowed(exclusive).capacity < forbidden(exclusive).capacity).all()

    def test_falls_below_the_bans_within_sponsoring(self, cheap):
        limits = thresholds(cheap)
        assert (
            (limits.sponsoring < limits.capacity_falls) & (limits.capacity_falls < limits.exclusive)
        ).all()
        assert (
            (compare(cheap).change("capacity") < 0) == (cheap.profitability > limits.capacity_falls)
        ).all()

    def test_jumps_when_sponsoring_starts(self, cheap):
        alpha, beta, cost, _ = symbols(cheap)
        before, after = around(cheap, thresholds(cheap).sponsoring)
        close(after.capacity - before.capacity, alpha * cost * (1 - np.sqrt(1 - beta)), 1e-6)

    def test_is_continuous_when_it_turns_exclusive(self, cheap):
        before, after = around(cheap, thresholds(cheap).exclusive)
        assert (before.regime == Regime.SC).all() and (after.regime == Regime.ESC).all()
        assert (np.abs(before.capacity - after.capacity) <= STEP * cheap.affinity).all()


def test_10_at_high_cost_sponsoring_adds_capacity(markets):
    chosen = where(markets, (markets.cost > 1 - markets.preference) & sponsoring_pays(markets))
    assert (allowed(chosen).capacity > forbidden(chosen).capacity).all()


def test_11_the_fee_pays_for_the_jump(markets):
    chosen = where(markets, markets.cost <= np.sqrt(1 - markets.preference))
    before, after = around(chosen, thresholds(chosen).sponsoring)
    close(chosen.cost * (after.capacity - before.capacity), after.fee, 1e-6)


def test_12_sponsoring_too_leaves_too_little_capacity(markets):
    assert (allowed(markets).capacity < first_best(markets).capacity).all()


def test_13_the_fringe_always_loses(markets):
    chosen = where(markets, sponsoring_pays(markets))
    assert (allowed(chosen).fringe_profit < forbidden(chosen).fringe_profit).all()


def test_14_more_capacity_is_necessary_for_more_welfare_but_not_sufficient(markets):
    gains = where(markets, compare(markets).change("welfare") > 0)
    assert (compare(gains).change("capacity") > 0).all()
    example = compare(Market(1, 0.8, 0.2, 0.9))
    assert example.change("capacity") > 0 > example.change("welfare")


def test_15_sponsoring_by_a_small_provider_lowers_welfare(markets):
    inner, small = allowed(markets).regime == Regime.SC, markets.preference < (np.sqrt(5) - 1) / 2
    assert (compare(where(markets, inner & small)).change("welfare") < 0).all()
    assert compare(Market(1, 0.62, 0.3, 0.31)).change("welfare") > 0


def test_16_at_high_cost_and_profitability_welfare_rises(markets):
    """With the threshold of the proof, equation 127."""
    dear = where(markets, (markets.cost > 1 - markets.preference) & (allowed(markets).regime == Regime.ESC))
    threshold = thresholds(dear).welfare_rises
    assert (threshold > 0).all()
    assert ((compare(dear).change("welfare") > 0) == (dear.profitability > threshold)).all()


def test_16_fails_with_the_threshold_of_proposition_7():
    market = Market(1, 0.2, 0.81, 1)
    assert market.cost > 1 - market.preference and market.profitability > thresholds(market).exclusive
    game = Game(*symbols(market))
    assert allowed(market).welfare == pytest.approx(0.138) == game.allowed()["welfare"]
    assert forbidden(market).welfare == pytest.approx(0.20805) == game.forbidden()["welfare"]


@pytest.mark.parametrize("profitability", [1, 100, 1e6])
def test_16_fails_with_any_one_threshold_for_all_costs(profitability):
    assert compare(Market(1, 0.2, 0.8 + 0.01 / profitability, profitability)).change("welfare") < 0


def test_17_if_the_provider_offers_only_the_choice_distortion_remains(markets):
    close(allowed(markets, "provider").capacity, forbidden(markets).capacity)
    close(allowed(markets, "provider").isp_profit, forbidden(markets).isp_profit)
    chosen = where(markets, allowed(markets, "provider").regime != Regime.NSC)
    ban = forbidden(chosen)
    distortion = at_capacity(chosen, ban.capacity, sponsoring=True).choice_distortion
    close(ban.welfare - allowed(chosen, "provider").welfare, distortion, 1e-6)
