"""What happens in a chain, and what the check must make of it, for as long as each case lasts.

Days count from Monday 4 March 2024, the first that is checked.
"""

import numpy as np
import pandas as pd
import pytest

from econflow import InputError, deposits
from econflow.deposits.simulation import HABITS

S = "S05"
NORTH = [f"S{number:02d}" for number in range(0, 40, 4)]


def cases_of(result, store=S):
    return result.cases[result.cases["store"] == store]


def the_case(result, store=S):
    """The one that matters. An honest day raises an alarm too now and then, of a few percent."""
    cases = cases_of(result, store).sort_values("at_stake")
    assert cases["at_stake"][:-1].sum() < 0.2 * cases["at_stake"].iloc[-1], cases.to_string()
    return cases.iloc[-1]


def rows_of(result, store=S):
    return result.rows[result.rows["store"] == store].set_index("date")


def shared(result):
    return result.cases[result.cases["flag"] == "shared"]


@pytest.mark.parametrize("habit", HABITS)
def test_a_store_that_stops_depositing_is_one_case_that_grows(banking, habit):
    store = banking.of_habit(habit)
    amounts = banking.scaled(store, 0)
    for through in (20, 150):
        result = banking.check(amounts, through)
        case = the_case(result, store)
        assert (case["flag"], case["until"] >= banking.day(through - 1)) == ("missing", True)
        assert case["at_stake"] == pytest.approx(banking.taken(amounts, store, through), rel=0.15)
    rows = rows_of(result, store)[banking.day(7) :]
    assert "ok" not in set(rows["status"])
    rows = rows[banking.day(10) :]
    assert set(rows.loc[rows.index.day_of_week < 6, "status"]) == {"flagged"}


def test_listing_the_store_as_closed_ends_its_case(shops):
    stores = shops.stores.assign(closed=np.where(shops.stores["store"] == S, "2024-03-02", ""))
    assert cases_of(shops.check(shops.scaled(S, 0), 30, stores=stores)).empty


def test_an_explanation_covers_only_its_own_days(shops):
    amounts = shops.scaled(S, 0, 0, 7)
    undecided, result = (
        shops.check(amounts, 40, decisions=each) for each in (None, shops.decisions((S, 0, 1, "explained")))
    )
    case = the_case(result)
    assert (case["date"], case["days"]) == (shops.day(2), 5)
    assert case["at_stake"] == pytest.approx(
        shops.amounts.loc[shops.day(2) : shops.day(7), S].sum(), rel=0.05
    )
    changed = result.rows.merge(undecided.rows, on=["store", "date"]).query(
        "status_x != status_y or expected_x != expected_y"
    )
    assert changed[["store", "date"]].values.tolist() == [[S, shops.day(0)], [S, shops.day(1)]]


@pytest.mark.parametrize("habit", HABITS)
def test_a_lasting_shortfall_keeps_its_share_and_sums_its_money(banking, habit):
    store = banking.of_habit(habit)
    amounts = banking.scaled(store, 0.7)
    result = banking.check(amounts, 120)
    case = the_case(result, store)
    assert any(f"About {share}% short" in case["reason"] for share in range(28, 33))
    assert case["at_stake"] == pytest.approx(banking.taken(amounts, store, 120), rel=0.07)
    assert case["age"] >= 113
    rows = rows_of(result, store).query("actual > 0")[-20:]
    assert rows["actual"].sum() == pytest.approx(0.7 * rows["amount_if_deposit"].sum(), rel=0.05)
    assert (rows["status"] == "flagged").mean() >= 0.9


@pytest.mark.parametrize("habit", HABITS)
def test_a_skim_becomes_a_case_that_outlives_it(banking, habit):
    store = banking.of_habit(habit)
    amounts = banking.scaled(store, 0.9, 0, 55)
    result = banking.check(amounts, 150)
    [case] = cases_of(result, store).query("days > 1").to_dict("records")
    assert case["case_since"] <= banking.day(28)
    assert case["at_stake"] == pytest.approx(banking.taken(amounts, store, 150), rel=0.25)
    assert (rows_of(result, store)["status"][banking.day(80) :] == "flagged").mean() < 0.1
    assert banking.check(amounts, 55).shortfalls.query("rank == 1")["store"].tolist() == [store] * 3


