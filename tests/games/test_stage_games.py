"""Any stage game, against a recursion over histories that shares no code with the solver."""

import csv
import itertools
from functools import cache

import gymnasium
import numpy as np
import pytest
import yaml
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

from econflow.errors import InputError
from econflow.games import Game, StageGame, from_strategy, judged, load_opponent, mix, simulate, solve
from econflow.games.environment import ENVIRONMENT_ID
from econflow.games.learning.evaluation import evaluate
from econflow.games.learning.methods import Training
from econflow.games.learning.modelling import learner as model_learner
from econflow.games.learning.modelling.predictor import Predictor
from econflow.games.learning.results import learn
from econflow.games.matches import exact_match
from econflow.games.players import Unlisted

ENTRY = {
    "actions": ["out", "in"],
    "second_actions": ["fight", "share", "leave"],
    "payoffs": [[0, 0, 0], [-1, 2, 4]],
    "second_payoffs": [[4, 5, 0], [-1, 2, 0]],
}


class Automaton:
    start = 0

    def __init__(self, rng, own, others, states=3):
        weights = (
            rng.choice([0, 0, 1, 3], (states, len(own)))
            + np.eye(len(own))[rng.integers(len(own), size=states)]
        )
        self.acts = [dict(zip(own, (row / row.sum()).tolist(), strict=True)) for row in weights]
        self.after = {key: int(rng.integers(states)) for key in itertools.product(range(states), own, others)}

    def act(self, state):
        return self.acts[state]

    def update(self, state, own, other):
        return self.after[state, own, other]


class Random:
    """A small unequal game, two strategies for each player, and its arithmetic by hand."""

    def __init__(self, seed, rounds):
        rng = np.random.default_rng(seed)
        self.mine, self.theirs = (list(names[: rng.integers(2, 4)]) for names in ("abc", "xyz"))
        self.pay = rng.integers(-5, 6, (2, len(self.mine), len(self.theirs)))
        self.tremble, noise = rng.choice([0, 0.1]), rng.choice([0, 0.3])
        self.signals = {
            action: dict(zip(names, (1 - noise) * np.equal(names, action) + noise * chances, strict=True))
            for names in (self.mine, self.theirs)
            for action, chances in zip(names, rng.dirichlet([1] * len(names), len(names)), strict=True)
        }
        stage = StageGame(
            actions=self.mine,
            second_actions=self.theirs,
            payoffs=self.pay[0],
            second_payoffs=self.pay[1],
            signals={action: self.signals[action] for action in self.mine},
            second_signals={action: self.signals[action] for action in self.theirs},
        )
        self.game = Game(stage=stage, tremble=self.tremble, rounds=rounds, discount=0.8)
        self.first = Automaton(rng, self.mine, self.theirs)
        self.second, self.third = (Automaton(rng, self.theirs, self.mine) for _ in range(2))
        self.total = sum(0.8**turn for turn in range(rounds))

    def outcomes(self, meant, names):
        slip = self.tremble / (len(names) - 1)
        for place, played in enumerate(names):
            chance = sum(p * (1 - self.tremble if action == played else slip) for action, p in meant.items())
            yield from ((place, seen, chance * p) for seen, p in self.signals[played].items())

    def round(self, own, other):
        """Both players' expected payoffs, and the chance of each sight."""
        payoffs, sights = np.zeros(2), dict.fromkeys(itertools.product(self.mine, self.theirs), 0)
        for (a, me, p), (b, them, q) in itertools.product(
            self.outcomes(own, self.mine), self.outcomes(other, self.theirs)
        ):
            payoffs, sights[me, them] = payoffs + p * q * self.pay[:, a, b], sights[me, them] + p * q
        return payoffs, sights

    def best(self, types, left):
        """Against (weight, strategy, state) of each type that it may face, after any public history."""
        values = []
        for action in self.mine if left else ():
            rounds = [self.round({action: 1}, strategy.act(state)) for _, strategy, state in types]
            value = sum(weight * payoffs[0] for (weight, *_), (payoffs, _) in zip(types, rounds, strict=True))
            for me, them in rounds[0][1] if left > 1 else ():
                later = [
                    (weight * sights[me, them], strategy, strategy.update(state, them, me))
                    for (weight, strategy, state), (_, sights) in zip(types, rounds, strict=True)
                ]
                value += 0.8 * self.best(later, left - 1)
            values.append(value)
        return max(values, default=0)

    @cache  # noqa: B019
    def values(self, mine, theirs, left, own=None, other=None):
        """Of both strategies from these states on, perhaps with another first action."""
        if not left:
            return np.zeros(2)
        acts = {own: 1} if own else self.first.act(mine), {other: 1} if other else self.second.act(theirs)
        payoffs, sights = self.round(*acts)
        return payoffs + 0.8 * sum(
            chance * self.values(*self.after((mine, theirs), *sight), left - 1)
            for sight, chance in sights.items()
        )

    def after(self, states, me, them):
        return self.first.update(states[0], me, them), self.second.update(states[1], them, me)

    def gain(self, history, seat, action):
        states = (0, 0)
        for sight in history:
            states = self.after(states, *sight)
        left = self.game.rounds - len(history)
        deviating = self.values(*states, left, *((action, None) if seat == 1 else (None, action)))
        return (deviating - self.values(*states, left))[seat - 1] / self.total

    def loaded(self):
        return from_strategy("first", self.first, self.game.swapped()), from_strategy(
            "second", self.second, self.game
        )


