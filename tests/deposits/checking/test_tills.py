"""Deposits against the tills. What is missing is known exactly, since the test takes it itself."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from econflow import InputError, deposits

SHORT, OVER = "short of takings", "over takings"


class Reconciled:
    """The stores that bank in four ways, with tills. Two more bank a day late, or on weekdays only."""

    def __init__(self, banking):
        self.shops, self.day, self.of_habit = banking, banking.day, banking.of_habit
        self.takings, amounts = banking.takings.iloc[:, :24].copy(), banking.amounts.iloc[:, :24].copy()
        self.takings["late"], amounts["late"] = (
            self.takings["S00"] / 2,
            self.takings["S00"].shift(fill_value=0) / 2,
        )
        self.takings["weekdays"] = self.takings["S01"] / 2 + 500
        posted = self.takings.index + pd.to_timedelta(
            np.array([0, 0, 0, 0, 0, 2, 1])[self.takings.index.day_of_week], "D"
        )
        amounts["weekdays"] = (
            self.takings["weekdays"].groupby(posted).sum().reindex(amounts.index, fill_value=0)
        )
        self.takings = self.takings.round(2)
        self.amounts = (amounts * np.random.default_rng(1).normal(1, 0.002, amounts.shape)).round(2)
        self.checker = deposits.train(self.panel(self.amounts, self.takings, -1), "seasonal")

    def panel(self, amounts, takings, through):
        ledger, tills = (self.shops.ledger(each[: self.day(through)]) for each in (amounts, takings))
        return deposits.ingest(ledger, takings=tills, country="", currency="EUR").panel

    def check(self, amounts, through, since=0, takings=None, **options):
        panel = self.panel(amounts, self.takings if takings is None else takings, through)
        options = {"model": self.checker} | options
        return deposits.check(panel, since=self.day(since), day=self.day(through), **options)

    def changed(self, store, changes):
        """Money is added to the store's deposits on some days."""
        amounts = self.amounts.copy()
        for day, money in changes.items():
            amounts.loc[self.day(day), store] += money
        return amounts.round(2)

    def next_deposit(self, store, day=1):
        own = self.amounts[store][self.day(day) :]
        return ((date := own.index[own > 0][0]) - self.day(0)).days, own[date]


@pytest.fixture(scope="module")
def tills(banking):
    return Reconciled(banking)


def against_tills(result, store=None):
    cases = result.cases[result.cases["flag"].isin([SHORT, OVER])]
    return cases if store is None else cases[cases["store"] == store]


def row(result, tills, store, day):
    return result.rows.set_index(["store", "date"]).loc[store, tills.day(day)]


def test_honest_stores_match_whatever_their_habit(tills):
    result = tills.check(tills.amounts, 100)
    assert against_tills(result).empty and "shared" not in set(result.cases["flag"])
    whole = result.matching[result.matching["store"].map(tills.shops.habits).ne("cut-off")]
    for each in whole.query("deposited > 0").sample(200, random_state=0).itertuples():
        first, _, last = each.covers.partition(" to ")
        assert tills.takings.loc[first : last or first, each.store].sum() == pytest.approx(
            each.deposited, rel=0.008
        )
    unbanked = (tills.shops.takings - tills.shops.amounts)[: tills.day(100)].sum()
    transit = result.in_transit.set_index("store")
    for store in set(whole["store"]) - {"late", "weekdays"}:
        assert transit["in_transit"].get(store, 0) == pytest.approx(unbanked[store], abs=0.5)
    assert transit.loc["late", ["in_transit", "age"]].tolist() == [
        tills.takings.loc[tills.day(100), "late"],
        0,
    ]


