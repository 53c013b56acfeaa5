import numpy as np
import pytest

from econflow.markov import Learners, Method, Process, Simulation, Unsettled, simulate, solve
from econflow.markov.cold_start import cold_start
from econflow.markov.counts import Counts
from econflow.markov.histories import history_chain, opening
from econflow.markov.scores import ScoreGrid
from econflow.markov.stationary import long_run

GAMES = [
    ({"memory": (0.9, 0.6), "sensitivity": (0.3, 0.8)}, None),
    ({"memory": 0.85, "sensitivity": (0.2, 0.7)}, None),
    ({"memory": 0.7, "payoffs": (3, 0, 5, 1)}, None),
    ({"memory": (0.8, 0.5), "payoffs": (2, 0, 0, 1), "second_payoffs": (1, 0, 0, 2)}, None),
    ({"memory": (0, 0.9), "payoffs": (3, 1, 4, 0), "sensitivity": 0.2}, None),
    ({"memory": (1, 0.8), "payoffs": (3, 1, 4, 0), "sensitivity": 0.2}, 5),
]


@pytest.mark.parametrize(("game", "order"), GAMES)
def test_agrees_with_simulation(game, order):
    learners = Learners(**game)
    solution = solve(learners, Method(order=order))
    for burn_in, rounds, expected in ((0, 40, solution.cold_start(40).mean), (1500, 1500, solution.shares)):
        played = simulate(learners, Simulation(rounds=rounds, burn_in=burn_in, order=order, plays=1000))
        assert (np.abs(played.mean - expected) < 4 * played.standard_error).all()


def test_the_limit_is_that_of_the_exact_chains():
    learners = Learners(memory=(0.2, 0.15), sensitivity=(1, 2), payoffs=(3, 0, 5, 1))
    np.testing.assert_allclose(solve(learners).shares, solve(learners, Method(order=8)).shares, atol=2e-6)


@pytest.mark.parametrize("game", [{"memory": 0.92}, {"memory": (0.8, 0.7), "payoffs": (3, 0, 5, 1)}])
def test_the_estimated_error_covers_the_true_one(game):
    rough, fine = (solve(Learners(**game), Method(tolerance=tolerance)) for tolerance in (1e-3, 1e-9))
    assert rough.states < fine.states
    assert np.abs(rough.shares - fine.shares).max() < rough.error < 1e-3


def test_a_cold_start_defects_long_before_it_cooperates():
    solution = solve(Learners(memory=0.95))
    played = simulate(Learners(memory=0.95))
    assert (np.abs(solution.cold_start(1000).mean - played.mean) < 4 * played.standard_error).all()
    assert played.mean[3] > 0.75
    np.testing.assert_allclose(solution.cold_start(10**12).last, solution.shares, atol=1e-9)


def test_times_to_switch_agree_with_simulation():
    """In the paper's game both players have one score. Time its trips between the two regimes."""
    memory, sensitivity, plays, rounds = 0.85, 1.0, 2000, 6000
    random, scores, cooperating = np.random.default_rng(0), np.zeros(plays), np.zeros(plays, dtype=bool)
    time, switches = np.zeros(2), np.zeros(2)
    for _ in range(rounds):
        cooperators = random.binomial(2, 1 / (1 + np.exp(-scores)))
        scores = memory * (scores + sensitivity * np.array([0, -2, 1])[cooperators])
        now = (scores > 5) | (cooperating & (scores > -2))
        time += cooperating.sum(), (~cooperating).sum()
        switches += (cooperating & ~now).sum(), (now & ~cooperating).sum()
        cooperating = now
    regimes = solve(Learners(memory=memory, sensitivity=sensitivity)).regimes
    assert [regime.stay for regime in regimes] == pytest.approx(time / switches, rel=0.07)


def test_two_equal_regimes_share_all_time_however_rare_the_switch():
    solution = solve(Learners(memory=0.95, payoffs=(1, 0, 0, 1)))
    assert all(regime.stay > 1e40 for regime in solution.regimes)
    assert [regime.weight for regime in solution.regimes] == pytest.approx([0.5, 0.5], abs=1e-8)


def test_regimes_that_never_switch_are_not_weighed():
    with pytest.raises(Unsettled, match="econflow markov simulate"):
        solve(Learners(memory=0.99, payoffs=(1, 0, 0, 1.2)))


def test_a_long_window_gives_the_same_with_and_without_its_short_cuts():
    counts = Counts(Learners(memory=1), 120)
    plain = cold_start(counts.chain, *counts.opening(), 2000, None)
    np.testing.assert_allclose(counts.cold_start(2000).last, plain.last, atol=1e-7)
    assert plain.last[3] > 0.85 and counts.long_run().shares[0] == pytest.approx(1)


def test_until_the_window_is_full_counts_are_exact():
    learners = Learners(memory=1, payoffs=(3, 0, 5, 1), sensitivity=(0.2, 0.4))
    exact, reduced = (solve(learners, Method(**{name: 5})).cold_start(6) for name in ("order", "counts"))
    np.testing.assert_allclose([reduced.mean, reduced.last], [exact.mean, exact.last], atol=1e-12)


@pytest.mark.parametrize("method", [{}, {"order": 20}, {"shift": 3}])
def test_players_who_ignore_payoffs_toss_coins(method):
    learners = Learners(memory=0.5, sensitivity=0)
    np.testing.assert_allclose(solve(learners, Method(**method)).shares, 0.25)


@pytest.mark.parametrize("payoffs", [(3, 0, 5, 1), (3, 1, 4, 0)], ids=["two regimes", "three regimes"])
def test_a_long_cold_start_matches_plain_multiplication(payoffs):
    learners, rounds = Learners(memory=0.9, sensitivity=0.6, payoffs=payoffs), 3000
    process = Process.from_learners(learners)
    chain, (chances, law) = history_chain(process, 6), opening(process, 6)
    while len(chances) < rounds:
        chances.append(law @ chain.chances)
        law = chain.forward(law)
    start = solve(learners, Method(order=6)).cold_start(rounds)
    np.testing.assert_allclose([start.mean, start.last], [np.mean(chances, axis=0), chances[-1]], atol=1e-8)


@pytest.mark.parametrize(("memory", "sensitivity"), [(0.996, 0.036), (0.993, 0.06)])
def test_learners_whose_scores_move_in_tiny_steps(memory, sensitivity):
    learners = Learners(memory=memory, sensitivity=sensitivity)
    fine = long_run(ScoreGrid(learners, 0.05).chains(leap=1)[1])
    np.testing.assert_allclose(solve(learners).shares, fine.shares, atol=1e-8)
