"""What is released and held, against sums that the test keeps itself, as a bank would."""

import sqlite3
from collections import Counter
from decimal import Decimal
from io import StringIO

import openpyxl
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from econflow import InputError, deposits
from econflow.deposits.checking.decisions import DESK, Decision
from econflow.deposits.checking.journal import payment_table
from econflow.deposits.desk.open_book import OpenBook
from econflow.deposits.reports.tables import csv_text

S = "S05"


class Bank:
    """Pays every row that it is given, and reads the files' digits exactly."""

    def __init__(self):
        self.released, self.held = Counter(), Counter()

    def pay(self, payments):
        text = payments if isinstance(payments, str) else csv_text(payments)
        for row in pd.read_csv(StringIO(text), dtype=str, keep_default_na=False).itertuples():
            deposit = row.store, row.date, row.currency
            assert Decimal(row.release) + Decimal(row.hold) == Decimal(row.deposited)
            self.released[deposit] += Decimal(row.release)
            self.held[deposit] += Decimal(row.hold)
            assert self.held[deposit] == Decimal(row.still_held) >= 0
        return self

    def assert_has(self, ledger):
        owed = Counter()
        for row in ledger.itertuples():
            owed[row.store, str(row.date.date()), getattr(row, "currency", "")] += Decimal(
                f"{row.amount:.2f}"
            )
        for deposit in {*owed, *self.released}:
            assert self.released[deposit] + self.held[deposit] == owed[deposit], deposit
            assert 0 <= self.released[deposit] <= owed[deposit], deposit

    def holds(self, store):
        return float(sum(money for deposit, money in self.held.items() if deposit[0] == store))


def at_desk(shops, book, store, day, decision, who="ann", side=""):
    number = shops.day(day).toordinal()
    OpenBook(book).decide([Decision(store, number, number, decision, "", who, "2024", DESK, side)])


@pytest.fixture
def book(tmp_path):
    return tmp_path / "book.sqlite"


@pytest.fixture(scope="module")
def international(shops):
    """One store counts in francs, and another takes some on the side."""

    def ledger(amounts):
        rows = shops.ledger(amounts)
        rows["currency"] = rows["store"].map({"S01": "CHF"}).fillna("EUR")
        francs = rows[rows["store"] == "S02"].assign(
            currency="CHF", amount=lambda own: own["amount"] // 7 + 0.05
        )
        return pd.concat([rows, francs], ignore_index=True)

    amounts = shops.amounts.iloc[-210:, :10]
    return ledger, amounts, deposits.train(ledger(amounts[: shops.day(-1)]), "seasonal")


STORE, BACK = st.sampled_from(["S01", "S02", "S03"]), st.integers(0, 2)
STEPS = st.lists(
    st.one_of(
        st.tuples(st.just("wait"), st.integers(0, 3)),
        st.tuples(st.just("correct"), STORE, BACK, st.sampled_from([0, 0.4, 1, 2, 10])),
        st.tuples(
            st.just("decide"), STORE, BACK, st.sampled_from(["explained", "confirmed", "new level", "open"])
        ),
        st.tuples(st.sampled_from(["hand over", "refit", "earlier day", "open day"])),
    ),
    min_size=8,
    max_size=12,
)