@given(st.integers(0, 9999), st.sampled_from([3, 2, 3, 1]))
def test_brute_force_agrees_on_small_unequal_games(seed, rounds):
    case = Random(seed, rounds)
    (first, second), game = case.loaded(), case.game
    solution = solve(second, game, partner=first)
    assert solution.best_answer == pytest.approx(case.best([(1, case.second, 0)], rounds) / case.total)
    assert exact_match(solution.answer, second.player, game).scores[0] == pytest.approx(solution.best_answer)
    assert solution.against_partner.scores == pytest.approx(case.values(0, 0, rounds) / case.total)
    sights = list(itertools.product(case.mine, case.theirs))
    most = max(
        case.gain(history, seat, action)
        for length in range(rounds)
        for history in itertools.product(sights, repeat=length)
        for seat, actions in ((1, case.mine), (2, case.theirs))
        for action in actions
    )
    summary = judged(second, game, solution, first)
    assert summary["perfect"] == (most < 1e-9)
    if found := summary["deviation"]:
        history = [sight[:: 1 if found["seat"] == 1 else -1] for sight in found["history"]]
        assert [found["gain"], case.gain(history, found["seat"], found["action"])] == pytest.approx(
            [most] * 2
        )


@given(st.integers(0, 9999))
@settings(max_examples=6)
def test_the_answer_to_a_mix_is_the_best_over_all_public_histories(seed):
    case = Random(seed, 3)
    members = [from_strategy("", strategy, case.game) for strategy in (case.second, case.third)]
    solution = solve(mix(members, case.game, [3, 1]), case.game)
    assert solution.exact
    best = case.best([(0.75, case.second, 0), (0.25, case.third, 0)], 3) / case.total
    played = [exact_match(solution.answer, member.player, case.game).scores[0] for member in members]
    assert [solution.best_answer, np.dot(played, [0.75, 0.25])] == pytest.approx([best, best], abs=1e-8)


@given(st.integers(0, 9999))
def test_simulation_and_evaluation_agree_with_the_recursion(seed):
    case = Random(seed, 6)
    (first, second), exact = case.loaded(), case.values(0, 0, 6) / case.total
    played = simulate(Unlisted(first.rules), second.player, case.game, 10_000, seed)
    assert np.all(np.abs(played.scores - exact) <= 4.5 * np.array(played.errors) + 1e-9)
    score = evaluate(Unlisted(first.rules), second.player, case.game, seed, 0.01)
    assert score.mean == pytest.approx(exact[0], abs=4.5 * score.standard_error + 1e-5)


def test_too_many_states_still_get_an_answer_within_bounds():
    class Drift:
        start = 6.0

        def act(self, mean):
            return min(12, round(mean))

        def update(self, mean, own, other):
            return 0.6 * mean + 0.4 * float(other)

    game = Game(stage="cournot", rounds=5)
    optimum = solve(from_strategy("whole", Drift(), game), game)
    cut = solve(from_strategy("cut", Drift(), game, 300), game)
    assert optimum.exact and not cut.exact
    assert optimum.best_answer - 0.5 < cut.best_answer <= optimum.best_answer + 1e-9 <= cut.upper_bound + 1e-9


def test_the_pricing_game_has_the_published_prices():
    game = Game(stage="bertrand")
    low, high = (float(game.actions[end]) for end in (0, -1))
    assert (low + (high - low) / 12, high - (high - low) / 12) == pytest.approx((1.4729, 1.9250), abs=6e-4)
    assert game.stage.profit_range == pytest.approx((0.2229, 0.3375), abs=1e-4)
    assert len(Game(stage="bertrand:prices=40,cost=0.5").actions) == 40


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"payoffs": [[0, 0], [1, 2]]}, "2 rows of 3 numbers"),
        ({"second_payoffs": None}, "give second_payoffs"),
        ({"actions": ["in", "in"]}, "its own name"),
        ({"actions": list(range(101))}, "2 to 100 actions"),
        ({"signals": {"in": {"ot": 0.1}}}, "Did you mean 'out'"),
        ({"signals": {"in": {"in": 0.8, "out": 0.1}}}, "sum to 0.9"),
        ({"signals": {"in": 0.1}}, "such as C"),
        ({"payofs": 1}, "Did you mean 'payoffs'"),
        ({"cooperation": "in"}, "not one of that player's"),
    ],
)
def test_a_faulty_file_is_told_how_to_mend(changes, message, tmp_path):
    (path := tmp_path / "entry.yaml").write_text(yaml.safe_dump(ENTRY | changes))
    with pytest.raises(InputError, match=rf"entry\.yaml.*{message}"):
        Game(stage=path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stage": "curnot"}, "Did you mean 'cournot'"),
        ({"stage": "gone.yaml"}, "no file"),
        ({"stage": "cournot", "error_d": 0.1}, "give this game a tremble"),
        ({"stage": "chicken", "reward": 5}, "payoff of the dilemma"),
        ({"stage": "bertrand:prices=500"}, "100"),
    ],
)
def test_options_that_do_not_suit_the_game_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Game(**options)


