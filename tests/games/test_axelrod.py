import importlib.util

import numpy as np
import pytest

from econflow.errors import InputError
from econflow.games.game import Game
from econflow.games.opponents import load_opponent
from econflow.games.simulation import record
from econflow.games.solving import solve
from econflow.games.table import Table

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("axelrod"), reason="needs the axelrod extra")

GAME = Game()
LISTED = ["TitForTat", "WinStayLoseShift", "Fortress4", "EvolvedFSM16", "TitFor2Tats", "Alternator"]
BLACK_BOXES = ["Grudger", "Prober", "BackStabber", "Adaptive", "GoByMajority", "Gradual", "EvolvedANN"]


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("TitForTat", "tit.for.tat"), ("WinStayLoseShift", "pavlov"), ("Random", "random.action")],
)
def test_memory_one_players_solve_exactly(theirs, ours):
    found, expected = (solve(load_opponent(name, GAME), GAME) for name in (f"axelrod:{theirs}", ours))
    assert found.exact
    assert (found.best_answer, found.self_play) == pytest.approx((expected.best_answer, expected.self_play))


def test_a_random_memory_one_player_has_its_published_chances():
    table = load_opponent("axelrod:StochasticWSLS", GAME.but(error_c=0.1)).player
    assert table.chances[0, 0, table.after[0]] == pytest.approx([0.05, 0.95, 0.95, 0.05])


def test_a_black_box_gets_a_playable_answer():
    game = GAME.but(rounds=15)
    found, grim = (solve(load_opponent(name, game), game) for name in ("axelrod:Grudger", "grim.trigger"))
    assert not found.exact
    assert found.best_answer == pytest.approx(grim.best_answer, abs=4 * found.standard_error)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'TitForTat'"):
        load_opponent("axelrod:TitForTatt", GAME)


def test_without_noise_matches_are_axelrods_move_for_move():
    game = Game(error_d=0, rounds=40, reward=3, sucker=0, temptation=5, punishment=1)
    players = {name: load_opponent(f"axelrod:{name}", game).player for name in LISTED + BLACK_BOXES}
    assert [name for name, player in players.items() if isinstance(player, Table)] == LISTED
    import axelrod

    for first in players:
        for second in players:
            moves = record(players[first], players[second], game, 1, np.random.default_rng(0))
            theirs = axelrod.Match((getattr(axelrod, first)(), getattr(axelrod, second)()), turns=40).play()
            ours = np.column_stack([moves.own[0], moves.other[0]]).tolist()
            assert ours == [[action == axelrod.Action.D for action in pair] for pair in theirs], (
                first,
                second,
            )
