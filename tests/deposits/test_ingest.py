"""What rows mean: sums, overlaps, absences, bad rows and the accounts."""

import contextlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from econflow import deposits
from econflow.deposits.features import with_features
from econflow.deposits.panel_file import load_panel, save_panel
from econflow.deposits.reading.side_tables import read_decisions
from econflow.deposits.settings import ReadSettings
from econflow.errors import InputError

HEADER = "store,date,amount\n"
WITH_IDS = "store,date,amount,deposit id\n"


def states(ingested, store):
    table = ingested.table[ingested.table["store"] == store]
    return dict(zip(table["date"].dt.strftime("%m-%d"), table["state"], strict=True))


def test_rows_of_one_file_add_up_even_if_equal(write, cells):
    ledger = write(f"{HEADER}A,2024-03-01,100\nA,2024-03-01,50\nB,2024-03-01,9\nB,2024-03-01,9\n")
    assert cells(ledger) == {("A", "2024-03-01"): 150, ("B", "2024-03-01"): 18}
    assert deposits.ingest(ledger).panel.repeated.tolist() == [[0, 9]]


def test_a_day_without_a_row_is_none_once_it_is_complete(write):
    ledger = write(
        f"{HEADER}A,2024-03-01,1\nA,2024-03-02,2\nA,2024-03-04,4\nB,2024-03-03,1\nB,2024-03-05,1\n"
    )
    ingested = deposits.ingest(ledger, complete_through="2024-03-04")
    assert list(states(ingested, "A").values()) == ["amount", "amount", "none", "amount", "unknown"]
    assert list(states(ingested, "B")) == ["03-03", "03-04", "03-05"]


def test_an_empty_tuesday_is_lost_but_a_holiday_or_a_planned_closure_is_not(chain):
    ledger = chain(stores=3, days=70)
    ledger = ledger[~ledger["date"].isin(pd.to_datetime(["2023-10-03", "2023-10-10", "2023-10-17"]))]
    calendar = pd.DataFrame({"date": ["2023-10-17"], "closed": ["yes"]})
    ingested = deposits.ingest(ledger, country="DE", calendar=calendar)
    assert ingested.summary.lost_days == ["2023-10-10"]
    found = states(ingested, "S00")
    assert [found[day] for day in ("10-03", "10-08", "10-10", "10-17")] == ["none", "none", "unknown", "none"]


def test_overlaps_count_once_and_the_later_export_corrects(write, cells, tmp_path):
    def export(days, special):
        return HEADER + "".join(f"A,2024-03-{day:02d},{special if day == 9 else 100}\n" for day in days)

    later, earlier = (
        write(export(range(8, 21), 120), "export-10.csv"),
        write(export(range(1, 15), 100), "export-2.csv"),
    )
    summary = deposits.ingest(tmp_path).summary
    assert summary.totals == {"no currency": 2020}
    assert [(file.read, file.used, file.replaced) for file in summary.files] == [(14, 7, 7), (13, 13, 0)]
    assert "overlap on 7 store-days" in str(summary)
    assert "A, 2024-03-09: 100.00 replaced by 120.00" in str(summary)
    assert cells([later, earlier])["A", "2024-03-09"] == 120


def test_the_store_and_the_id_identify_a_deposit(write, cells):
    first = write(f"{WITH_IDS}A,2024-03-01,5,17\nB,2024-03-01,6,17\n", "1.csv")
    second = write(f"{WITH_IDS}A,2024-03-01,5,17\nB,2024-03-01,1,18\n", "2.csv")
    assert cells([first, second]) == {("A", "2024-03-01"): 5, ("B", "2024-03-01"): 7}
    third = write(f"{WITH_IDS}A,2024-03-01,9,17\n", "3.csv")
    assert cells([first, third]) == {("A", "2024-03-01"): 9, ("B", "2024-03-01"): 6}