def test_the_dilemma_as_a_file_gives_the_dilemmas_results(games, tmp_path):
    (path := tmp_path / "own.yaml").write_text(
        "actions: [D, C]\npayoffs: [[0, 2], [-1, 1]]\nsignals: {C: {D: 0.15}}"
    )
    assert games("solve", "pavlov", "--game", path)["best_answer"] == pytest.approx(1.107917, abs=1e-5)


def test_unequal_players_through_the_commands(games, econflow, tmp_path, open_page):
    (path := tmp_path / "entry.yaml").write_text(yaml.safe_dump(ENTRY))
    game, answer = ("--game", path, "--rounds", "inf"), tmp_path / "answer.npz"
    alone = games("solve", "always:share", *game, "--save", answer, "--report", tmp_path / "a.html")
    assert (alone["best_answer"], alone["exploitability"], alone["perfect"]) == (pytest.approx(2), None, None)
    assert "Always play in" in open_page(tmp_path / "a.html").inner_text("main")
    paired = games("solve", "always:fight", "--partner", "always:out", *game)
    assert (paired["exploitability"], paired["partner_exploitability"]) == pytest.approx((0, 1))
    assert not paired["equilibrium"] and paired["deviation"]["seat"] == 2
    assert games("solve", answer, "--seat", 1, "--partner", "always:share", *game)["perfect"]
    assert "--seat" in econflow("games", "solve", answer, *game, fails=True).stderr
    assert "overwritten" in econflow("games", "solve", "pavlov", *game, "--save", path, fails=True).stderr
    entries = ["always:out", answer, "always:fight", "always:share", "random.action"]
    ranking = games("tournament", *entries, *game, "--noise", 0.1, "--out", tmp_path)["ranking"]
    scores = {row["strategy"]: (row["rank"], round(row["score"], 6)) for row in ranking}
    assert scores[f"{answer} as player 1"] == (1, round((-1 + 2 + 5 / 3) / 3, 6))
    assert scores["always:share as player 2"] == (1, 3.5) and len(scores) == 6
    assert len(list(csv.DictReader((tmp_path / "matches.csv").read_text().splitlines()))) == 18
    assert sum(row["final_share"] for row in ranking) == pytest.approx(2)
    assert "always:share as player 2, with 3.500" in open_page(tmp_path / "report.html").inner_text(".answer")


@pytest.mark.filterwarnings("error")
def test_the_environment_takes_any_game():
    game = Game(stage=ENTRY, rounds=2)
    env = gymnasium.make(ENVIRONMENT_ID, opponent="always:leave", game=game, memory=2, render_mode=None)
    check_env(env.unwrapped)
    env.reset(seed=0)
    observation, reward, *_ = env.step(1)
    assert observation.tolist() == [0.5, -1, 1, -1, -1, 0, 0, 0, 0] and reward == 4
    assert gymnasium.make_vec(ENVIRONMENT_ID, 3, game="cournot", render_mode=None).single_action_space.n == 13


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("strat.f", Game(stage="cournot", rounds=12)),
        ("tit.for.tat", Game(stage=ENTRY, tremble=0.05, rounds=12)),
    ],
)
def test_the_default_learner_takes_any_game(name, game, monkeypatch):
    monkeypatch.setattr(model_learner, "_STEPS", 20)
    monkeypatch.setattr(model_learner, "_FINAL_STEPS", 200)
    opponents = [load_opponent(name, game)]
    assert learn(opponents, game, Training(games=400)).summary()["gap"] < 0.002 * np.ptp(game.payoffs)
    with pytest.raises(InputError, match="default method learns any game"):
        learn(opponents, game, Training(method="xgboost"))


def test_the_network_predicts_the_chances_of_three_actions():
    rng, predictor = np.random.default_rng(0), Predictor(Game(stage=ENTRY).swapped(), 0)
    seen, actions = rng.integers(6, size=(600, 10)), rng.choice(3, (600, 10), p=[0.2, 0.5, 0.3])
    predictor.fit(seen, actions, np.full(10, 0.1), 60, rng)
    assert predictor.predict(seen).mean(axis=(1, 2)) == pytest.approx([0.5, 0.3], abs=0.03)
