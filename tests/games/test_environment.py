import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from econflow.errors import InputError
from econflow.games.environment import ENVIRONMENT_ID
from econflow.games.game import Game


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("opponent", ["strat.b", ["pavlov", "random.action"]])
def test_gymnasiums_checker_has_no_complaint(opponent):
    check_env(gymnasium.make(ENVIRONMENT_ID, opponent=opponent).unwrapped)


def test_a_game_step_by_step():
    env = gymnasium.make(ENVIRONMENT_ID, game=Game(rounds=2, error_d=1), memory=2)
    env.reset(seed=0)
    with pytest.raises(InputError, match="0 for C, 1 for D"):
        env.step(2)
    observation, *rest = env.step(0)
    assert observation.tolist() == [0.5, -1, -1, 1, 0, 0, 0] and rest == [1, False, False, {}]
    observation, *rest = env.step(1)
    assert observation.tolist() == [1, -1, -1, -1, -1, -1, 1] and rest == [0, True, False, {}]


@pytest.mark.parametrize("rounds", [60, None])
def test_vectorised_games_score_as_the_closed_form_and_start_again(rounds):
    game, cooperate = Game(rounds=rounds), np.zeros(2000, int)
    envs = gymnasium.make_vec(ENVIRONMENT_ID, 2000, game=game)
    envs.reset(seed=0)
    steps = [envs.step(cooperate)[1:4] for _ in range(game.horizon)]
    score = game.weights @ [rewards.mean() for rewards, *_ in steps]
    assert score == pytest.approx(0.7 + 0.3 * game.weights[0], abs=0.008)
    assert [flags.all() for flags in steps[-1][1:]] == [rounds is not None, rounds is None]
    assert not np.any(steps[-2][1:]) and not envs.step(cooperate)[0].any()