@settings(max_examples=12, phases=[Phase.generate])
@given(STEPS)
def test_release_and_hold_add_up_through_reruns_corrections_and_decisions(
    shops, international, tmp_path_factory, steps
):
    ledger, honest, checker = international
    amounts = shops.scaled("S02", 3, 1, 1, shops.scaled("S01", 2, 2, 2, honest))
    book, bank, today = tmp_path_factory.mktemp("book") / "book.sqlite", Bank(), 2

    def check(**options):
        options = {"model": checker, "day": shops.day(today), "book": book} | options
        bank.pay(deposits.check(ledger(amounts[: shops.day(today)]), **options).payments)

    check(since=shops.day(0))
    assert bank.holds("S01") and bank.holds("S02")
    for kind, *what in steps:
        if kind == "wait":
            today += what[0]
        elif kind == "correct":
            day = shops.day(today - what[1])
            amounts.loc[day, what[0]] = round(honest.loc[day, what[0]] * what[2], 2)
        elif kind == "decide":
            at_desk(shops, book, what[0], today - what[1], what[2])
            continue
        elif kind == "hand over" and (desk := OpenBook(book)).holds.releases():
            bank.pay(payment_table([desk.hand_over("ann", "2024")]))
        elif kind == "earlier day":
            check(day=shops.day(today - 1))
        elif kind == "open day":
            check(complete_through=shops.day((today := today + 1) - 1))
        check(**{"model": "mean"} if kind == "refit" else {})
        bank.assert_has(ledger(amounts[shops.day(0) : shops.day(today)]))
    check()
    paid = dict(bank.released)
    check()
    assert dict(bank.released) == paid


def test_an_excess_is_held_until_it_is_explained_and_a_shortfall_holds_nothing(shops, book):
    amounts = shops.scaled("S09", 0.5, 1, 1, shops.scaled(S, 2, 1, 1))
    bank = Bank().pay((first := shops.check(amounts, 1, book=book)).payments)
    assert list(first.payments.columns[:6]) == ["store", "date", "deposited", "release", "hold", "reason"]
    assert bank.holds(S) == pytest.approx(-shops.taken(amounts, S, 1), rel=0.1)
    assert bank.holds("S09") == 0
    held = bank.holds(S)
    for day, decision, left in (
        (2, "open", held),
        (3, "confirmed", held),
        (4, "explained", 0),
        (5, "open", 0),
    ):
        at_desk(shops, book, S, 1, decision)
        assert bank.pay(shops.check(amounts, day, day, book=book, model="seasonal").payments).holds(S) == left
    bank.assert_has(shops.ledger(amounts[shops.day(0) : shops.day(5)]))


def test_a_correction_ends_the_hold_and_releases_nothing_twice(shops, book):
    bank = Bank().pay(shops.check(shops.scaled(S, 10, 1, 1), 1, book=book).payments)
    [row] = (payments := shops.check(shops.amounts, 1, 1, book=book).payments).to_dict("records")
    assert row["reason"].startswith("Corrected from") and abs(row["release"]) < 0.01 * -row["deposited"]
    assert bank.pay(payments).holds(S) == 0


def test_a_doubled_export_and_a_booking_to_the_wrong_store_are_held(shops, book):
    amounts = shops.scaled(shops.amounts.columns, 2, 3, 3)
    amounts.loc[shops.day(1), ["S09", S]] = amounts.loc[shops.day(1), ["S09", S]].sum(), 0
    payments = shops.check(amounts, 3, book=book).payments
    wrong = payments.query("date == @shops.day(1) and store == 'S09'").iloc[0]
    assert wrong["hold"] == pytest.approx(shops.amounts.loc[shops.day(1), S], rel=0.15)
    doubled = payments.query("date == @shops.day(3)")
    assert (doubled["hold"] / doubled["deposited"]).between(0.3, 0.7).all()
    at_desk(shops, book, "(all stores)", 3, "explained")
    assert OpenBook(book).holds.totals()["cleared"] == pytest.approx(doubled["hold"].sum())


def test_skipped_days_are_paid_also_after_a_new_model_and_a_late_addition_is_held(shops, book):
    bank = Bank().pay(shops.check(shops.amounts, 0, book=book).payments)
    checker = deposits.train(shops.ledger(shops.amounts[: shops.day(69)]), "seasonal")
    bank.pay(shops.check(shops.amounts, 60, 60, book=book).payments)
    bank.pay(shops.check(shops.amounts, 70, 70, book=book, model=checker).payments)
    bank.assert_has(shops.ledger(shops.amounts[shops.day(0) : shops.day(70)]))
    assert sum(bank.held.values()) < sum(bank.released.values()) / 500
    payments = shops.check(amounts := shops.scaled(S, 3, 1, 1), 71, 71, book=book, model=checker).payments
    [late] = payments.query("date == @shops.day(1)").to_dict("records")
    assert (late["release"], late["hold"]) == (0, pytest.approx(-shops.taken(amounts, S, 1)))