def test_bad_rows_stop_the_run_or_make_their_days_unknown(write, econflow, tmp_path):
    ledger = write(
        f"{HEADER}A,2024-03-01,5\nA,2024-03-01,five\nB,2024-03-01,7\nB,2024-03-02,1\nB,soon,2\nA,2024-03-02,3\n"
    )
    command = ("deposits", "ingest", ledger, "--out", tmp_path / "panel.parquet")
    message = econflow(*command, fails=True).stderr
    assert "ledger.csv, line 3, column 'amount': 'five'" in message
    assert "line 6, column 'date': 'soon'" in message
    summary = json.loads(econflow(*command, "--quarantine", tmp_path / "bad.csv", "--json").stdout)
    assert pd.read_csv(tmp_path / "bad.csv")["line"].sort_values().tolist() == [3, 6]
    panel = pd.read_parquet(tmp_path / "panel.parquet")
    assert panel["state"].tolist() == ["unknown", "amount", "amount", "unknown"]
    assert summary["totals"] == summary["files"][0]["totals"] == {"no currency": 10}


def test_regions_have_their_own_holidays(write):
    ledger = write(
        HEADER + "".join(f"{store},2024-{day},1\n" for store in "ABC" for day in ("01-05", "03-20"))
    )
    stores = write("Filiale;Land;Region\nA;Deutschland;Bayern\nB;DE;BE\nC;Schweiz;TI\n", "stores.csv")
    panel = with_features(deposits.ingest(ledger, stores=stores).panel)
    holidays = [panel.days[column].strftime("%m-%d").tolist() for column in panel.features["holiday"].T]
    assert holidays == [["01-06"], ["03-08"], ["01-06", "03-19"]]


def test_a_stored_panel_keeps_everything_and_takes_further_exports(write, cells, tmp_path):
    ledger = write("store,date,amount,currency,promo\n007,2024-03-01,5,CHF,1\n=B,2024-03-03,6,EUR,0\n")
    calendar = pd.DataFrame(
        {"store": ["007"], "date": ["2024-03-02"], "until": ["2024-03-09"], "closed": [1]}
    )
    panel = deposits.ingest(ledger, calendar=calendar, country="CH").panel
    save_panel(panel, stored := tmp_path / "panel.parquet")
    loaded = load_panel(stored)
    for name in ("amount", "deposits", "closed", "source", "rate"):
        np.testing.assert_array_equal(getattr(loaded, name), getattr(panel, name))
    pd.testing.assert_frame_equal(loaded.stores, panel.stores)
    assert loaded.plans["until"].tolist() == [pd.Timestamp("2024-03-09")]
    more = write(f"{HEADER}=B,2024-03-04,8\n", "more.csv")
    assert cells([stored, more]) == {
        ("007", "2024-03-01"): 5,
        ("=B", "2024-03-03"): 6,
        ("=B", "2024-03-04"): 8,
    }


def test_an_input_is_never_overwritten(write, econflow, tmp_path):
    ledger = write(text := f"{HEADER}A,2024-03-01,5\n")
    assert "over the input" in econflow("deposits", "ingest", ledger, "--out", ledger, fails=True).stderr
    inside = econflow("deposits", "ingest", tmp_path, "--out", tmp_path / "panel.parquet", fails=True)
    assert "inside the input folder" in inside.stderr
    assert ledger.read_text() == text


def test_a_newer_panel_or_decisions_file_is_refused(write, tmp_path):
    table = pq.read_table(Path(__file__).parents[2] / "data/examples/bakery/ledger.parquet")
    pq.write_table(
        table.replace_schema_metadata({"econflow.panel": '{"version": 99}'}), tmp_path / "panel.parquet"
    )
    with pytest.raises(InputError, match="format version 99"):
        deposits.ingest(tmp_path / "panel.parquet")
    with pytest.raises(InputError, match="format version 99"):
        read_decisions(write("store,date,decision,format_version\nA,2024-03-01,open,99\n"), ReadSettings())


