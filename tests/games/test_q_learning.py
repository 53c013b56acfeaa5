"""One test or more for each of the thesis's improvements."""

import numpy as np
import pytest
import xgboost

from econflow.games.game import Game
from econflow.games.learning.arena import Arena, Experience
from econflow.games.learning.evaluation import evaluate
from econflow.games.learning.methods import Training
from econflow.games.learning.q.approximators import new_approximator
from econflow.games.learning.q.exploration import Path, explore
from econflow.games.learning.q.features import Features, encode
from econflow.games.learning.q.learner import QLearner
from econflow.games.learning.q.replay import Memory, taken
from econflow.games.learning.q.settings import QSettings
from econflow.games.learning.training import train
from econflow.games.opponents import load_opponent
from econflow.games.planning import action_values
from econflow.games.solving import solve

RNG = np.random.default_rng
PLAIN = {
    **dict.fromkeys(["q_switching", "pathing", "replay", "persistence", "self_play"], False),
    **{"approximator": "table", "features": "last", "last_rounds": 1, "noisy": 0},
}


def learner(opponent, game, games, steps=None, **switches):
    arena = Arena(load_opponent(opponent, game).player, game, games)
    found = QLearner(arena, QSettings(**PLAIN | switches), seed=0)
    while arena.left and steps != 0:
        found.advance(RNG(arena.used))
        steps = steps and steps - 1
    return found


def marks(array):
    array = np.array(array, np.int8)
    return Features(array, np.zeros((*array.shape[:3], 0), np.float32))


def values_after(model, *last_round):
    return model.values(marks([[[last_round]]]))[0][0, 0, 0]


def test_a_table_converges_to_the_exact_values():
    game = Game(rounds=None, discount=0.7, error_d=0)
    model = learner("tit.for.tat", game, 600, exploration_decay=1, learning_rate=0.5).current
    [(_, exact)] = action_values(load_opponent("tit.for.tat", game).player, game)
    assert values_after(model, 1, 1, 1) == pytest.approx(exact[:, 0], abs=1e-4)
    assert values_after(model, -1, 1, -1) == pytest.approx(exact[:, 1], abs=1e-4)


def test_q_switching_starts_from_whole_returns_and_ends_with_q_learning():
    game = Game(rounds=2, discount=1, error_d=0)

    def first_round(games, **switches):
        options = {"learning_rate": 1, "block_games": 400, "exploration_decay": 1, **switches}
        return values_after(
            learner("always.cooperate", game, games, features="last", **options).current, 0, 0, 0
        )

    assert first_round(400) == pytest.approx([1, 2])  # the next round's values are still 0
    assert first_round(400, q_switching=True) == pytest.approx([2.5, 3.5], abs=0.15)  # then random play
    assert first_round(4000, q_switching=True, switching_decay=0.3) == pytest.approx([3, 4], abs=0.01)


@pytest.mark.parametrize(
    ("strengths", "boltzmann", "share"),
    [
        ({"epsilon": 0.4}, False, 0.2),
        ({"noisy": 0.5**0.5}, False, 0.1587),  # the difference of two shocks is standard normal
        ({"noisy": 0.5}, True, 1 / (1 + np.exp(2))),
        ({"surprise": 0.4}, False, 0),
        ({"surprise": 0.6}, False, 1),
        ({"familiarity": 1}, False, 0),
        ({"familiarity": 2}, False, 1),
    ],
)
def test_each_kind_of_exploration_takes_the_worse_action_as_often_as_it_should(strengths, boltzmann, share):
    values = np.tile([1.0, 0], (2, 20_000, 1))
    hints = {"surprise": values[..., ::-1] * 2, "familiarity": 0.1 + 0.8 * values}
    # The second run does not explore.
    by_run = {kind: np.array([strength, 0]) for kind, strength in strengths.items()}
    actions, blame = explore(values, hints, by_run, boltzmann, RNG(0))
    assert actions.mean(axis=1) == pytest.approx([share, 0], abs=0.01)
    assert (sum(blame.values()) >= actions.sum(axis=1)).all()


def test_surprise_and_familiarity_are_learned_from_play():
    game = Game(rounds=1)
    found = learner("always.cooperate", game, 200, block_games=200, surprise=1, familiarity=1)
    assert values_after(found.helpers["surprise"], 0, 0, 0) == pytest.approx([0.25**2, 0.5**2])
    defected = found.memory.pieces.actions.mean()
    assert values_after(found.helpers["familiarity"], 0, 0, 0) == pytest.approx([1 - defected, defected])