def test_the_newest_export_alone_or_a_window_of_them_takes_nothing_back(shops, book):
    bank = Bank()
    for day, first in ((0, -60), (1, 1), (2, 2), (3, 1), (4, -9)):
        ledger = shops.amounts[shops.day(first) :].copy()
        ledger.iloc[0, :5] *= first == day  # the window starts within a day
        bank.pay(shops.check(ledger, day, day, book=book).payments)
    bank.assert_has(shops.ledger(shops.amounts[shops.day(0) : shops.day(4)]))


def test_a_new_number_a_named_currency_or_an_unreadable_row_pays_nothing_again(shops, book):
    ledger = shops.ledger(shops.scaled(S, 2, 0, 0)[: shops.day(2)]).astype({"amount": str})
    options = {"book": book, "model": "seasonal", "quarantine": True}
    first = deposits.check(ledger, since=shops.day(0), day=shops.day(1), **options).payments
    ledger.loc[(ledger["store"] == "S09") & (ledger["date"] == shops.day(1)), "amount"] = "n/a"
    ledger.loc[(ledger["store"] == S) & (ledger["date"] == shops.day(2)), "store"] = "N05"
    options |= {"stores": pd.DataFrame({"store": ["N05"], "replaces": S}), "currency": "EUR"}
    assert set(deposits.check(ledger, **options).payments["date"]) == {shops.day(2)}
    at_desk(shops, book, "N05", 0, "explained")
    [row] = deposits.check(ledger, **options).payments.to_dict("records")
    assert (row["store"], row["release"]) == ("N05", first.query("store == @S")["hold"].sum())
    assert deposits.check(ledger, **options | {"stores": None, "since": shops.day(0)}).payments.empty
    renamed = deposits.check(ledger.assign(currency="CHF"), **options | {"currency": ""}).payments
    assert renamed.groupby("currency")["date"].min().to_dict() == dict.fromkeys(["CHF", "EUR"], shops.day(0))


def test_a_stored_panel_pays_in_the_currencies_of_its_exports(shops, international, book, tmp_path):
    ledger, amounts, checker = international
    deposits.ingest(ledger(amounts[: shops.day(1)])).save(panel := tmp_path / "panel.parquet")
    bank = Bank().pay(deposits.check(panel, since=shops.day(0), model=checker, book=book).payments)
    bank.pay(
        deposits.check(
            [panel, ledger(amounts[shops.day(2) : shops.day(2)])], model=checker, book=book
        ).payments
    )
    bank.assert_has(ledger(amounts[shops.day(0) : shops.day(2)]))


def test_a_case_is_listed_and_held_only_once_it_is_worth_it(shops, book):
    amounts = shops.scaled(S, 1.3, 0, None)
    least = -shops.taken(amounts, S, 2) * 0.85
    first = shops.check(amounts, 0, book=book, least_case=least)
    assert first.rows.set_index("store").loc[S, "reason"].startswith("Too little money for a case")
    assert S not in set(first.cases["store"]) and not first.payments["hold"].any()
    assert S not in set(shops.check(amounts, 1, 1, book=book).cases["store"])
    third = shops.check(amounts, 2, 2, book=book)
    assert third.cases.set_index("store").loc[S, "state"] == "new"
    assert Bank().pay(third.payments).holds(S) > 0