@pytest.mark.parametrize("way", ["default", "since", "old model", "new model"])
def test_a_shortfall_of_five_months_is_a_case_however_the_check_is_run(shops, way):
    amounts = shops.scaled(S, 0.7)
    ledger = shops.ledger(amounts)
    options = {
        "default": {},
        "since": {"since": shops.day(100)},
        "old model": {"model": shops.checker},
        "new model": {
            "model": way == "new model" and deposits.train(ledger, complete_through=shops.day(148).date())
        },
    }[way]
    result = deposits.check(ledger, **options)
    case = the_case(result)
    assert case["date"] == shops.day(0)
    assert case["at_stake"] == pytest.approx(shops.taken(amounts, S, 152), rel=0.05)
    assert rows_of(result)["status"].iloc[-1] == "flagged"


def test_an_undecided_flag_is_new_once_and_listed_next_month(shops, tmp_path):
    amounts, book = shops.scaled(S, 0.5, 1, 1), tmp_path / "book.sqlite"
    for day, state, model in (
        (1, "new", shops.checker),
        (2, "still open", shops.checker),
        (45, "still open", None),
    ):
        case = the_case(shops.check(amounts, day, day, book=book, model=model))
        assert (case["state"], case["age"]) == (state, day - 1)
        assert case["at_stake"] == pytest.approx(shops.taken(amounts, S, 1), rel=0.15)


def test_a_confirmed_case_goes_on_as_confirmed(shops):
    decisions = shops.decisions((S, 0, 2, "confirmed", "Counted twice"))
    result = shops.check(shops.scaled(S, 0.6), 60, decisions=decisions)
    for row in (the_case(result), rows_of(result).iloc[-1]):
        assert (row["decision"], row["note"]) == ("confirmed", "Counted twice")
    assert cases_of(shops.check(shops.scaled(S, 0.6, 0, 2), 60, 60, decisions=decisions)).empty


@pytest.mark.parametrize("chain_of", ["shops", "banking"])
def test_a_confirmed_shortfall_of_a_region_stays_one_case(chain_of, request):
    shops = request.getfixturevalue(chain_of)
    amounts = shops.scaled(NORTH, 0.7)
    result = shops.check(amounts, 100, decisions=shops.decisions(("(region N)", 0, 3, "confirmed")))
    [case] = shared(result).to_dict("records")
    assert (case["store"], case["decision"], case["until"]) == ("(region N)", "confirmed", shops.day(100))
    assert case["at_stake"] == pytest.approx(
        sum(shops.taken(amounts, store, 100) for store in NORTH), rel=0.1
    )
    assert result.cases.query("store in @NORTH")["at_stake"].sum() < 0.03 * case["at_stake"]
    assert (result.rows.query("store in @NORTH and actual > 0")["status"] == "ok").mean() < 0.03


@pytest.mark.parametrize(("chain_of", "while_late"), [("shops", "flagged"), ("banking", "pending")])
@pytest.mark.parametrize("days", [1, 2, 9])
def test_a_late_deposit_leaves_no_case(chain_of, while_late, days, request):
    """A store that has never been late is flagged at once.

    One that sometimes is gets the benefit of a day.
    """
    shops = request.getfixturevalue(chain_of)
    store = shops.of_habit("daily")
    amounts = shops.scaled(store, 0, 1, 1)
    amounts.loc[shops.day(1 + days), store] += shops.amounts.loc[shops.day(1), store]
    result = shops.check(amounts, 1 + days)
    assert rows_of(result, store).loc[[shops.day(1), shops.day(1 + days)], "status"].tolist() == [
        while_late,
        "ok",
    ]
    assert cases_of(result, store).query("date >= @shops.first").empty
    assert len(cases_of(shops.check(amounts, days), store).query("date >= @shops.first")) == (
        days > 1 or while_late == "flagged"
    )


@pytest.mark.parametrize("chain_of", ["shops", "banking"])
def test_a_deposit_booked_to_the_wrong_store_is_one_case_that_names_both(chain_of, request):
    shops = request.getfixturevalue(chain_of)
    store, other = shops.habits.index[shops.habits == "daily"][1:3]
    amounts, moved = shops.scaled(store, 0, 1, 1), shops.amounts.loc[shops.day(1), store]
    amounts.loc[shops.day(1), other] += moved
    [case] = (
        shops.check(amounts, 5)
        .cases.query("store in [@store, @other] and date >= @shops.first")
        .to_dict("records")
    )
    assert store in case["reason"] and other in case["reason"]
    assert (case["flag"], case["at_stake"]) == ("wrong store", pytest.approx(moved, rel=0.15))