def test_the_controller_brings_each_kind_to_its_share_of_the_planned_loss():
    path, levels = (
        Path(QSettings(epsilon=1, noisy=3, path_start=0.8, path_end=0.8), 1000, 2),
        np.array([1, -1]),
    )
    for _ in range(1000):
        losses = {"epsilon": 2 * path.strengths["epsilon"], "noisy": 0.5 * path.strengths["noisy"]}
        path.steer(levels, levels - sum(losses.values()), losses)
    planned = np.array([0.2, 0.25])
    assert losses["epsilon"] == pytest.approx(planned / 4, abs=1e-3)
    assert losses["noisy"] == pytest.approx(3 * planned / 4, abs=1e-3)


def test_pathing_steers_a_real_run_and_otherwise_exploration_decays():
    game = Game(rounds=10)
    steered = learner("always.cooperate", game, 600, pathing=True, replay=True, path_start=0.9, path_end=0.9)
    # A random action costs 1 half of the time, and the plan is to lose a tenth of 2.
    assert steered.path.strengths["epsilon"] == pytest.approx(0.4, abs=0.1)
    assert learner("always.cooperate", game, 40).path.strengths["epsilon"] == pytest.approx(0.85**10)


def test_the_encodings():
    # We play C, C, D and are seen as D, C, D. They are seen as C, C, D.
    games = Experience(np.array([[2, 0, 3]], np.uint8), np.array([[False, False, True]]), np.zeros((1, 3)))

    def after_three(**switches):
        return encode(games, QSettings(**PLAIN | switches), Game()).dense()[0, 3].tolist()

    assert after_three(last_rounds=4) == [-1, -1, -1, 1, 1, 1, -1, 1, 1, 0, 0, 0]
    assert after_three(features="harper") == [-1, 1, 1, 1, -1, -1, 1, 1, 1, 2, 2, 1]
    main = after_three(features="main")
    assert main[:10] == [-1, 1, 1, 1, 1, 1, -1, -1, -1, 0] and main[180:192] == after_three(last_rounds=4)
    assert main[360:] == pytest.approx([3, 1 / 3, 1, 2 / 3, 2, 1, 3 / 2, 1])
    assert after_three(features="last-and-counts") == [-1, -1, -1, *main[360:]]
    assert after_three(last_rounds=2, private_history=False) == [-1, -1, 0, 1, 1, 0]


@pytest.mark.parametrize("kind", ["table", "xgboost", "network", "lstm"])
def test_each_approximator_fits_each_run_and_only_the_lstm_remembers(kind):
    rng = RNG(0)
    signs, actions = rng.choice([-1, 1], (2, 200, 3, 1)), rng.random((2, 200, 3)) < 0.5
    features = marks(signs.repeat(2, axis=3))  # a tree may leave one column out
    targets = signs[:, :, :1, 0].repeat(3, axis=2) if kind == "lstm" else signs[..., 0] * actions
    targets[1] *= -1
    settings = QSettings(approximator=kind, hidden=(16, 8), epochs=60, minibatch=30, max_repeats=1)
    model = new_approximator(settings, 2, runs=2)
    model.fit(features, actions, targets, rng)
    assert np.mean((taken(model.values(features)[0], actions) - targets) ** 2) < (
        0.1 if kind == "lstm" else 0.05
    )


@pytest.mark.parametrize("kind", ["network", "lstm"])
def test_a_network_learns_a_rule_that_no_constant_play_follows(kind):
    game = Game(rounds=8)
    switches = {"approximator": kind, "features": "main" if kind == "network" else "last", "last_rounds": 1}
    switches |= {"hidden": (32, 16), "minibatch": 32, "max_repeats": 1, "epochs": 10, "replay_blocks": 10}
    switches |= dict.fromkeys(["self_play", "persistence", "pathing"], False)
    switches |= {"learning_rate": 0.5, "exploration_decay": 0.97, "noisy": 0}
    opponent = load_opponent("strat.f", game)
    optimum = solve(opponent, game).best_answer
    constant = (load_opponent(name, game).player for name in ("always.cooperate", "always.defect"))
    best_constant = max(evaluate(player, opponent.player, game, 0).mean for player in constant)
    policy = train([opponent], game, Training(method="xgboost", games=200, switches=switches))
    assert optimum - evaluate(policy, opponent.player, game, 0, 0.01).mean < (optimum - best_constant) / 2


def test_a_network_trains_longer_on_surprising_targets():
    model = new_approximator(QSettings(approximator="network", epochs=2, max_repeats=7), 1, runs=2)
    features, actions = marks(np.ones((2, 10, 1, 1))), np.zeros((2, 10, 1), bool)
    steps = []
    for targets in ((5, 5), (5, 5), (50, 5)):
        model.fit(features, actions, np.repeat(targets, 10).reshape(actions.shape), RNG(0))
        steps.append(model.steps.tolist())
    assert steps == [[2, 2], [4, 4], [18, 6]]


