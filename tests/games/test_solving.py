import csv
import itertools
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from econflow.games.game import Game
from econflow.games.matches import exact_match
from econflow.games.opponents import from_strategy, load_opponent
from econflow.games.planning import best_plan
from econflow.games.players import Unlisted
from econflow.games.simulation import simulate
from econflow.games.solving import solve
from econflow.games.strategies.registry import BUILT_IN
from econflow.games.strategy import Rules
from econflow.games.table import Table

GAME = Game()
# Computed independently, by plain recursion over each strategy's states.
EXACT_SCORES = list(csv.DictReader((Path(__file__).parent / "exact_scores.csv").read_text().splitlines()))

chances = st.sampled_from([0, 0.1, 0.35, 1])
payoffs = st.integers(-5, 5)
any_game = st.builds(
    lambda **settings: Game(**settings),
    **dict.fromkeys(["reward", "sucker", "temptation", "punishment"], payoffs),
    error_d=chances,
    error_c=chances,
    discount=st.sampled_from([0.5, 0.9]),
)


class Automaton:
    start = 0

    def __init__(self, seed, states):
        rng = np.random.default_rng(seed)
        self.defect = rng.choice([0, 0, 1, 1, 0.3, 0.8], states).tolist()
        self.after = rng.integers(states, size=(states, 2, 2)).tolist()

    def act(self, state):
        return {"C": 1 - self.defect[state], "D": self.defect[state]}

    def update(self, state, own, other):
        return self.after[state][own == "D"][other == "D"]


