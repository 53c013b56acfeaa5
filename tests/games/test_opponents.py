import numpy as np
import pytest

from econflow.errors import InputError
from econflow.games.archives import write_archive
from econflow.games.game import Game
from econflow.games.matches import exact_match
from econflow.games.opponents import load_opponent
from econflow.games.solving import solve
from econflow.games.storage import save_policy

GAME = Game()
START, ACT, UPDATE = "start = 0", "def act(self, s): return 'C'", "def update(self, s, own, other): return s"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (["start = []", ACT, UPDATE], "not hashable. Use numbers"),
        (
            [START, ACT, "def update(self, s, own, other): return [s]"],
            "update.. returned .0., which is not hash",
        ),
        ([START, ACT, "def update(self, s, own, other): pass"], "return the next state"),
        ([START, UPDATE], "has no `act`"),
        ([START, UPDATE, "def act(self, s): return {'C': 0.8, 'D': 0.1}"], "sum to 0.9; make them sum to 1"),
        ([START, UPDATE, "def act(self, s): return {'C': 2, 'D': -1}"], "from 0 to 1"),
        ([START, UPDATE, "def act(self, s): return 'cooperate'"], 'Return "C", "D" or probabilities'),
        ([START, UPDATE, "def act(self, s): return 'CD'[random.random() < 0.01]"], "hidden randomness"),
        ([START, ACT, "def update(self, s, own, other): return random.randrange(2)"], "hidden randomness"),
        (
            [
                "start, last = 0, 'C'",
                "def act(self, s): return self.last",
                "def update(self, s, own, other): self.last = other; return s",
            ],
            "Change neither `self` nor the state",
        ),
        ([START, UPDATE, "def act(self, s): return 1 / s"], r"ZeroDivisionError.*mine.py, line 6"),
        (["def act(:"], "SyntaxError"),
        (["def __init__(self, patience): pass"], "patience"),
    ],
)
def test_a_faulty_strategy_is_told_how_to_mend(strategy_file, body, message):
    with pytest.raises(InputError, match=message):
        load_opponent(strategy_file(body), GAME)


def test_a_strategy_may_ask_for_the_game_and_keep_a_cache(strategy_file):
    body = [
        START,
        "def __init__(self, game): self.last, self.cache = game.rounds - 1, {}",
        "def act(self, s): return self.cache.setdefault(s, 'CD'[s == self.last])",
        "def update(self, s, own, other): return s + 1",
    ]
    game = Game(rounds=4, discount=1)
    assert solve(load_opponent(strategy_file(body), game), game).best_answer == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("tit4tat", "'tit.for.tat'"),
        ("pool", "is a group"),
        ("gone.py:X", "no file"),
        ("a.py", "a.py:MyStrategy"),
    ],
)
def test_a_wrong_name_gets_a_remedy(name, message):
    with pytest.raises(InputError, match=message):
        load_opponent(name, GAME)


def test_a_saved_answer_plays_games_of_any_length(tmp_path):
    path = tmp_path / "answer.npz"
    save_policy(path, solve(load_opponent("tft.2forgive", GAME), GAME).answer, GAME)
    for rounds in (60, 5, 200, None):
        game = GAME.but(rounds=rounds)
        opponent = load_opponent("tft.2forgive", game)
        outcome = exact_match(load_opponent(str(path), game).player, opponent.player, game)
        assert outcome.scores[0] == pytest.approx(solve(opponent, game).best_answer, abs=1e-8)


def test_foreign_damaged_and_newer_files_are_refused(tmp_path):
    path, table = tmp_path / "policy.npz", {"defect": np.zeros((1, 1)), "after": np.zeros((1, 4), int)}
    for write, message in [
        (lambda: path.write_text("hello"), "no saved policy"),
        (lambda: np.savez(path, header=np.array([{}], object)), "no saved policy"),
        (lambda: write_archive(path, {"kind": "table"}, {**table, "after": table["after"] + 1}), "damaged"),
        (lambda: write_archive(path, {"kind": "table", "version": 99}, table), "newer econflow"),
    ]:
        write()
        with pytest.raises(InputError, match=message):
            load_opponent(str(path), GAME)
