"""The morning's page, for mail and print."""

from econflow.deposits.checking.cases import NEVER
from econflow.deposits.checking.day import day_numbers
from econflow.deposits.checking.journal import MILLS
from econflow.deposits.checking.listing import NEW
from econflow.deposits.checking.result import Check
from econflow.deposits.reports.day_view import DayView
from econflow.deposits.reports.series import flagged_days
from econflow.pages import render_page

CASES_WITH_CHARTS = 100  # the others are rows of a table
RANKED_STORES = 10


def check_page(check: Check, title: str = "") -> str:
    panel, cases = check.panel, check.cases
    view = DayView(check.sheets()[-1], panel.stores.index, check.recent / panel.rate_on(-1))
    listed = cases.assign(**{name: day_numbers(cases[name]) for name in ("date", "until")}).to_dict("records")
    is_new, held = cases["state"] == NEW, check.book.journal.held(check.book.new_numbers)
    return render_page(
        __package__,
        "check.html",
        **view.totals,
        title=title,
        findings=view.findings,
        new={"count": int(is_new.sum()), "money": cases.loc[is_new, "at_stake"].sum()},
        older={"count": int((~is_new).sum()), "money": cases.loc[~is_new, "at_stake"].sum()},
        held=sum(mills / check.listing.rate(deposit[2]) for deposit, mills in held.items()) / MILLS,
        review_share=check.checker.review_share,
        cases=list(map(view.with_evidence, listed[:CASES_WITH_CHARTS])),
        more_cases=listed[CASES_WITH_CHARTS:],
        customers=check.customers.to_dict("records"),
        rankings={
            weeks: table.head(RANKED_STORES).to_dict("records")
            for weeks, table in check.shortfalls.groupby("weeks")
        },
        series=view.series(),
        flagged=flagged_days([case for case in check.booked if case.ended == NEVER], view.days[0]),
        stores=[[row["status"], view.in_words(name)] for name, row in view.stores.items()],
    )
