"""Small chains whose stores all bank alike, and whose ledger starts with the tills' first figure."""

import numpy as np
import pandas as pd
import pytest

from econflow import deposits

DAYS = pd.date_range("2024-06-03", periods=84)
BANK_DAY = pd.offsets.BusinessDay()
RANDOM = np.random.default_rng(5)
TAKINGS = pd.DataFrame(
    RANDOM.uniform(1000, 4000, 8)
    * np.array([0.9, 0.9, 1, 1, 1.2, 1.4, 0.7])[DAYS.day_of_week, None]
    * RANDOM.lognormal(0, 0.12, (len(DAYS), 8)),
    DAYS,
    list("ABCDEFGH"),
).round(2)


def booked(money, when=lambda day: day + BANK_DAY):
    return money.groupby(when).sum().reindex(DAYS, fill_value=0)


def times(factor, days, stores="A"):
    changed = TAKINGS.copy()
    changed.loc[DAYS[days], list(stores)] *= factor
    return changed


def check(amounts, takings=TAKINGS, **options):
    ledger, tills = (
        each.round(2).rename_axis(index="date", columns="store").stack().rename("amount").reset_index()
        for each in (amounts, takings)
    )
    panel = deposits.ingest(
        ledger.query("amount != 0"), takings=tills.query("amount != 0"), country="DE", currency="EUR"
    )
    return deposits.check(panel, since=DAYS[35], model="seasonal", **options)


def of_cash(result):
    return result.cases[result.cases["flag"].str.contains("takings|missing|shared")]


HONEST = {
    "three days late": booked(TAKINGS, lambda day: day + 3 * BANK_DAY),
    "the bank is once late": booked(TAKINGS, lambda day: day + BANK_DAY * (1 + (day in DAYS[49:52]))),
    "the bank is once early": booked(TAKINGS, lambda day: day + BANK_DAY * int(day != DAYS[50])),
    "a share is kept over": booked(0.7 * TAKINGS + 0.3 * TAKINGS.shift(fill_value=0)),
    "round sums": (TAKINGS.cumsum() // 500 * 500).pipe(lambda total: total - total.shift(fill_value=0)),
}


@pytest.mark.parametrize("habit", HONEST)
def test_honest_banking_leaves_no_case_and_no_hold(habit):
    result = check(HONEST[habit])
    assert of_cash(result).empty and not result.payments["hold"].any()


def test_a_float_that_may_be_kept_does_not_confuse_the_first_deposits():
    for kept in (0, 200):
        (amounts := booked(TAKINGS)).iloc[1] -= kept
        assert of_cash(check(amounts, cash_float=200)).empty


def test_figures_that_come_two_days_after_the_deposits_hold_nothing():
    result = check(booked(TAKINGS)[:-2], TAKINGS[:-4])
    assert of_cash(result).empty and not result.payments["hold"].any()


def test_tills_that_start_late_do_not_inherit_the_large_mondays_of_the_deposits():
    result = check(booked(TAKINGS), TAKINGS[38:])
    mondays = result.rows[(result.rows["date"].dt.day_of_week == 0) & (result.rows["date"] > DAYS[38])]
    assert of_cash(result).empty and (mondays["status"] == "flagged").mean() < 0.15


@pytest.mark.parametrize("share", [0.05, 0.3])
def test_a_theft_from_the_first_day_on_never_becomes_a_habit(share):
    result = check(booked(left := times(1 - share, slice(None), "AB")))
    cases, taken = of_cash(result).set_index("store"), (TAKINGS - left)[:-3].sum()
    for store in "AB":
        assert cases.loc[store, "at_stake"] == pytest.approx(taken[store], abs=TAKINGS[store].max())
    assert len(cases) == 2 and not result.payments["hold"].any()
    assert set(result.rows.query("store == 'A' and actual > 0")["status"]) == {"flagged"}


@pytest.mark.parametrize("days", [slice(50, 55), slice(50, 62), slice(50, None)])
def test_a_store_that_neither_declares_nor_banks_has_one_case_for_all_those_days(days):
    [case] = of_cash(check(booked(silent := times(0, days)), silent)).to_dict("records")
    assert (case["store"], case["flag"]) == ("A", "missing")
    assert case["at_stake"] == pytest.approx((TAKINGS - silent)["A"].sum(), rel=0.15)
