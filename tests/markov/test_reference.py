"""Shares in the paper's game, computed independently of this project."""

import csv
from pathlib import Path

import numpy as np
import pytest

from econflow.markov import Learners, Method, solve

ROWS = list(csv.DictReader(Path(__file__).with_name("reference.csv").read_text().splitlines()))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['memory']}-{row['method']}{row['size']}")
def test_reference(row):
    method = Method(**{row["method"]: row["size"]} if row["size"] else {})
    shares = solve(Learners(memory=row["memory"]), method).shares
    expected = [float(row[name]) for name in ("cc", "cd", "cd", "dd")]
    np.testing.assert_allclose(shares, expected, rtol=0, atol=float(row["tolerance"]))
