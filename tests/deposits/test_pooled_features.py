"""The recipe for a new feature, and what a saved model makes of later changes to the code."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from econflow import deposits

ROOT = Path(__file__).parents[2]
PREDICT = """
from econflow import deposits, plain_errors
panel = deposits.load_panel("panel.parquet")
with plain_errors():
    print(deposits.load_model("model.zip").predict(panel).expected.sum())
"""


@pytest.fixture(scope="module")
def saved(chain, tmp_path_factory):
    folder, panel = tmp_path_factory.mktemp("features"), deposits.ingest(chain(days=70)).panel
    deposits.save_panel(panel, folder / "panel.parquet")
    (model := deposits.make_model("pooled").fit(panel.between(0, 60))).save(folder / "model.zip")
    return folder, model.predict(panel).expected.sum()


@pytest.fixture
def after_edit(saved, tmp_path):
    """Run code on a copy of the library with one edit."""

    def run(file, old, new, code):
        shutil.copytree(ROOT / "src/econflow", tmp_path / "econflow")
        path = tmp_path / "econflow/deposits/models" / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-c", code]
        return subprocess.run(command, cwd=saved[0], env=environment, capture_output=True, text=True)

    return run


def test_a_feature_is_added_by_one_edit_and_leaves_saved_models_as_they_were(after_edit, saved):
    recipe = re.search(
        r"^    residual_quarter = .*\n", (ROOT / "docs/reference/architecture.md").read_text(), re.M
    )[0]
    code = f"""{PREDICT}
model = deposits.make_model("pooled").fit(panel)
amount = model.estimator.amount
print(amount.weights[-1, amount.corrections.index("correction_residual_quarter")])
"""
    done = after_edit("pooled/features.py", "    residual_month =", f"{recipe}    residual_month =", code)
    total, weight = map(float, done.stdout.split())
    assert total == pytest.approx(saved[1], rel=1e-9)
    assert weight != 0


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("pooled/features.py", "clipped_residual, half_life=30", "clipped_residual, half_life=20"),
        (
            "pooled/features.py",
            "self.habits.usual / self.habits.level",
            "self.habits.level / self.habits.usual",
        ),
        ("pooled/features.py", "    residual_last_year =", "    _residual_last_year ="),
        ("habits.py", "HOLIDAY_WEIGHT = 0.1", "HOLIDAY_WEIGHT = 0.2"),
    ],
)
def test_a_saved_model_refuses_a_feature_that_has_changed(after_edit, file, old, new):
    assert "computes differently" in after_edit(file, old, new, PREDICT).stderr


@pytest.mark.parametrize("days_earlier", [1, 2, 4])
def test_the_weekly_day_off_may_be_any_day(chain, days_earlier):
    """One store in three opens on the day off, when they move on their own."""
    ledger = chain(days=140, sundays=True)
    day_off = ledger["date"].dt.day_of_week == 6
    ledger = ledger[~day_off | (ledger["store"] < "S04")]
    moved = ledger.assign(date=ledger["date"] - pd.Timedelta(days=days_earlier))
    models = [deposits.make_model("pooled").fit(deposits.ingest(rows).panel) for rows in (ledger, moved)]
    assert [model.week.days_off for model in models] == [(6,), (6 - days_earlier,)]
    np.testing.assert_allclose(*(model.peers["deviation_on_days_off"].mean for model in models))
    errors = [deposits.backtest(rows, baselines=False).metrics["mean_rmse"] for rows in (ledger, moved)]
    assert errors[1] == pytest.approx(errors[0], rel=0.05)
