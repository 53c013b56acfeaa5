"""The paper's chains against dense matrices, built history by history from its definitions."""

import itertools
import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from econflow.errors import InputError
from econflow.markov import Learners, Method, Process, Unsettled, exact_order, shift_estimate, solve
from econflow.markov.histories import history_chain
from econflow.markov.stationary import long_run

payoffs = st.tuples(*[st.integers(-3, 3)] * 4)
players = st.builds(
    lambda *values: Learners(**dict(zip(Learners.model_fields, values, strict=True))),
    st.tuples(*[st.floats(0, 1)] * 2),
    st.tuples(*[st.floats(0, 0.8)] * 2),
    payoffs,
    st.none() | payoffs,
)


def rule_of(learners, exp=math.exp):
    def rule(history):
        chances = []
        for player, own_payoffs in enumerate([learners.payoffs, learners.second_payoffs or learners.payoffs]):
            scores = [0, 0]
            for age, outcome in enumerate(reversed(history), start=1):
                own, other = divmod(outcome, 2)[:: 1 - 2 * player]
                scores[own] += learners.memory[player] ** age * own_payoffs[2 * own + other]
            weights = [exp(learners.sensitivity[player] * score) for score in scores]
            chances.append([weight / sum(weights) for weight in weights])
        return [first * second for first, second in itertools.product(*chances)]

    return rule


def transitions(rule, outcomes, order, shift=1):
    histories = list(itertools.product(range(outcomes), repeat=order))
    matrix = np.zeros((len(histories),) * 2, dtype=object)
    for (row, start), path in itertools.product(
        enumerate(histories), itertools.product(range(outcomes), repeat=shift)
    ):
        chance = math.prod(rule(start + path[:step])[path[step]] for step in range(shift))
        matrix[row, histories.index((start + path)[-order:])] += chance
    return matrix


def stationary(matrix):
    system = matrix.astype(float).T - np.eye(len(matrix))
    system[0] = 1
    return np.linalg.solve(system, np.eye(len(matrix))[0])


@given(players, st.integers(1, 3))
def test_exact_order(learners, order):
    law = stationary(transitions(rule_of(learners), 4, order))
    np.testing.assert_allclose(
        solve(learners, Method(order=order)).shares, law.reshape(-1, 4).sum(0), atol=1e-8
    )


@given(players, st.integers(1, 2), st.integers(1, 3))
def test_shift(learners, base, shift):
    law = stationary(transitions(rule_of(learners), 4, base, shift))
    shares = solve(learners, Method(shift=shift, base_order=base)).shares
    np.testing.assert_allclose(shares, law.reshape(-1, 4).sum(0), atol=1e-8)


@given(players, st.integers(1, 4), st.sampled_from([1, 2, None]))
def test_cold_start(learners, rounds, order):
    if order is None:
        learners = Learners(**dict(learners) | {"memory": 0.6 * np.array(learners.memory)})
    rule, mean, last = rule_of(learners), np.zeros(4), np.zeros(4)
    for path in itertools.product(range(4), repeat=rounds):
        chance = math.prod(rule(path[:step][-(order or rounds) :])[path[step]] for step in range(rounds))
        mean += chance * np.bincount(path, minlength=4) / rounds
        last[path[-1]] += chance
    start = solve(learners, Method(order=order)).cold_start(rounds)
    np.testing.assert_allclose([start.mean, start.last], [mean, last], atol=1e-6)


def test_counts_for_unequal_players():
    learners, window = Learners(memory=1, sensitivity=(0.3, 0.6), payoffs=(3, 0, 5, 1)), 4
    rule = rule_of(learners)
    bags = list(itertools.combinations_with_replacement(range(4), window))
    matrix = np.zeros((len(bags),) * 2)
    for (row, bag), dropped, added in itertools.product(enumerate(bags), range(window), range(4)):
        after = tuple(sorted((*bag[:dropped], *bag[dropped + 1 :], added)))
        matrix[row, bags.index(after)] += rule(bag)[added] / window
    expected = stationary(matrix) @ [rule(bag) for bag in bags]
    np.testing.assert_allclose(solve(learners, Method(counts=window)).shares, expected, atol=1e-9)


def test_regimes_that_switch_too_rarely_for_floating_point():
    learners = Learners(memory=1, sensitivity=12, payoffs=(1, 0, 0.01, 1.01))
    with mpmath.workdps(120):
        system = transitions(rule_of(learners, mpmath.exp), 4, 3).T - np.eye(64, dtype=int)
        system[0] = 1
        law = np.array(mpmath.lu_solve(system.tolist(), [1] + [0] * 63).tolist(), dtype=float)
    result = long_run(history_chain(Process.from_learners(learners), 3))
    assert min(regime.stay for regime in result.regimes) > 1e20 and 0.01 < result.shares[0] < 0.49
    np.testing.assert_allclose(result.shares, law.reshape(-1, 4).sum(0), atol=1e-9)


def urn(history):
    weights = 1 + np.bincount(history, minlength=3) ** 2 * [1, 2, 0.5] + np.eye(3)[history[0]]
    return weights / weights.sum()


@pytest.mark.parametrize(("order", "shift"), [(4, 1), (3, 2), (2, 4)])
def test_a_users_process(order, shift):
    expected = stationary(transitions(urn, 3, order, shift))
    one_by_one = Process.from_rule(urn, 3)
    batched = Process.from_rule(lambda histories: [urn(history) for history in histories], 3, vectorised=True)
    for process in (one_by_one, batched):
        result = shift_estimate(process, shift, order) if shift > 1 else exact_order(process, order)
        np.testing.assert_allclose(result.law, expected, atol=1e-9)


def test_a_process_that_cycles():
    law = exact_order(Process.from_rule(lambda history: np.eye(3)[(history[-1] + 1) % 3], 3), 2).law
    np.testing.assert_allclose(law.reshape(3, 3), np.roll(np.eye(3), 1, axis=1) / 3, atol=1e-9)


def echo(histories):
    """Repeat the round before last, nearly always: 0101... is a regime, midway between 000... and 111..."""
    steady = (histories[:, 2:] == histories[:, :-2]).all(axis=1)
    slip = np.where(steady, np.where(histories[:, -1] == histories[:, -2], 1e-30, 1e-33), 0.3)
    return np.where(np.arange(2) == histories[:, [-2]], 1 - slip[:, None], slip[:, None])


def test_an_overlooked_regime_is_never_passed_off_as_converged():
    process = Process.from_rule(echo, 2, vectorised=True)
    assert exact_order(process, 4).law[[0b0101, 0b1010]].sum() > 0.99
    with pytest.raises(Unsettled, match="more long-lasting regimes"):
        exact_order(process, 11)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda history: [0.5, 0.6], r"After the history \(0, 0\).*add up to 1"),
        (lambda history: [1.0], "must return 2 numbers"),
        (lambda history: np.eye(2)[history[-1]], "its start decides"),
    ],
)
def test_unsound_rules(rule, message):
    with pytest.raises(InputError, match=message):
        exact_order(Process.from_rule(rule, 2), 2)
