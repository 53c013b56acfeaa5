import csv

import numpy as np
import pytest

from econflow.games.evolution import replicator
from econflow.games.game import Game
from econflow.games.tables import csv_text
from econflow.games.tournament import TournamentSettings, run_tournament


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_small_tournament_by_hand():
    game, names = Game(rounds=2, discount=1), ["always.cooperate", "tit.for.tat", "always.defect"]
    result = run_tournament(names, game, TournamentSettings(noise_levels=[0]))
    assert result.names == names[::-1]
    # In round two, tit for tat defects against a cooperator with chance 0.15.
    expected = [[0, 1, 2], [-0.5, 0.925, 1.075], [-1, 0.85, 1]]
    assert result.matches.scores == pytest.approx(np.array(expected))
    assert result.matches.cooperation[1] == pytest.approx([0.5, 0.925, 0.925])
    assert result.sweep[0] == pytest.approx([1, 0.5, 1 / 3])
    assert [row["exploitability"] for row in result.ranking()] == pytest.approx(
        [0, (1 + 0.85 * 2) / 2 - 0.925, 1]
    )


def test_simulated_matches_have_errors_that_cover_the_exact_scores():
    game, names = Game(rounds=15), ["strat.a", "tit.for.tat", "pavlov"]
    exact, cut = (
        run_tournament(names, game, TournamentSettings(noise_levels=[], max_states=n)) for n in (99, 5)
    )
    assert exact.names == cut.names and exact.matches.exact.all() and cut.matches.exact.sum() == 4
    assert np.array_equal(cut.matches.errors > 0, ~cut.matches.exact)
    assert np.all(np.abs(cut.matches.scores - exact.matches.scores) <= 4 * cut.matches.errors + 1e-12)


def test_replicator_dynamics_follow_closed_forms():
    logistic = 1 / (1 + np.exp(-np.arange(6)))
    assert replicator(np.array([[1.0, 1], [0, 0]]), 5)[:, 0] == pytest.approx(logistic)
    hawks_and_doves = np.array([[-2.0, 2], [0, 1]])
    assert replicator(hawks_and_doves, 300)[-1] == pytest.approx([1 / 3, 2 / 3])


def test_the_command_writes_tables_and_a_page(games, strategy_file, tmp_path, open_page):
    body = ["start = 0", "def act(self, s): return 'D'", "def update(self, s, own, other): return s"]
    mine, answer, out = strategy_file(body, "<b>$x$.py"), tmp_path / "answer.npz", tmp_path / "out"
    best = games("solve", "pavlov", "--save", answer)["best_answer"]
    ranking = games("tournament", "pavlov", "grim.trigger", mine, answer, "--out", out, "--noise", 0)[
        "ranking"
    ]
    scores = {(row["strategy"], row["opponent"]): float(row["score"]) for row in rows(out / "matches.csv")}
    assert scores[str(answer), "pavlov"] == pytest.approx(best)
    assert [row["strategy"] for row in rows(out / "ranking.csv")] == [row["strategy"] for row in ranking]
    assert len(rows(out / "noise.csv")) == 8
    page = open_page(out / "report.html")
    assert ranking[0]["strategy"] in page.inner_text(".answer")
    assert mine in page.inner_text("#ranking")
    assert page.locator("table.matrix").first.locator("td[style]").count() == 16
    assert page.locator("figure svg").count() == 2


def test_a_name_is_no_formula_in_a_spreadsheet():
    assert csv_text([{"strategy": "=a.py:B", "score": -1.0}]) == "strategy,score\n'=a.py:B,-1\n"