def test_a_store_that_cannot_be_judged_is_paid_up_to_the_limit(shops, book):
    amounts = shops.amounts.assign(NEW=shops.amounts[S].where(shops.amounts.index >= shops.day(0), 0))
    assert Bank().pay(shops.check(amounts, 1).payments).holds("NEW") == 0
    payments = shops.check(amounts, 1, book=book, unjudged_limit=1000).payments
    assert payments.query("store == 'NEW'")["release"].tolist() == [1000, 1000]
    assert payments.query("store != 'NEW'")["hold"].sum() == 0
    at_desk(shops, book, "NEW", 0, "explained")
    later = shops.check(amounts, 2, 2, book=book).payments.query("store == 'NEW'")
    assert later["release"].tolist() == [pytest.approx(amounts.loc[shops.day(0), "NEW"] - 1000), 1000]


def test_a_large_release_takes_two_people_at_the_desk(shops, book):
    amounts = shops.scaled("S09", 1.3, 1, 1, shops.scaled(S, 10, 1, 1))
    both = shops.decisions((S, 1, 1, "explained"), ("S09", 1, 1, "explained"))
    bank = Bank().pay(shops.check(amounts, 1, book=book, second_person_above=5000, decisions=both).payments)
    assert bank.holds("S09") == 0
    for who, decision, is_held in (
        ("ann", "explained", True),
        ("ann", "explained", True),
        ("bo", "open", True),
        ("bo", "explained", True),
        ("ann", "explained", False),
    ):
        at_desk(shops, book, S, 1, decision, who)
        assert bool(bank.pay(shops.check(amounts, 1, 1, book=book).payments).holds(S)) == is_held


def test_explaining_a_shortfall_releases_no_excess_on_its_days(shops, book):
    bank = Bank().pay(shops.check(amounts := shops.scaled(S, 3, 1, 1), 1, book=book).payments)
    at_desk(shops, book, S, 1, "explained", side="short")
    result = shops.check(amounts, 1, 1, book=book)
    assert bank.pay(result.payments).holds(S) and S in set(result.cases["store"])


def test_a_new_level_releases_its_own_excess_and_no_slip_on_top(shops, book):
    amounts = shops.scaled(S, 10, 2, 2, shops.scaled(S, 1.4, 0, None))
    result = shops.check(amounts, 3, book=book, decisions=shops.decisions((S, 0, 0, "new level")))
    holds = result.payments.query("store == @S")["hold"].tolist()
    assert holds == [0, 0, pytest.approx(0.9 * amounts.loc[shops.day(2), S], rel=0.05), 0]


@pytest.mark.parametrize("days_later", [4, 70])
def test_a_slip_in_a_corrected_earlier_day_stays_held_and_listed_under_a_newer_model(shops, book, days_later):
    bank = Bank().pay(shops.check(shops.amounts, days_later, book=book).payments)
    amounts = shops.scaled(S, 10, 1, 1)
    newer = deposits.train(shops.ledger(shops.amounts[: shops.day(days_later - 1)]), "seasonal")
    held = bank.pay(shops.check(amounts, 1, 1, book=book).payments).holds(S)
    later = shops.check(amounts, days_later + 1, days_later + 1, book=book, model=newer)
    assert bank.pay(later.payments).holds(S) == held > 0
    assert later.cases.query("store == @S")["at_stake"].max() == pytest.approx(held, rel=0.02)


def test_neither_an_older_decision_nor_an_earlier_days_check_releases_a_hold(shops, book):
    amounts = shops.scaled("S09", 1.6, 1, None, shops.scaled(S, 2, 1, 1))
    bank = Bank().pay(shops.check(amounts, 4, book=book, second_person_above=6000).payments)
    held = bank.holds("S09")
    for store in (S, "S09"):
        at_desk(shops, book, store, 1, "explained")
    assert bank.pay(shops.check(amounts, 1, 1, book=book).payments).holds("S09") == held
    payments = shops.check(shops.scaled(S, 1.1, 1, 1, amounts), 4, 4, book=book).payments
    assert payments.query("store == @S")["still_held"].item() >= 0.1 * amounts.loc[shops.day(1), S] - 0.01