@pytest.mark.parametrize("share", [-0.05, -0.5, 0.05, 1])
def test_a_wrong_deposit_is_flagged_that_day_with_its_sum(tills, share):
    stores, amounts = (
        [*map(tills.of_habit, ("daily", "irregular", "twice a week")), "late", "weekdays"],
        tills.amounts.copy(),
    )
    for store in stores:
        day, amount = tills.next_deposit(store)
        amounts.loc[tills.day(day), store] += round(share * amount, 2)
    result = tills.check(amounts, 14)
    assert sorted(against_tills(result)["store"]) == sorted(stores)
    for store in stores:
        day, amount = tills.next_deposit(store)
        assert row(result, tills, store, day)["flag"] == (SHORT if share < 0 else OVER)
        assert against_tills(result, store)["at_stake"].item() == pytest.approx(
            abs(share) * amount, abs=0.007 * amount
        )
        held = result.payments.query("store == @store")["hold"].sum()
        assert held == pytest.approx(max(share, 0) * amount, abs=0.007 * amount)


@pytest.mark.parametrize("habit", ["daily", "irregular", "twice a week", "cut-off"])
def test_a_deposit_that_never_arrives_and_one_that_comes_days_later(tills, habit):
    day, amount = tills.next_deposit(store := tills.of_habit(habit))
    lost = against_tills(tills.check(tills.changed(store, {day: -amount}), 14))
    margin = 0.5 if habit == "cut-off" else 0.01
    assert lost["store"].tolist() == [store] and lost["at_stake"].item() == pytest.approx(amount, rel=margin)
    late = tills.changed(store, {day: -amount, tills.next_deposit(store, day + 6)[0]: amount})
    assert against_tills(result := tills.check(late, 21)).empty and not result.payments["hold"].any()


def test_a_split_deposit_settles_itself_and_a_store_that_often_splits_only_waits(tills):
    store, days = "weekdays", (1, 8, 15, 22)
    parts = {day: round(0.4 * tills.next_deposit(store, day)[1], 2) for day in days}
    amounts = tills.changed(
        store, {day: -part for day, part in parts.items()} | {day + 1: parts[day] for day in days[:3]}
    )
    result = tills.check(amounts, 24)
    assert [row(result, tills, store, day)["status"] for day in (*days, 23)] == ["flagged"] * 2 + [
        "pending"
    ] * 2 + ["flagged"]
    assert against_tills(result)["at_stake"].tolist() == [pytest.approx(parts[22], rel=0.03)]
    assert not result.payments.query("store == @store")["hold"].any()


def test_a_store_that_stops_banking_is_overdue_with_the_exact_sum_until_it_pays(tills):
    amounts, store = tills.amounts.copy(), "weekdays"
    amounts.loc[tills.day(1) : tills.day(9), store] = 0
    [case] = against_tills(tills.check(amounts, 9)).to_dict("records")
    owed = tills.takings.loc[tills.day(1) : tills.day(9), store].sum()
    assert case["at_stake"] == pytest.approx(owed) and "overdue" in case["reason"]
    amounts.loc[tills.day(10), store] += owed
    assert against_tills(tills.check(amounts, 12)).empty


@pytest.mark.parametrize(
    ("habit", "share", "days"), [("daily", 0.004, 21), ("twice a week", 0.008, 28), ("cut-off", 0.03, 35)]
)
def test_small_shortfalls_add_up_to_one_case_that_no_new_level_accepts(tills, habit, share, days):
    amounts = tills.shops.scaled(store := tills.of_habit(habit), 1 - share, amounts=tills.amounts)
    assert against_tills(tills.check(amounts, days))["store"].tolist() == [store]
    cases = against_tills(
        tills.check(amounts, 100, decisions=tills.shops.decisions((store, 0, 0, "new level")))
    )
    taken = (tills.amounts - amounts).loc[: tills.day(100), store].sum()
    assert cases["at_stake"].sum() == pytest.approx(taken, rel=0.3)


def test_a_float_may_be_kept_once(tills):
    amounts = tills.changed("weekdays", {1: -150, 3: 100, 8: -150, 10: -150})
    assert len(against_tills(tills.check(amounts, 1))) == 1
    assert against_tills(tills.check(amounts, 9, cash_float=250)).empty
    assert against_tills(tills.check(amounts, 10, cash_float=250))["at_stake"].item() == pytest.approx(
        100, abs=35
    )
    assert against_tills(tills.check(amounts, 10, counting_tolerance=0.1)).empty


