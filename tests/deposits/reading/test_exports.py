"""Made-up exports of the kinds that mislead a reader. expected.csv has each folder's right total."""

import csv
import shutil
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pandas as pd
import pytest

from econflow import deposits
from econflow.deposits.reading.formats import readables
from econflow.deposits.reading.ledgers import read_ledgers
from econflow.deposits.reading.memory import Memory
from econflow.deposits.reading.rules import Rules
from econflow.deposits.settings import ReadSettings
from econflow.errors import InputError

EXPORTS = Path(__file__).parent / "exports"
EXPECTED = list(csv.DictReader((EXPORTS / "expected.csv").read_text().splitlines()))
ANSWERS = {
    "late-row": {"overlap": "add"},
    "old-subfolder": {"order": "first"},
    "hidden-month": {"skip": "false"},
    "mistyped-day-header": {"03.032024": "03.03.2024"},
    "unclosed-quote": {"quotes": "false"},
    "one-stray-decimal": {"decimal": "both"},
    "ids-without-zeros": {"alike_ids": "same"},
    "letter-case": {"alike_ids": "same"},
}
CAUSES = {
    "cut-in-a-name": "line 4.*ends in the middle",
    "store-called-total": "Total Hamburg Nord",
    "total-disagrees": "states 900.00.*come to 300.00",
    "excel-error-cell": "line 3.*#ERROR",
}


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["folder"])
def test_the_total_is_right_or_the_run_stops(case, answering, tmp_path):
    folder = shutil.copytree(EXPORTS / case["folder"], tmp_path / "exports")
    option, _, value = case["options"].partition(" ")
    options = {option[2:].replace("-", "_"): value} if option else {}
    if not case["total"]:
        with pytest.raises(InputError, match=CAUSES[case["folder"]]):
            deposits.ingest(folder, **options)
        return
    if case["folder"] == "appended-other-delimiter":
        with pytest.raises(InputError, match=r"line 6.*--decimal both"):
            deposits.ingest(folder)
        options["decimal"] = "both"
    ingested, asked = answering(folder, ANSWERS.get(case["folder"], {}), **options)
    assert not asked or case["may_ask"] == "yes"
    assert ingested.table["amount"].sum() == pytest.approx(float(case["total"]), abs=0.005)
    assert len(ingested.panel.stores) == int(case["stores"] or 1)
    for file in ingested.summary.files:
        assert file.read == file.used + file.replaced + file.skipped


@pytest.mark.parametrize("folder", [case["folder"] for case in EXPECTED if case["total"]])
def test_a_remembered_export_is_as_it_was_read(folder):
    memory = Memory(rules := Rules(ReadSettings(), []), {})
    sources = readables(EXPORTS / folder)
    first = read_ledgers(sources, rules, False, memory)
    again = read_ledgers(sources, rules, False, Memory(rules, memory.used))
    for read, remembered in zip(chain(*first), chain(*again), strict=True):
        pd.testing.assert_frame_equal(remembered.rows, read.rows.reset_index(drop=True))
        blank = {"rows": None, "table": None, "problems": []}
        assert replace(remembered, **blank) == replace(read, **blank)
