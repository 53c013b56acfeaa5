import subprocess
import sys

import pytest

from econflow.games import Game, explain, load_opponent, solve
from econflow.games.matches import exact_match
from econflow.games.opponents import from_strategy
from econflow.games.strategies.registry import BUILT_IN

PATIENT = [
    "start = 0",
    "def act(self, s): print('thinking'); return 'C' if s < 4 else 'D'",
    "def update(self, s, own, other): return min(4, s + (other == 'D'))",
]


def test_a_strategy_in_a_file_is_solved_even_if_it_prints(games, strategy_file):
    found = games("solve", strategy_file(PATIENT))
    assert found["exact"] is True
    figures = [found[name] for name in ("best_answer", "self_play", "exploitability")]
    assert figures == pytest.approx([0.733338, 0.662598, 0.07074], abs=1e-6)


def test_a_small_answer_is_explained_by_its_states(econflow, tmp_path, open_page):
    report = tmp_path / "answer.html"
    text = econflow("games", "solve", "tft.2forgive", "--rounds", "inf", "--report", report).stdout
    assert "1.055668" in text and "policy iteration" in text
    assert "State 2: play C; go to 1 if I am seen as D; go to 3 if I am seen as C." in text
    assert "State 3: play D; go to 1 always." in text
    page = open_page(report)
    assert "1.056" in page.inner_text(".answer") and "3: D" in page.text_content("figure svg")


def test_a_large_answer_is_explained_in_words(econflow):
    text = econflow("games", "solve", "strat.a").stdout
    assert "Defect if the lead of my seen Cs over my seen Ds is at least 2." in text
    assert "The answer always defects from round 60." in text


def test_with_no_last_round_contrite_tit_for_tat_is_an_equilibrium(econflow, tmp_path, open_page):
    text = econflow("games", "solve", "contrite.tit.for.tat", "--report", tmp_path / "a.html").stdout
    assert "Exploitability  0.00" in text and "With no last round it cannot be exploited" in text
    assert "contrite.tit.for.tat cannot be exploited" in open_page(tmp_path / "a.html").inner_text(".answer")


@pytest.mark.parametrize("name", [name for name in BUILT_IN if not name.endswith(".c")])
def test_what_is_printed_plays_almost_as_well_as_the_answer(name):
    opponent = load_opponent(name, game := Game())
    solution = solve(opponent, game)
    explanation = explain(solution.answer, opponent.player, game)
    assert explanation.is_close and explanation.answer_score == pytest.approx(solution.best_answer, abs=0.01)


def test_rules_score_what_is_printed_and_say_when_none_is_good_enough():
    opponent = load_opponent("strat.a", game := Game(rounds=20))
    explanation = explain(solve(opponent, game).answer, opponent.player, game)
    assert explanation.rules == [
        "Defect if the lead of my seen Cs over my seen Ds is at least 2.",
        "Defect if the round is at least 20.",
        "Otherwise cooperate.",
    ]

    class AsPrinted:
        start = (1, 0)

        def act(self, state):
            return "D" if state[1] >= 2 or state[0] >= 20 else "C"

        def update(self, state, own, other):
            return state[0] + 1, state[1] + (1 if own == "C" else -1)

    by_hand = exact_match(from_strategy("printed", AsPrinted(), game).player, opponent.player, game)
    assert explanation.score == pytest.approx(by_hand.scores[0], abs=0.01)
    # This one cooperates in rounds that follow no pattern.
    opponent = load_opponent("compare.exploration", game := Game(error_d=0, rounds=30, discount=1))
    assert "No short rule" in explain(solve(opponent, game).answer, opponent.player, game).caveat


def test_a_strategy_that_needs_a_last_round_is_still_explained(econflow, strategy_file):
    body = [
        "start = 0",
        "def __init__(self, game): self.plan = 'C' * (game.rounds - 1) + 'D'",
        "def act(self, s): return self.plan[s]",
        "def update(self, s, own, other): return s + 1",
    ]
    text = econflow("games", "solve", strategy_file(body), "--rounds", 5).stdout
    assert "Always play D" in text and "no last round" not in text


def test_payoffs_that_are_no_dilemma_get_a_remark(econflow):
    done = econflow("games", "solve", "always.cooperate", "--temptation", 0.5)
    assert "no prisoner's dilemma" in done.stderr and "Best answer     1.000000" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pavlow"], "Did you mean 'pavlov'?"),
        (["pavlov", "--rounds", "many"], "whole number"),
        (["pavlov", "--error-d", "2"], "error_d"),
        (["pavlov", "--rounds", "inf", "--discount", "1"], "discount of at most"),
    ],
)
def test_mistakes_get_one_message(econflow, arguments, message):
    assert message in econflow("games", "solve", *arguments, fails=True).stderr


def test_an_opponents_file_is_never_overwritten(econflow, strategy_file, tmp_path):
    done = econflow("games", "solve", strategy_file(PATIENT), "--save", tmp_path / "mine.py", fails=True)
    assert "overwritten" in done.stderr and "class Mine" in (tmp_path / "mine.py").read_text()


def test_a_file_is_refused_as_a_tournaments_folder(econflow, tmp_path):
    (tmp_path / "taken").touch()
    done = econflow("games", "tournament", "pool", "--out", tmp_path / "taken", fails=True)
    assert "name of a folder" in done.stderr


def test_solving_and_tournaments_load_no_learning_code():
    code = "import sys, econflow.games.reports, econflow.games.environment; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "xgboost", "numba", "econflow.games.learning"} & set(loaded.split())


def test_a_last_round_that_cannot_matter_costs_no_time(games):
    found = games("solve", "tft.2forgive", "--rounds", 100_000)
    assert found["method"] == "policy iteration" and found["best_answer"] == pytest.approx(1.05567, abs=5e-6)