def brute_force(strategy, game):
    """The best of all policies that map the public history to an action."""
    sights = list(itertools.product("CD", repeat=2))
    pay = dict(zip(sights, (game.reward, game.sucker, game.temptation, game.punishment), strict=True))
    shown = {"C": {"C": 1 - game.error_d, "D": game.error_d}, "D": {"C": game.error_c, "D": 1 - game.error_c}}

    def values(state, rounds):
        """The value of every policy: a first action, and one policy for each thing seen then."""
        if not rounds:
            return np.zeros(1)
        theirs, found = strategy.act(state), []
        for mine in "CD":
            total = np.array([sum(chance * pay[mine, action] for action, chance in theirs.items())])
            for me, them in sights:
                chance = shown[mine][me] * sum(p * shown[action][them] for action, p in theirs.items())
                later = values(strategy.update(state, them, me), rounds - 1)
                total = np.add.outer(total, game.discount * chance * later).ravel()
            found.append(total)
        return np.concatenate(found)

    every = values(strategy.start, game.rounds)
    assert len(every) == 2 ** ((4**game.rounds - 1) // 3)
    return every.max() / sum(game.discount**turn for turn in range(game.rounds))


@pytest.mark.parametrize("row", EXACT_SCORES, ids=lambda row: row["strategy"])
def test_reference_scores(row):
    solution = solve(load_opponent(row["strategy"], GAME), GAME)
    assert solution.exact
    assert solution.best_answer == pytest.approx(float(row["best_answer"]), abs=1e-6)
    assert solution.self_play == pytest.approx(float(row["self_play"]), abs=1e-6)


@given(any_game, st.integers(0, 999), st.integers(1, 6), st.sampled_from([3, 3, 2, 1]))
def test_no_policy_beats_the_answer_in_short_games(game, seed, states, rounds):
    game, strategy = game.but(rounds=rounds), Automaton(seed, states)
    table = from_strategy("automaton", strategy, game).player
    plan = best_plan(table, game)
    assert plan.score == pytest.approx(brute_force(strategy, game), abs=1e-9)
    assert exact_match(table.answered_by(plan.chances), table, game).scores[0] == pytest.approx(plan.score)


@given(any_game, st.integers(0, 999))
def test_exact_matches_agree_with_simulating_the_strategies_themselves(game, seed):
    game, pair = game.but(rounds=12), [Automaton(seed, 4), Automaton(seed + 1, 5)]
    exact = exact_match(*(from_strategy("automaton", strategy, game).player for strategy in pair), game)
    played = simulate(*(Unlisted(Rules("automaton", strategy, game)) for strategy in pair), game, 8000, seed)
    assert np.all(np.abs(np.subtract(exact.scores, played.scores)) <= 4.5 * np.array(played.errors) + 1e-6)
    assert played.cooperation == pytest.approx(exact.cooperation, abs=0.025)


@pytest.mark.parametrize("states", [5, 3000])
def test_policy_iteration_is_the_limit_of_long_games(states):
    rng = np.random.default_rng(states)
    table = Table(rng.random((1, states)).round(), rng.integers(states, size=(states, 4)))
    long = best_plan(table, GAME.but(rounds=600)).score
    assert best_plan(table, GAME.but(rounds=None)).score == pytest.approx(long, abs=1e-9)


def test_closed_forms_with_no_last_round():
    game = GAME.but(rounds=None)
    found = {
        name: solve(load_opponent(name, game), game) for name in ("tft.2forgive", "generous.tit.for.tat")
    }
    assert found["tft.2forgive"].best_answer == pytest.approx(1.05567, abs=5e-6)
    # Always cooperating earns 1 at first, and then loses 2 after each error that is not forgiven.
    assert found["generous.tit.for.tat"].best_answer == pytest.approx(1 - 0.95 * 2 * 0.15 * 0.9)


def test_a_very_patient_match_stays_exact():
    game, rng = GAME.but(rounds=None, discount=0.9999), np.random.default_rng(0)
    table = Table(rng.random((1, 50)).round(), rng.integers(50, size=(50, 4)))
    plan = best_plan(table, game)
    # Fifty states in each of 207,000 rounds are too many, unless the match sees that it has settled.
    outcome = exact_match(table.answered_by(plan.chances), table, game)
    assert outcome.scores[0] == pytest.approx(plan.score, abs=1e-8)


def test_a_nash_equilibrium_has_no_exploitability_at_all():
    game = GAME.but(reward=5)
    assert solve(load_opponent("pavlov", game), game).exploitability == 0


def test_an_unbounded_counter_is_exact_with_no_last_round():
    game, long = GAME.but(rounds=None), GAME.but(rounds=500)
    solution = solve(load_opponent("strat.a", game), game)
    assert solution.exact
    assert solution.best_answer == pytest.approx(
        solve(load_opponent("strat.a", long), long).best_answer, abs=1e-8
    )


@pytest.mark.parametrize(("rounds", "optimum"), [(10, 1.2184), (15, 1.2129), (20, 1.2062)])
def test_the_bayesian_strategy_in_short_games(rounds, optimum):
    game = GAME.but(rounds=rounds)
    assert best_plan(load_opponent("strat.c", game).player, game).score == pytest.approx(optimum, abs=5e-5)


def test_the_answer_to_the_bayesian_strategy_beats_the_hand_made_one():
    solution = solve(load_opponent("strat.c", GAME, 100_000), GAME)
    assert not solution.exact
    assert 1.188 < solution.best_answer - 3 * solution.standard_error < solution.upper_bound < 1.5


@pytest.mark.parametrize(
    ("letter", "published"),
    list(zip("abcdefghi", [1.321, 0.747, 1.156, 1.317, 0.743, 1.503, 1.328, 1.083, 1.321], strict=True)),
)
def test_hand_made_answers_score_as_published(letter, published):
    pair = (
        Unlisted(Rules(name, BUILT_IN[name](GAME), GAME)) for name in (f"answer.{letter}", f"strat.{letter}")
    )
    outcome = simulate(*pair, GAME, 4000)
    # The published scores are means of 1,000 games.
    assert outcome.scores[0] == pytest.approx(published, abs=3 * outcome.errors[0] * math.sqrt(5))


class RemembersAll:
    """strat.e, keeping the whole history."""

    start = ()

    def act(self, history):
        return "D" if sum(other == "D" for _, other in history) >= 4 else "C"

    def update(self, history, own, other):
        return (*history, (own, other))


class Mood:
    start = 0.0

    def act(self, anger):
        return "D" if anger > 0.4 else "C"

    def update(self, anger, own, other):
        return 0.77 * anger + 0.23 * (other == "D")


@pytest.mark.parametrize("strategy", [RemembersAll(), Mood()], ids=["history", "float"])
@pytest.mark.parametrize("budget", [1, 300])
def test_bounds_enclose_the_optimum_under_any_budget(strategy, budget):
    game = GAME.but(rounds=14 if isinstance(strategy, Mood) else 8)
    optimum = best_plan(from_strategy("whole", strategy, game).player, game).score
    solution = solve(from_strategy("cut", strategy, game, budget), game)
    assert not solution.exact
    assert solution.best_answer - 4 * solution.standard_error - 1e-9 <= optimum <= solution.upper_bound
    assert budget == 1 or solution.best_answer > optimum - 0.005
