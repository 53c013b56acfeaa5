import numpy as np
import pytest

from econflow.errors import InputError
from econflow.games.game import Game
from econflow.games.learning import training as training_module
from econflow.games.learning.evaluation import evaluate
from econflow.games.learning.methods import Training
from econflow.games.learning.modelling import learner as model_learner
from econflow.games.learning.results import learn
from econflow.games.learning.training import train
from econflow.games.matches import exact_match
from econflow.games.opponents import Opponent, load_opponent
from econflow.games.players import Unlisted
from econflow.games.simulation import record
from econflow.games.storage import save_policy

SHORT = Game(rounds=12)
SMALL = {"hidden": [8, 4], "trees": 3, "epochs": 2, "max_repeats": 2}


@pytest.fixture
def brief_fits(monkeypatch):
    monkeypatch.setattr(model_learner, "_STEPS", 20)
    monkeypatch.setattr(model_learner, "_FINAL_STEPS", 200)


class Sealed:
    """Shows nothing of a player but its play, and counts the games."""

    def __init__(self, player):
        self.games, self._start, self.act, self.update = 0, player.start, player.act, player.update

    def start(self, games, rng):
        self.games += games
        return self._start(games, rng)


def play_of(policy, game=SHORT):
    return np.array(
        record(policy, load_opponent("random.action", game).player, game, 50, np.random.default_rng(0))
    )


@pytest.mark.parametrize(
    ("name", "game"),
    [("strat.f", Game()), ("strat.e", Game(rounds=None)), ("strat.b", SHORT), ("strat.d", Game(rounds=20))],
)
def test_the_default_finds_the_optimum(name, game, brief_fits):
    assert learn([load_opponent(name, game)], game, Training(games=300)).summary()["gap"] < 0.003


def test_one_policy_tells_the_members_of_a_pool_apart(brief_fits):
    game = SHORT.but(error_d=0)
    opponents = [load_opponent(name, game) for name in ("always.defect", "tit.for.tat")]
    gap = learn(opponents, game, Training(games=200)).summary()["gap"]
    # Finding out costs 1 in round one against the defector, or 0.9 if it risks angering the other.
    assert 0.9 - 1e-9 <= 2 * gap / game.weights[0] <= 1 + 1e-9


@pytest.mark.parametrize(
    ("method", "games"), [("default", 1), ("default", 37), ("xgboost", 23), ("xgboost", 1)]
)
def test_every_game_counts_against_the_budget(method, games, brief_fits):
    sealed = Sealed(load_opponent("pavlov", SHORT).player)
    train([Opponent("sealed", sealed)], SHORT, Training(method=method, games=games))
    recorded = games // 4 if method == "xgboost" else int(0.03 * games)
    assert sealed.games == games + recorded  # in self-play it takes both seats


@pytest.mark.parametrize("method", ["default", "xgboost", "lstm", "q-learning"])
def test_a_resumed_and_then_saved_run_gives_the_same_policy(
    method, tmp_path, monkeypatch, capsys, brief_fits
):
    opponents = [load_opponent(name, SHORT) for name in ("strat.b", "strat.a")]
    training = Training(method=method, games=24, seed=5, switches={} if method == "default" else SMALL)

    def interrupt(before, used, learner):
        if used > 14:
            raise KeyboardInterrupt

    monkeypatch.setattr(training_module, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(opponents, SHORT, training, tmp_path, interrupt)
    save_policy(tmp_path / "resumed", train(opponents, SHORT, training, tmp_path), SHORT)
    assert "Resuming after 1" in capsys.readouterr().err
    unbroken = train(opponents, SHORT, training)
    save_policy(tmp_path / "unbroken", unbroken, SHORT)
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "unbroken").read_bytes()
    assert np.array_equal(play_of(load_opponent(str(tmp_path / "resumed"), SHORT).player), play_of(unbroken))
    endless = Game(rounds=None, discount=0.8)
    assert (
        play_of(load_opponent(str(tmp_path / "resumed"), endless).player, endless).shape[2] == endless.horizon
    )


@pytest.mark.parametrize("game", [Game(), Game(rounds=None, discount=0.8)])
def test_the_evaluation_is_unbiased_and_as_precise_as_promised(game):
    policy, opponent = (load_opponent(name, game) for name in ("strat.b", "strat.h"))
    exact = exact_match(policy.player, opponent.player, game).scores[0]
    for rival in (opponent.player, Unlisted(opponent.rules)):
        score = evaluate(Unlisted(policy.rules), rival, game, seed=0)
        assert 0 < score.standard_error <= 0.001
        assert score.mean == pytest.approx(exact, abs=4 * score.standard_error)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "xgbost"}, "Did you mean 'xgboost'"),
        ({"method": "lstm", "switches": {"replai": False}}, "Did you mean 'replay'"),
        ({"switches": {"replay": False}}, "no switches"),
        ({"games": 0}, "games"),
    ],
)
def test_bad_settings_get_a_remedy(settings, message):
    with pytest.raises(InputError, match=message):
        Training(**settings)


def test_a_learned_policy_plays_in_an_endless_tournament(games, strategy_file, tmp_path):
    body = ["start = 'C'", "def act(self, s): return s", "def update(self, s, own, other): return other"]
    mine, policy = strategy_file(body), tmp_path / "policy.npz"
    found = games("learn", mine, "--games", 60, "--save", policy)
    assert (found["games"], found["score"], found["gap"]) == pytest.approx((60, 0.718266, 0), abs=1e-6)
    assert found["exploitability"] == pytest.approx(0.718266 - 0.272284, abs=1e-6)
    games("tournament", policy, mine, "--rounds", "inf", "--noise", 0.15, "--out", tmp_path)
    assert f"{policy},{mine},0.715," in (tmp_path / "matches.csv").read_text()


def test_switches_reach_the_learner(games):
    switches = ["--set", "approximator=table", "--set", "features=last", "--set", "pathing=false"]
    found = games("learn", "always.cooperate", "--method", "xgboost", "--games", 40, "--rounds", 1, *switches)
    assert found["score"] == pytest.approx(2)