@pytest.mark.parametrize("decided_on", [0, 20])
@pytest.mark.parametrize("model", ["saved", None])
def test_one_new_level_ends_a_lasting_loss_of_trade_and_a_later_theft_is_seen(
    shops, decided_on, model, tmp_path
):
    amounts = shops.scaled(S, 0.7, 50, 50, shops.scaled(S, 0.7))
    options = {"book": tmp_path / "book.sqlite", "model": model and shops.checker}
    if decided_on:
        assert len(cases_of(shops.check(amounts, decided_on - 1, **options))) == 1
    result = shops.check(
        amounts, 70, decided_on, decisions=shops.decisions((S, 0, 0, "new level")), **options
    )
    assert (the_case(result)["date"], the_case(result)["days"]) == (shops.day(50), 1)
    assert (rows_of(result)["status"] == "flagged").sum() <= 2


def test_a_new_level_ends_the_case_of_a_region(shops, tmp_path):
    amounts, book = shops.scaled(NORTH, 0.7), tmp_path / "book.sqlite"
    assert len(shared(shops.check(amounts, 9, book=book))) == 1
    result = shops.check(
        amounts, 60, 10, book=book, decisions=shops.decisions(("(region N)", 0, 0, "new level"))
    )
    assert shared(result).empty
    assert (result.rows.query("date > @shops.day(20)")["status"] == "ok").mean() > 0.95


def test_an_explanation_without_end_is_refused(shops):
    with pytest.raises(InputError, match="decide `new level`"):
        shops.check(shops.amounts, 1, decisions=shops.decisions((S, 0, 27_000, "explained")))


@pytest.mark.parametrize("model", ["saved", None])
def test_a_store_reopens_at_its_old_level_after_an_explained_closure(shops, model):
    decisions = shops.decisions((S, 0, 69, "explained", "Refit"))
    result = shops.check(
        shops.scaled(S, 0, 0, 69), 75, 70, decisions=decisions, model=model and shops.checker
    )
    rows = rows_of(result)
    assert rows["expected"].tolist() == pytest.approx(rows["actual"].tolist(), rel=0.15)
    assert set(rows["status"]) == {"ok"}
    assert cases_of(result).empty


@pytest.mark.parametrize("model", ["saved", None])
def test_a_new_number_carries_the_history_and_the_cases(shops, model, tmp_path):
    amounts, book = shops.scaled(S, 0.5, 1, 1), tmp_path / "book.sqlite"
    shops.check(amounts, 3, book=book)
    amounts = shops.scaled(
        "new", 0, -200, 6, shops.scaled(S, 0, 7, None, amounts.assign(new=amounts[S]))
    ).rename_axis(columns="store")
    stores = pd.concat([shops.stores, pd.DataFrame({"store": ["new"], "replaces": [S]})])
    result = shops.check(amounts, 17, 7, book=book, stores=stores, model=model and shops.checker)
    assert set(rows_of(result, "new")["status"]) == {"ok"}
    assert the_case(result, "new")["date"] == shops.day(1)
    assert rows_of(result).empty and cases_of(result).empty


@pytest.mark.parametrize("deposit", [1, 2, 6])
def test_a_gross_amount_of_a_young_store_is_flagged_and_kept_out_of_forecasts(shops, deposit):
    amounts = shops.scaled("new", 0, -200, -1, shops.amounts.assign(new=shops.amounts[S] / 2)).rename_axis(
        columns="store"
    )
    slipped = shops.scaled("new", 100, deposit - 1, deposit - 1, amounts)
    rows = rows_of(shops.check(slipped, 7), "new")
    assert rows.index[rows["status"] == "flagged"].tolist() == [shops.day(deposit - 1)]
    assert rows["at_stake"].max() == pytest.approx(rows["actual"].max(), rel=0.05)
    honest, with_slip = (
        deposits.forecast(shops.ledger(each[shops.day(-40) : shops.day(7)]), 7)
        .stores.query("store == 'new'")["predicted"]
        .sum()
        for each in (amounts, slipped)
    )
    assert with_slip == pytest.approx(honest, rel=0.2)


@pytest.mark.parametrize("chain_of", ["shops", "banking"])
@pytest.mark.parametrize("named", [True, False])
def test_a_customer_whose_stores_are_all_halved_is_one_finding(chain_of, named, request):
    shops = request.getfixturevalue(chain_of)
    members = list(shops.amounts.columns[:20])
    stores = shops.stores.assign(**{"customer": np.repeat(["Acme", "Other"], 20)} if named else {})
    amounts = shops.scaled(members, 0.5, 7)
    result = shops.check(amounts, 30, 7, stores=stores)
    [case] = shared(result).to_dict("records")
    assert case["store"].startswith("(customer Acme)" if named else "(stores like")
    assert case["at_stake"] == pytest.approx(
        sum(shops.taken(amounts, store, 30) for store in members), rel=0.15
    )
    assert (
        result.cases.query("store in @members and state == 'new'")["at_stake"].sum() < 0.05 * case["at_stake"]
    )
    assert "ok" not in set(result.rows.query("store in @members and actual > 0")["status"])
    assert (
        result.rows.query("store not in @members and store < 'T' and store > 'S'")["status"] == "flagged"
    ).mean() < 0.1
    if named:
        assert result.customers.set_index("customer")["at_stake"].idxmax() == "Acme"