def test_takings_that_are_not_rung_up_show_against_the_peers(tills):
    store, other = tills.of_habit("irregular"), "weekdays"
    takings, amounts = (
        tills.shops.scaled(store, 0.8, -4, amounts=each) for each in (tills.takings, tills.amounts)
    )
    takings.loc[tills.day(2), other] = amounts.loc[tills.day(2), other] = 0
    cases = tills.check(amounts, 21, takings=takings, model="seasonal").cases
    assert (
        cases.query("store == @store and days > 9")["reason"]
        .item()
        .startswith("The tills' own figures: about")
    )
    assert cases.query("store == @store")["at_stake"].sum() == pytest.approx(
        (tills.takings - takings).loc[: tills.day(21), store].sum(), rel=0.15
    )
    assert cases.query("store == @other and flag == 'missing'")["date"].item() == tills.day(2)


@pytest.mark.parametrize("first", [-30, 0, 7])
def test_tills_that_start_late_or_have_gaps_bring_no_false_case(tills, first):
    takings = tills.takings[tills.day(first) :].iloc[:, 4:].copy()
    takings = takings.mask(np.random.default_rng(0).random(takings.shape) < 0.1, 0)
    takings.loc[tills.day(25) :, takings.columns[:6]] = 0
    result = tills.check(tills.amounts, 50, takings=takings, model="seasonal")
    assert len(against_tills(result)) <= 1
    assert (result.rows["status"] == "flagged").mean() < 0.03
    assert result.rows.query("store == 'S00'")["status"].eq("ok").mean() > 0.9


def test_one_day_of_tills_is_enough_for_a_store_that_banks_daily(tills):
    amount = tills.next_deposit(store := tills.of_habit("daily"))[1]
    result = tills.check(
        tills.changed(store, {1: -0.1 * amount}),
        1,
        1,
        takings=tills.takings[tills.day(1) :],
        model="seasonal",
    )
    assert against_tills(result, store)["at_stake"].item() == pytest.approx(0.1 * amount, rel=0.1)


@pytest.mark.parametrize("kept", [0, 8])
def test_a_lost_or_cut_export_is_one_finding_that_its_arrival_ends(tills, tmp_path, kept):
    amounts, book = (
        tills.shops.scaled(tills.amounts.columns[kept:], 0, 2, 2, tills.amounts),
        tmp_path / "book.sqlite",
    )
    cases = tills.check(amounts, 2, book=book).cases.query("state == 'new' and date == @tills.day(2)")
    assert cases["flag"].tolist() == ["shared"]
    result = tills.check(tills.amounts, 4, 4, book=book)
    assert against_tills(result).empty and "shared" not in set(result.cases["flag"])


def test_corrected_or_late_figures_are_matched_anew_and_forgotten_ones_end_no_case(tills, tmp_path):
    book, wrong = tmp_path / "book.sqlite", tills.shops.scaled("weekdays", 10, 1, 1, tills.takings)
    amounts = tills.changed("late", {2: -200})
    assert against_tills(tills.check(amounts, 2, takings=wrong[: tills.day(0)], book=book), "weekdays").empty
    assert set(against_tills(tills.check(amounts, 3, 3, takings=wrong, book=book))["store"]) == {
        "weekdays",
        "late",
    }
    assert set(against_tills(tills.check(amounts, 4, 4, book=book))["store"]) == {"late"}
    without = deposits.check(
        tills.shops.ledger(amounts[: tills.day(5)]), currency="EUR", book=book, model="seasonal"
    )
    assert set(against_tills(without)["store"]) == {"late"}