def test_no_flipped_bit_of_a_stored_panel_goes_unnoticed(chain, tmp_path):
    deposits.ingest(chain(stores=3, days=20)).save(path := tmp_path / "panel.parquet")
    whole, table, random = path.read_bytes(), deposits.ingest(path).table, np.random.default_rng(0)
    for bit in random.integers(8 * len(whole), size=300):
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        with contextlib.suppress(InputError):  # a flip in the checksum's label leaves all else intact
            pd.testing.assert_frame_equal(deposits.ingest(path).table, table)


@pytest.mark.parametrize(
    ("country", "day"),
    [
        ("GB", "2024-04-01"),
        ("CH", "2024-04-01"),
        ("SE", "2024-06-21"),
        ("DE", "2023-12-24"),
        ("AT", "2023-12-31"),
        ("DE", "2024-12-31"),
    ],
)
def test_a_customary_holiday_is_no_lost_export_and_no_case(chain, country, day):
    ledger = chain(stores=6, days=490, sundays=True)
    ledger = ledger[ledger["date"].between(pd.Timestamp(day) - pd.Timedelta(days=70), day, inclusive="left")]
    result = deposits.check(ledger, day=day, country=country, model="mean")
    assert set(result.rows["status"]) == {"ok"}


def test_the_ledgers_last_year_tells_a_closure_from_a_lost_export(chain):
    ledger = chain(stores=3, days=490, sundays=True)
    gone = pd.to_datetime(["2023-11-15", "2024-11-15", "2024-12-24"])
    assert deposits.ingest(ledger[~ledger["date"].isin(gone)], country="DE").summary.lost_days == [
        "2023-11-15",
        "2024-12-24",
    ]


@pytest.mark.parametrize(
    ("country", "shut", "day", "is_lost"),
    [
        ("DE", ["2023-10-03"], "2024-10-01", True),  # a date's holiday excuses no weekday
        ("DE", ["2023-10-03"], "2024-10-08", True),
        ("", ["2023-10-03"], "2024-10-01", True),
        ("", ["2023-10-03"], "2024-10-03", False),
        ("", ["2024-04-01"], "2025-04-01", True),  # nor Easter Monday a date
        ("", ["2024-04-01"], "2025-04-21", False),
        ("SE", ["2024-06-21"], "2025-06-20", False),  # Midsummer Eve
        ("SE", ["2024-06-21"], "2025-06-27", True),
        ("", ["2023-11-23", "2024-11-28"], "2025-11-27", False),  # the fourth Thursday
        ("", pd.date_range("2023-11-06", "2023-11-26"), "2024-11-14", True),  # a gap in the ledger
    ],
)
def test_a_closure_recurs_by_its_own_rule_only(chain, country, shut, day, is_lost):
    ledger = chain(stores=3, days=830, sundays=True)
    ledger = ledger[~ledger["date"].isin(pd.to_datetime([*shut, day]))]
    assert (day in deposits.ingest(ledger, country=country).summary.lost_days) == is_lost


@pytest.mark.parametrize(
    ("country", "name", "code"),
    [
        ("CH", "Zurich", "ZH"),
        ("CH", "Kanton Zuerich", "ZH"),
        ("CH", "Genf", "GE"),
        ("DE", "NRW", "NW"),
        ("AT", "Vienna", "9"),
    ],
)
def test_regions_by_their_usual_names(write, country, name, code):
    ledger = write(f"store,date,amount,country,region\nA,2024-03-01,1,{country},{name}\n")
    assert deposits.ingest(ledger).panel.stores["region"].tolist() == [code]


@pytest.mark.parametrize(("stated", "last"), [({}, "unknown"), ({"complete_through": "2024-03-02"}, "none")])
def test_a_stage_takes_the_last_day_as_open_unless_told(write, stated, last):
    ledger = write(f"{HEADER}A,2024-03-01,1\nB,2024-03-01,1\nB,2024-03-02,1\n")
    assert (
        states(deposits.ingest_dataset(deposits.DatasetSettings(path=ledger, **stated)), "A")["03-02"] == last
    )
