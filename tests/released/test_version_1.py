"""What release 0.1.0 stored."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from econflow import deposits
from econflow.games import Game, load_opponent

V1 = Path(__file__).parent / "v1"
# As release 0.1.0 played them, against the moves in the test.
MOVES = {
    "answer": ["CCD" * 8] * 8,
    "learned": ["C" * 24] * 8,
    "xgboost": [*["C" + "D" * 23, "C" * 24] * 3, "CDDCDDD" + "C" * 17, "C" * 8 + "D" + "C" * 15],
    "network": ["DC" * 12] * 8,
    "lstm": [
        "CDDCDDCDDDCDDCDDCDDCDDCD",
        "CDDCDDDCDDCDDCDDCDDCDDCD",
        "CDDCDDCDDCDDCDDCDDCDDCDC",
        "CDDCDDDCDDCDDCDDCDDCDDCD",
        "CDDCDDCDDCDDCDDCDDCDDCDC",
        "CDDCDDDCDDCDDCDDCDCDCDCC",
        "CDDCDDDCDDCDDCDDCDDCDDCD",
        "CDDCDDDCDDCDDCDDCDCDCDCD",
    ],
}


@pytest.fixture(scope="module")
def panel():
    return deposits.ingest(V1 / "exports").panel


def test_the_panel_has_the_amounts_of_its_exports(panel):
    stored = deposits.load_panel(V1 / "panel.parquet")
    assert (list(stored.days), list(stored.stores.index)) == (list(panel.days), list(panel.stores.index))
    np.testing.assert_array_equal(stored.amount, panel.amount)


@pytest.mark.parametrize("name", ["pooled", "seasonal", "pls"])
def test_a_model_predicts_as_it_did_and_again_once_saved_anew(name, panel, tmp_path):
    before = pd.read_csv(V1 / "predictions.csv").pivot(index="date", columns="store", values=name)
    (model := deposits.load_model(V1 / f"{name}.zip")).save(tmp_path / "model.zip")
    for each in (model, deposits.load_model(tmp_path / "model.zip")):
        np.testing.assert_allclose(each.predict(panel).expected, before, rtol=1e-4, atol=0.01)


def test_the_checker_flags_the_short_store(econflow, tmp_path):
    econflow("deposits", "check", V1 / "exports", "--model", V1 / "checker.zip", "--out", tmp_path)
    rows = pd.read_csv(tmp_path / "checks.csv").set_index("store")
    before = pd.read_csv(V1 / "checks.csv").query("date == '2024-04-30'").set_index("store")
    assert rows["status"].to_dict() == before["status"].to_dict()
    assert rows.loc["S02", ["status", "case_since"]].tolist() == ["flagged", "2024-04-22"]
    assert (rows["actual"] / rows["expected"]).to_dict() == pytest.approx(
        dict.fromkeys(rows.index, 1) | {"S02": 0.6}, rel=0.1
    )


@pytest.mark.parametrize("name", MOVES)
def test_a_policy_plays_as_before(name):
    player = load_opponent(str(V1 / f"{name}.npz"), Game()).player
    memory, moves = player.start(8, np.random.default_rng(0)), []
    for turn in range(24):
        moves.append(own := (player.act(memory, turn) > 0.5).astype(int))
        memory = player.update(memory, 2 * own + (np.arange(8) >> turn % 3 & 1), own)
    assert ["".join("CD"[move] for move in game) for game in np.transpose(moves)] == MOVES[name]
