"""Closed forms from the theory of repeated games."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from econflow.errors import InputError
from econflow.games import Game, from_strategy, judged, load_opponent, solve
from econflow.games.matches import exact_match

CLEAR = Game(error_d=0, rounds=None)
AXELRODS = CLEAR.but(reward=3, sucker=0, temptation=5, punishment=1, discount=0.9999)


def summary(name, game):
    return judged(opponent := load_opponent(name, game), game, solve(opponent, game))


@given(st.floats(1.05, 2.9), st.floats(-0.9, 0.9))
def test_grim_triggers_least_discount_in_the_dilemma(temptation, punishment):
    game, least = (
        CLEAR.but(temptation=temptation, punishment=punishment),
        (temptation - 1) / (temptation - punishment),
    )
    found = summary("nash.reversion", game)
    assert (found["least_discount"], found["least_perfect_discount"]) == pytest.approx(
        (least, least), abs=2e-6
    )
    assert found["perfect"] == found["equilibrium"] == (least < 0.95) and found["greatest_discount"] == 1


def test_a_trigger_that_overlooks_its_own_defection_is_an_equilibrium_but_not_perfect():
    found = summary("grim.trigger", CLEAR)
    assert (found["least_discount"], found["least_perfect_discount"], found["perfect"]) == (0.5, None, False)


def test_grim_triggers_least_discount_in_cournot(games):
    found = games("solve", "nash.reversion", "--game", "cournot", "--rounds", "inf")
    assert found["perfect"] and found["least_perfect_discount"] == pytest.approx(9 / 17, abs=2e-6)
    assert not games("solve", "nash.reversion", "--game", "cournot", "--rounds", "inf", "--discount", 0.52)[
        "perfect"
    ]


def test_tit_for_tat_cannot_be_exploited_yet_leaving_it_pays_after_a_defection(econflow):
    found = summary("tit.for.tat", CLEAR)
    assert found["equilibrium"] and found["perfect"] is False
    gain = pytest.approx(1 - (2 - 0.95) / (1 + 0.95))  # peace, in place of taking turns
    assert found["deviation"] == {
        "seat": 1,
        "history": [("C", "D")],
        "action": "C",
        "instead_of": "D",
        "gain": gain,
    }
    text = econflow("games", "solve", "tit.for.tat", "--error-d", 0, "--rounds", "inf").stdout
    assert "but not after every history" in text and "for discounts from 0.5 up" in text


@pytest.mark.parametrize("temptation", [1.5, 1.95, 2.05, 2.8])
def test_win_stay_lose_shift_with_trembles_holds_just_when_2r_exceeds_t_plus_p(temptation):
    found = summary("pavlov", CLEAR.but(temptation=temptation, tremble=0.001, discount=0.999))
    assert found["perfect"] == found["equilibrium"] == (temptation < 2)
    assert found["least_discount"] == (pytest.approx(temptation - 1, abs=0.01) if temptation < 2 else None)


@pytest.mark.parametrize("name", ["zero-determinant:3", "memory-one:11/13,1/2,7/26,0"])
def test_press_and_dysons_extortion(name):
    player = load_opponent(name, AXELRODS).player

    def scores(rival):
        return exact_match(player, load_opponent(rival, AXELRODS).player, AXELRODS).scores

    assert scores("always.cooperate") == pytest.approx((41 / 11, 21 / 11), abs=1e-3)
    for own, other in map(scores, ["random.action", "pavlov", "memory-one:0.9,0.2,0.6,0.3"]):
        assert own - 1 == pytest.approx(3 * (other - 1), abs=5e-3)
    assert solve(load_opponent(name, AXELRODS), AXELRODS).best_answer == pytest.approx(21 / 11, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("memory-one:1,0,1", "after CC, CD"),
        ("memory-one:1,0,2,0", "from 0 to 1"),
        ("zero-determinant:2,9", "No strategy enforces"),
        ("zero-determinant:3,1,0.5", "at most 0.0769"),
        ("always:E", '"C", "D"'),
    ],
)
def test_wrong_parameters_get_a_remedy(name, message):
    with pytest.raises(InputError, match=message):
        load_opponent(name, AXELRODS)


def test_what_cannot_be_judged_is_never_called_perfect():
    class Unprepared:
        start = 0

        def act(self, state):
            return "D"

        def update(self, state, own, other):
            return {"D": 0}[own]

    found = judged(opponent := from_strategy("mine", Unprepared(), CLEAR), CLEAR, solve(opponent, CLEAR))
    assert found["equilibrium"] and found["perfect"] is None and "KeyError" in found["unjudged"]
    found = summary("strat.a", CLEAR)
    assert found["perfect"] is False and "too many" in found["unjudged"]


def test_the_command_answers_a_mix(games, econflow):
    short = ("--error-d", 0, "--rounds", 3, "--discount", 1)
    found = games("solve", "always.defect", "tit.for.tat", "--weight", 1, "--weight", 3, *short)
    # Cooperate once to find out. Then defect against the one, and play C and D against the other.
    assert found["exact"] and found["best_answer"] == pytest.approx((0.25 * -1 + 0.75 * 4) / 3)
    assert (
        "games learn" in econflow("games", "solve", "strat.a", "pavlov", "--max-states", 9, fails=True).stderr
    )
