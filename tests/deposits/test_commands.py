"""The commands, their files, and their pages in a browser."""

import json

import openpyxl
import pandas as pd
import pytest

from econflow import deposits

NAMES = {"S00": "=SUM(A1)", "S01": "<b>x</b>", "S02": "007", "S03": "NA", "S04": "</script>Müller"}


@pytest.fixture(scope="module")
def folder(chain, tmp_path_factory):
    """On the last day the store named like a formula is 40% short, and the one named like markup 20%."""
    folder, ledger = tmp_path_factory.mktemp("commands"), chain(days=150)
    last = ledger["date"] == ledger["date"].max()
    ledger.loc[last, "amount"] *= ledger["store"].map({"S00": 0.6, "S01": 0.8}).fillna(1)
    ledger.replace({"store": NAMES}).round({"amount": 2}).assign(currency="EUR").to_csv(
        folder / "ledger.csv", index=False
    )
    return folder


@pytest.fixture(scope="module")
def checked(econflow, folder):
    done = econflow("deposits", "check", "ledger.csv", "--out", "check", "--json", cwd=folder)
    return json.loads(done.stdout)


def test_backtest_writes_what_the_library_computes_and_a_page(econflow, folder, open_page):
    econflow("deposits", "backtest", "ledger.csv", "--out", "backtest", "--test-days", 30, cwd=folder)
    rows = pd.read_parquet(folder / "backtest/predictions.parquet")
    assert list(rows.columns[:6]) == ["store", "date", "actual", "predicted", "lower", "upper"]
    expected = deposits.backtest(folder / "ledger.csv", test_days=30, baselines=False).predictions
    assert rows["predicted"].tolist() == expected["predicted"].tolist()
    rmse = (((rows["actual"] - rows["predicted"]) ** 2).groupby(rows["store"]).mean() ** 0.5).mean()
    assert json.loads((folder / "backtest/metrics.json").read_text())["mean_rmse"] == pytest.approx(
        rmse, rel=1e-4
    )
    page = open_page(folder / "backtest/report.html")
    caught = json.loads((folder / "backtest/metrics.json").read_text())["check"]["faults"]
    assert caught["never arrives"]["caught"] > 0.8 > 0.2 > caught["never arrives"]["by_chance"]
    assert page.locator("#faults tbody td:first-child").all_inner_texts() == list(caught)
    first = page.inner_text("#about")
    page.fill("#store", "<b>x</b>")
    assert page.inner_text("#about") not in (first, "There is no such store.")
    assert page.locator("#chart circle").count() == 30


def test_check_gives_every_store_a_row_and_keeps_names_as_text(folder, checked):
    rows = pd.read_csv(folder / "check/checks.csv", dtype=str, keep_default_na=False)
    assert list(rows.columns[:9]) == [
        "store",
        "date",
        "actual",
        "expected",
        "lower",
        "upper",
        "status",
        "flag",
        "reason",
    ]
    assert rows["store"][:2].tolist() == ["'=SUM(A1)", "<b>x</b>"]
    assert checked["status"] == {"flagged": 2, "ok": 10, "pending": 0, "not judged": 0}
    cell = openpyxl.load_workbook(folder / "check/checks.xlsx")["Flags"]["A2"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")
    for name, options in (("checks.csv", {}), ("checks.xlsx", {"sheet": "Last day"})):
        panel = deposits.ingest(
            folder / "check" / name, amount_column="actual", where=["status=*"], **options
        ).panel
        assert set(NAMES.values()) <= set(panel.stores.index)


def test_the_mornings_page_lists_flags_by_money_and_finds_any_store(folder, checked, open_page):
    page = open_page(folder / "check/report.html")
    assert page.locator(".case .store").all_inner_texts()[:2] == ["=SUM(A1)", "<b>x</b>"]
    page.locator(".case svg").nth(1).wait_for()
    assert page.locator(".case .peers a").count() == 6
    page.fill("input[type=search]", "müller")
    assert page.inner_text("#about").startswith("</script>Müller is ok")


def test_the_page_totals_and_filters_by_customer(econflow, folder, open_page):
    stores = pd.read_csv(folder / "ledger.csv", dtype={"store": str}, keep_default_na=False)
    customer = stores["store"].isin(["<b>x</b>", "007", "S07"]).map({True: "A & B", False: "Other"})
    stores.assign(customer=customer).to_csv(folder / "customers.csv", index=False)
    econflow("deposits", "check", "customers.csv", "--out", "customers", cwd=folder)
    page = open_page(folder / "customers/report.html")
    page.select_option("#customer", "A & B")
    assert page.locator(".case:visible .store").all_inner_texts() == ["<b>x</b>"]
    deposited = stores["amount"][(customer == "A & B") & (stores["date"] == stores["date"].max())].sum()
    totals = page.locator("#customers tbody tr:visible td").all_inner_texts()
    assert totals[:3] == ["A & B", "3", f"{deposited:,.0f}"]


def test_the_cases_file_serves_as_decisions_for_a_saved_model(econflow, folder, checked):
    cases = (folder / "check/cases.csv").read_text()
    (folder / "decisions.csv").write_text(cases.replace(",open,", ",explained,", 1))
    econflow(
        "deposits",
        "train",
        "ledger.csv",
        "--out",
        "model.zip",
        "--complete-through",
        "2024-01-30",
        cwd=folder,
    )
    options = ("--model", "model.zip", "--decisions", "decisions.csv", "--no-report", "--json")
    done = econflow("deposits", "check", "ledger.csv", "--out", "again", *options, cwd=folder)
    assert json.loads(done.stdout)["status"]["flagged"] == 1


def test_forecast_writes_stores_and_their_total(econflow, folder):
    econflow("deposits", "forecast", "ledger.csv", "--out", "forecast", "--days", 7, cwd=folder)
    rows, total = (pd.read_csv(folder / "forecast" / name) for name in ("forecast.csv", "total.csv"))
    assert list(rows.columns[:5]) == ["store", "date", "predicted", "lower", "upper"]
    assert len(rows) == 12 * 7
    assert rows.groupby("date")["predicted"].sum().tolist() == pytest.approx(
        total["predicted"].tolist(), abs=0.1
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("store,date\nA,2024-03-01\n", "--amount-column"),
        ("store,date,amount\nS05,2024-03-01,5\n", "too short"),
    ],
)
def test_a_mistake_gets_one_message_and_earlier_results_stay(econflow, write, folder, checked, text, message):
    before = {path: path.read_bytes() for path in (folder / "check").rglob("*.*")}
    for command in ("check", "backtest"):
        assert (
            message
            in econflow("deposits", command, write(text), "--out", folder / "check", fails=True).stderr
        )
    assert {path: path.read_bytes() for path in (folder / "check").rglob("*.*")} == before