@pytest.mark.parametrize("factor", [0, 0.3])
def test_when_two_of_three_stores_fail_those_two_are_the_finding(chain, factor):
    ledger = chain(stores=3, days=100)
    ledger.loc[(ledger["date"] == ledger["date"].max()) & (ledger["store"] != "S02"), "amount"] *= factor
    assert sorted(deposits.check(ledger[ledger["amount"] != 0]).flags["store"]) == ["S00", "S01"]


def test_a_feed_that_repeats_one_amount_is_one_case(shops):
    amounts = shops.amounts.copy()
    days = amounts.loc[shops.day(1) : shops.day(11), S].loc[lambda each: each > 0].index
    amounts.loc[days, S] = amounts.loc[shops.day(0), S]
    result = shops.check(amounts, 30)
    assert the_case(result)[["flag", "days"]].tolist() == ["repeated", 10]
    assert set(rows_of(result).loc[days, "status"]) == {"flagged"}


def test_a_saved_model_with_only_todays_export_has_a_row_for_every_store(shops):
    today = shops.ledger(shops.scaled([S, "S09"], 0)[shops.day(0) : shops.day(0)])
    rows = deposits.check(today, model=shops.checker).rows.set_index("store")
    assert sorted(rows.index) == list(shops.amounts.columns)
    assert rows.loc[[S, "S09"], "flag"].tolist() == ["missing"] * 2
    assert (rows["status"] == "ok").sum() >= 36


def test_stating_the_currency_for_the_first_time_changes_nothing(shops):
    before, after = (shops.check(shops.scaled(S, 0.6, 2, 2), 9, **each) for each in ({}, {"currency": "EUR"}))
    columns = ["store", "date", "expected", "status", "at_stake"]
    pd.testing.assert_frame_equal(before.rows[columns], after.rows[columns])
    assert rows_of(after).loc[shops.day(2), "flag"] == "too low"


def test_one_early_row_of_today_leaves_yesterday_to_be_judged(shops):
    ledger = shops.ledger(shops.scaled(S, 0.5, 1, 1)[: shops.day(2)]).query(
        "date < @shops.day(2) or store == 'S00'"
    )
    rows = deposits.check(ledger, complete_through=shops.day(1).date()).rows.set_index(["date", "store"])
    assert rows.loc[(shops.day(1), S), "flag"] == "too low"
    assert set(rows.loc[shops.day(2), "status"]) == {"pending"}


def test_a_row_dated_next_month_is_a_bad_row(shops):
    ledger = shops.ledger(shops.amounts[: shops.day(1)])
    ledger = pd.concat([ledger, ledger[-1:].assign(date=shops.day(32))])
    with pytest.raises(InputError, match="bad row, of store 'S39' and dated 2024-04-05"):
        deposits.check(ledger)
    ingested = deposits.ingest(ledger, quarantine=True)
    assert (ingested.panel.days[-1], len(ingested.quarantine)) == (shops.day(1), 1)
    assert ingested.summary.files[0].quarantined == 1


@pytest.mark.parametrize("days_off", [(6,), (4, 5)])
def test_the_days_off_make_no_difference(chain, days_off):
    ledger = chain(stores=20, days=190, sundays=True)
    ledger = ledger[~ledger["date"].dt.day_of_week.isin(days_off)]
    faults = ledger.query("date >= '2024-02-12'").groupby("store").sample(1, random_state=0).index[::2]
    ledger.loc[faults, "amount"] *= 0.8
    rows = deposits.check(ledger, since="2024-02-12").rows.merge(
        ledger.loc[faults, ["store", "date"]].assign(fault=True), how="left"
    )
    assert (rows.loc[rows["fault"].notna(), "status"] == "flagged").all()
    assert (rows.loc[rows["fault"].isna(), "status"] == "ok").mean() > 0.97


def test_a_slip_on_the_day_after_a_high_deposit_is_a_case_of_its_own(banking):
    store = banking.of_habit("daily")
    amounts = banking.scaled(store, 10, 2, 2, banking.scaled(store, 1.6, 1, 1))
    cases = banking.check(amounts, 2).cases.query("store == @store")
    assert cases["date"].tolist() == [banking.day(2), banking.day(1)]