@settings(max_examples=4, phases=[Phase.generate])
@given(
    st.lists(
        st.tuples(st.integers(0, 25), st.integers(0, 9), st.sampled_from([0, 0.7, 0.99, 2])),
        min_size=4,
        max_size=8,
    )
)
def test_morning_by_morning_from_the_newest_files_is_as_all_at_once(tills, tmp_path_factory, faults):
    amounts, book = tills.amounts.copy(), tmp_path_factory.mktemp("book") / "book.sqlite"
    for store, day, factor in faults:
        amounts = tills.shops.scaled(amounts.columns[store], factor, day, day, amounts)
    for day in range(12):
        today = slice(tills.day(day), None)
        result = tills.check(amounts[today], day, day, takings=tills.takings[today], book=book)
    stepwise, at_once = (
        against_tills(each).drop(columns="state").sort_values(["store", "date"], ignore_index=True)
        for each in (result, tills.check(amounts, 11))
    )
    pd.testing.assert_frame_equal(stepwise, at_once)


def test_the_takings_are_found_beside_the_exports_kept_in_a_panel_and_reported(tills, econflow, tmp_path):
    (folder := tmp_path / "exports/takings").mkdir(parents=True)
    amounts = tills.changed("late", {2: -200})[tills.day(-40) : tills.day(2)].iloc[:, -5:]
    tills.shops.ledger(amounts).rename(columns={"amount": "Wert"}).assign(Gebühr=1.5).to_csv(
        tmp_path / "exports/bank.csv", index=False
    )
    figures = (
        tills.takings[tills.day(-42) : tills.day(4)]
        .iloc[:, -3:]
        .assign(new=lambda own: 900 * (own.index >= tills.day(-9)))
    )
    for month, rows in (declared := tills.shops.ledger(figures)).groupby(declared["date"].dt.month):
        rows.set_axis(["Datum", "Filiale", "Barumsatz"], axis=1).assign(Umsatz=9999).to_csv(
            folder / f"{month}.csv", sep=";", decimal=",", index=False
        )
    done = econflow(
        "deposits", "ingest", "exports", "--amount-column", "Wert", "--out", "panel.parquet", cwd=tmp_path
    )
    assert "Takings of 4 stores" in done.stdout
    stored = deposits.load_panel(tmp_path / "panel.parquet").takings
    assert stored.fillna(0).to_dict() == figures[stored.columns].loc[
        stored.index
    ].to_dict() and stored.sum().sum() == pytest.approx(figures.sum().sum())
    folder.rename(tmp_path / "tills")
    options = ("--amount-column", "Wert", "--takings", "tills", "--model", "seasonal")
    econflow("deposits", "check", "exports", *options, "--out", "today", cwd=tmp_path)
    cases = pd.read_csv(tmp_path / "today/cases.csv").query("flag == @SHORT").set_index("store")
    assert cases["at_stake"].to_dict() == {"new": 900 * 12, "late": pytest.approx(200, abs=15)}
    sheets = pd.read_excel(
        tmp_path / "today/checks.xlsx", sheet_name=["Matching", "In transit"], engine="openpyxl"
    )
    assert sheets["Matching"].set_index("store").loc["late", "covers"] == str(tills.day(1).date())
    assert "late" in set(sheets["In transit"]["store"]) and (tmp_path / "today/matching.csv").exists()


def test_takings_of_other_stores_or_the_deposits_themselves_are_refused(tills, write):
    ledger = write("store,date,amount\nA,2024-03-01,5\n", "takings.csv")
    assert deposits.ingest(ledger.parent).panel.takings is None
    with pytest.raises(InputError, match="the same files"):
        deposits.ingest(ledger, takings=ledger)
    with pytest.raises(InputError, match="stores such as 'B'"):
        deposits.ingest(
            ledger, takings=write("store,date,amount\nB,2024-03-01,5\nB,2024-03-02,5\n", "tills.csv")
        )
    with pytest.raises(InputError, match="DVC would not see"):
        deposits.ingest_dataset(deposits.DatasetSettings(path=ledger, takings=ledger.with_name("tills.csv")))