def test_a_late_export_that_cannot_be_judged_any_more_is_held(shops, book):
    shops.check(shops.scaled(shops.amounts.columns[:20], 0, 1, 1), 3, book=book)
    newer = deposits.train(shops.ledger(shops.amounts[: shops.day(3)]), "seasonal")
    payments = shops.check(shops.scaled(S, 10, 1, 1), 4, 4, book=book, model=newer).payments
    assert payments.query("store == @S and date == @shops.day(1)")["release"].item() == 0


def test_an_export_that_is_left_out_stays_paid_and_one_that_was_misdated_is_paid_once(shops, book):
    bank, amounts = Bank().pay(shops.check(shops.amounts, 2, book=book).payments), shops.amounts.copy()
    payments = shops.check(amounts.iloc[:, 8:], 2, 2, book=book).payments
    assert not payments[["release", "hold"]].any(axis=None) and "stays paid" in payments["reason"][0]
    amounts.loc[shops.day(3)], amounts.loc[shops.day(2)] = amounts.loc[shops.day(2)], 0
    bank.pay(shops.check(amounts, 3, 3, book=book).payments)
    bank.assert_has(shops.ledger(amounts[shops.day(0) : shops.day(3)]))


def test_an_open_day_is_paid_in_full_from_a_window_and_after_a_mistyped_day(shops, book):
    part = shops.scaled(shops.amounts.columns[10:], 0, 1, 1)
    bank = Bank().pay(shops.check(part, 1, book=book, complete_through=shops.day(0)).payments)
    bank.pay(shops.check(shops.amounts[shops.day(1) :], 2, 2, book=book).payments)
    deposits.check(
        shops.ledger(shops.amounts[: shops.day(2)]), day=shops.day(22), model=shops.checker, book=book
    )
    result = shops.check(shops.amounts, 4, 4, book=book)
    bank.pay(result.payments).assert_has(shops.ledger(shops.amounts[shops.day(0) : shops.day(4)]))
    assert OpenBook(book).days[-1] == shops.day(4).toordinal()
    assert "shared" not in set(result.cases["flag"])


def test_the_command_keeps_each_batch_and_loses_none_to_a_failed_run(shops, econflow, tmp_path):
    shops.checker.save(tmp_path / "model.zip")
    out, bank, amounts = tmp_path / "today", Bank(), shops.scaled(S, 2, 0, 0)

    def check(day, **options):
        shops.ledger(amounts[: shops.day(day)]).to_csv(tmp_path / "ledger.csv", index=False)
        command = ("deposits", "check", "ledger.csv", "--model", "model.zip", "--out", out)
        return econflow(*command, cwd=tmp_path, **options).stdout

    assert "Batch 1 in payments.csv" in check(0)
    bank.pay(first := (out / "payments.csv").read_text())
    sheet = [*openpyxl.load_workbook(out / "checks.xlsx")["Payments"].values]
    assert sum(row[4] for row in sheet[1:]) == bank.holds(S) > 0
    assert "Nothing new to pay" in check(0)
    bank.pay((out / "payments.csv").read_text())
    assert (out / "payments/payments-00001.csv").read_text() == first

    (out / "report.html").unlink()
    (out / "report.html").mkdir()  # so that the files cannot move in, as with a workbook that is open
    check(1, fails=True)
    (out / "report.html").rmdir()
    assert "Batch 2, 3 in payments.csv" in check(2)
    bank.pay((out / "payments.csv").read_text()).assert_has(
        shops.ledger(amounts[shops.day(0) : shops.day(2)])
    )
    with (
        sqlite3.connect(out / "book.sqlite") as file,
        pytest.raises(sqlite3.IntegrityError, match="only ever"),
    ):
        file.execute("DELETE FROM batches")


def test_a_limit_below_zero_is_refused(shops):
    with pytest.raises(InputError, match="least_case"):
        shops.check(shops.amounts, 0, least_case=-1)