def test_replay_draws_old_rounds_forces_the_latest_in_and_forgets():
    def sampled(**switches):
        settings = QSettings(**PLAIN | {"replay_blocks": 3, "memory_blocks": 20} | switches)
        memory = Memory(settings, Game(rounds=5), 5, runs=500)
        for block in range(30):
            memory.add(Experience(*np.zeros((2, 2000, 5), np.uint8), np.full((2000, 5), float(block))))
            memory.forget_some(RNG(block))
        assert memory.held <= 20 * (20 if settings.replay else 2)
        return np.bincount(memory.sample(RNG(0)).rewards.astype(int).ravel(), minlength=30) / 500

    # Plain Q-learning has just forgotten half of all, and fills the block up with the rounds before.
    plain = sampled()
    assert plain.sum() == pytest.approx(20) and plain[-1] == pytest.approx(10, abs=0.5) and plain[-2] > 4
    forced = sampled(replay=True)
    assert forced.sum() == pytest.approx(60) and forced[-1] > 17 and forced.all()
    assert sampled(replay=True, forced_blocks=0)[-1] < 4


def test_the_best_model_persists_plays_and_is_replaced_only_by_a_better_one():
    found = learner("always.cooperate", Game(rounds=1), 400, steps=10, persistence=True)
    assert values_after(found.best, 0, 0, 0).argmax() == 1
    found.current.fit(marks([[[[0, 0, 0]]]]), np.array([[[False]]]), np.array([[[99.0]]]), RNG(0))
    found.advance(RNG(0))
    assert values_after(found.best, 0, 0, 0).argmax() == 1
    found.best.fit(marks([[[[0, 0, 0]]]]), np.array([[[False]]]), np.array([[[99.0]]]), RNG(0))
    found.current.fit(marks([[[[0, 0, 0]]]]), np.array([[[True]]]), np.array([[[999.0]]]), RNG(0))
    found.advance(RNG(0))
    assert values_after(found.best, 0, 0, 0).argmax() == 1


def test_runs_in_one_batch_each_learn_their_own_opponent():
    game = Game(rounds=10)
    opponents = [load_opponent(name, game) for name in ("always.cooperate", "grim.trigger")]
    policy = train(opponents, game, Training(method="xgboost", games=200, switches={"trees": 10}), apart=True)
    opening = policy.act(policy.start(2, RNG(0)), 0)
    assert opening.tolist() == [1, 0]


def test_memory_initialisation_learns_from_self_play_and_counts_its_games():
    game = Game(rounds=20, error_d=0)
    found = learner("grim.trigger", game, 40, steps=1, self_play=True, replay=True)
    assert found.arena.used == 10 and not found.memory.pieces.actions.any()
    assert values_after(found.current, 0, 0, 0)[0] > 2


@pytest.mark.parametrize(("depth", "min_gain"), [(1, 0.1), (5, 0.1), (8, 3)])
def test_the_trees_are_xgboosts(depth, min_gain):
    rng = RNG(depth)
    features = Features(
        rng.integers(-1, 2, (2, 1501, 1, 37), np.int8), rng.integers(-9, 30, (2, 1501, 1, 3)).astype("f")
    )
    rows, actions = features.dense()[:, :, 0], rng.random((2, 1501, 1)) < 0.4
    aims = rows[..., :1] * rows[..., 5:6] + np.sin(rows[..., -1:]) + actions + rng.normal(size=actions.shape)
    settings = QSettings(trees=8, depth=depth, min_gain=min_gain, row_share=1, column_share=1)
    model = new_approximator(settings, 40, runs=2)
    model.fit(features, actions, aims, rng)
    ours = taken(model.values(features)[0], actions)
    for run in range(2):
        data = xgboost.DMatrix(np.hstack([rows[run], actions[run]]), aims[run])
        booster = xgboost.train({"max_depth": depth, "gamma": min_gain, "nthread": 1}, data, 8)
        assert ours[run, :, 0] == pytest.approx(booster.predict(data), abs=1e-4)


def test_damaged_trees_are_refused():
    model = learner("tit.for.tat", Game(rounds=5), 8, approximator="xgboost", trees=2).current
    for name in ("roots", "column", "child"):
        with pytest.raises(ValueError, match="damaged"):
            model.restore(0, model.state(0) | {name: model.state(0)[name] + 1000})
