import csv
import math

import numpy as np
import pytest

from econflow.errors import InputError
from econflow.games import DuelSettings, Game, run_duel, simulate, solve
from econflow.games.duel.learners import learn_together
from econflow.games.opponents import Opponent

PRICING = Game(stage="bertrand", rounds=None)
UNEQUAL = {
    "actions": ["a", "b"],
    "second_actions": ["x", "y", "z"],
    "payoffs": [[3.1, 0.2, 1.3], [4.4, 1.5, 0.6]],
    "second_payoffs": [[2.1, 3.2, 0.3], [0.4, 1.5, 1.1]],
}


def splitmix(seed):
    while True:
        bits = seed
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = (bits ^ bits >> shift) * factor % 2**64
        yield divmod(bits, 2**32)
        seed = (seed + 0x9E3779B97F4A7C15) % 2**64


@pytest.mark.parametrize("stage", ["bertrand:prices=4", UNEQUAL], ids=["prices", "unequal"])
def test_a_plain_loop_with_the_same_luck_learns_the_same(stage):
    game, settings = Game(stage=stage, rounds=None), DuelSettings(decay=1e-3, stable_rounds=1000, seed=3)
    luck = splitmix(int(np.random.SeedSequence([3, 7]).generate_state(1, np.uint64)[0]))
    tables, others = (game.payoffs, game.other.payoffs), game.other.count
    values = [np.tile(table.mean(axis=1) / (1 - 0.95), (game.sights, 1)) for table in tables]
    state, rounds, unchanged = next(luck)[0] * game.sights >> 32, 0, 0
    while unchanged < 1000:
        greedy, draws = [own[state].argmax() for own in values], [next(luck) for _ in range(4)]
        actions = [
            pick * len(table) >> 32 if (coin + 1) / 2**32 <= math.exp(-1e-3 * rounds) else usual
            for (coin, pick), table, usual in zip(draws, tables, greedy, strict=False)
        ]
        following = actions[0] * others + actions[1]
        for own, table, (mine, theirs) in zip(values, tables, (actions, actions[::-1]), strict=True):
            own[state, mine] += 0.15 * (table[mine, theirs] + 0.95 * own[following].max() - own[state, mine])
        unchanged = (unchanged + 1) * (greedy == [own[state].argmax() for own in values])
        state, rounds = following, rounds + 1
    run = learn_together(game, settings, 7)
    assert (run.rounds, run.state, run.converged) == (rounds, state, True)
    assert run.policies.tolist() == [own.argmax(axis=1).tolist() for own in values]


def test_the_learners_tremble_and_are_seen_by_their_signals():
    game = Game(
        stage=UNEQUAL | {"second_signals": {"y": {"z": 0.5}}}, tremble=0.2, discount=0.01, rounds=None
    )
    settings = DuelSettings(decay=1e-2, learning_rate=1e-6, max_rounds=2000)
    # They hardly learn, and so keep to b and y, which pay most against random play.
    first, second = np.divmod([learn_together(game, settings, number).state for number in range(1500)], 3)
    assert first.mean() == pytest.approx(0.8, abs=0.035)
    assert np.bincount(second) / 1500 == pytest.approx([0.1, 0.4, 0.5], abs=0.04)


@pytest.fixture(scope="module")
def baseline():
    return run_duel(PRICING, DuelSettings(runs=100))


def test_the_pricing_baseline_has_the_figures_of_an_independent_run(baseline):
    found = baseline.summary()
    # That run had 400 seeds. Each margin is three standard errors of the difference.
    assert found["profit_gain"] == pytest.approx(0.852, abs=0.039)
    assert found["profit_gain_deviation"] == pytest.approx(0.116, abs=0.035)
    assert found["constant"] == pytest.approx(0.645, abs=0.16)
    assert found["rounds"] == pytest.approx(1.88e6, rel=0.06)
    assert found["survives_one_deviation"] == pytest.approx(0.505, abs=0.17)
    assert found["survives_best_answer"] == 0
    assert found["exploitability_share"] == pytest.approx(0.21, abs=0.03)
    deviator, rival = found["response"]["actions"]
    assert deviator[1] < deviator[0] - 0.1 and rival[2] < rival[0] - 0.1 < rival[-1]


def test_playing_the_answers_wins_what_is_reported(baseline):
    passing = [row for row in baseline.rows() if row["cycle_length"] == 1 and not row["one_deviation_gain"]]
    assert len(passing) > 10
    for row in passing[:10]:
        pair, gains = baseline.policies(row["run"]), []
        for (own, other), profit in ((pair, row["first_profit"]), (pair.swapped(), row["second_profit"])):
            assert simulate(own, other, PRICING, 2).scores[0] == pytest.approx(profit)
            answer = solve(Opponent("learnt", other), PRICING).answer
            gains.append(simulate(answer, other, PRICING, 2).scores[0] - profit)
        assert max(gains) == pytest.approx(row["exploitability"]) and max(gains) > 1e-4


def test_the_command_writes_a_report_and_policies_that_play(games, tmp_path, open_page, monkeypatch):
    options = ("cournot:quantities=7", "--runs", 12, "--decay", 1e-4, "--learning-rate", 0.2)
    first, second = tmp_path / "first.npz", tmp_path / "second.npz"
    found = games(
        "duel", *options, "--out", tmp_path, "--save", second, "--save-first", first, "--saved-run", 10
    )
    row = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))[10]
    solved = games("solve", second, "--partner", first, "--game", options[0], "--rounds", "inf")
    assert row["cycle_length"] == "1" and solved["self_play"] == pytest.approx(float(row["first_profit"]))
    gains = solved["exploitability"], solved["partner_exploitability"]
    assert max(gains) == pytest.approx(float(row["exploitability"]), abs=1e-6)
    page = open_page(tmp_path / "report.html")
    assert (
        f"{found['profit_gain']:.2f}" in page.inner_text(".answer")
        and page.locator("figure svg").count() == 2
    )
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    assert games("duel", *options) == found


@pytest.mark.parametrize(
    ("stage", "settings", "message"),
    [
        ("bertrand:prices=51", {}, "2,500 pairs"),
        ("bertrand", {"runs": 100_001}, "100000"),
        ("bertrand", {"runs": 100_000, "decay": 1e-9}, "fewer runs"),
    ],
)
def test_too_much_is_refused(stage, settings, message):
    with pytest.raises(InputError, match=message):
        run_duel(Game(stage=stage), DuelSettings(**settings))
