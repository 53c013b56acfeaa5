"""The desk as a clerk uses it: a real browser, the real server and the book."""

import re
import shlex
import shutil
import sqlite3
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from econflow import deposits

MARKUP, NOTE = "<img src=x onerror=alert(1)>", "</textarea><script>alert(1)</script> Coach & party"
ROOT = Path(__file__).parents[3]
PHONE = {"viewport": {"width": 375, "height": 667}}


def listed(page):
    return page.locator(".case .store").all_inner_texts()


def case(page, store):
    return (
        page.locator(".case")
        .filter(has=page.get_by_role("link", name=store, exact=True))
        .filter(has_text=re.compile(f"^\\s*{re.escape(store)}"))
    )


def press(page, control):
    with page.expect_navigation():
        control.click()


def decide(page, store, button, note=""):
    case(page, store).get_by_label("Note").fill(note)
    press(page, case(page, store).get_by_role("button", name=button))


def keys(page, *names, navigates=False):
    for name in names[: -1 if navigates else None]:
        page.keyboard.press(name)
    if navigates:
        with page.expect_navigation():
            page.keyboard.press(names[-1])


def log(office):
    with sqlite3.connect(office.folder / "book.sqlite") as book:
        return book.execute("SELECT store, decision, note, who FROM decisions").fetchall()


def test_the_tutorial_shows_what_happens_with_a_file_and_at_the_desk(econflow, serve, visit, tmp_path):
    text = (ROOT / "docs/deposits/tutorial.md").read_text(encoding="utf-8")
    shutil.copytree(ROOT / "data/examples/shops", tmp_path / "data/examples/shops")
    commands = [
        shlex.split(line)[1:] for line in re.findall("^econflow deposits check .*", text, re.MULTILINE)
    ]
    export, decisions = re.findall("```csv\n(.*?)```", text, re.DOTALL)
    assert (tmp_path / "data/examples/shops/bank-2024-06.csv").read_text().startswith(export)
    (tmp_path / "decisions.csv").write_text(decisions)
    printed, tables = (
        re.findall("```text\n(.*?)```", text, re.DOTALL),
        re.findall(r"---\|\n((?:\|.*\n)+)", text),
    )

    def follow(command, step):
        assert econflow(*command, cwd=tmp_path).stdout == printed[step]
        rows = pd.read_csv(tmp_path / "today/payments.csv", dtype=str)[
            ["store", "deposited", "release", "hold"]
        ]
        assert set(tables[step].splitlines()) <= {f"| {' | '.join(row)} |" for row in rows.to_numpy()}

    follow(commands[0], 0)
    shutil.copytree(tmp_path / "today", tmp_path / "undecided")
    follow(commands[1], 1)
    shutil.rmtree(tmp_path / "today")
    page = visit(serve((tmp_path / "undecided").rename(tmp_path / "today")))
    decide(page, "Station", "Explain", "Spare change")
    decide(page, "Harbour", "Confirm")
    follow(commands[0], 1)


def test_several_mornings_with_decisions_and_a_restart(office, serve, visit):
    page = visit(server := serve(office.folder))
    assert listed(page) == ["005", "008", "002"]
    assert "on hold" in case(page, "005").inner_text()
    decide(page, "005", "Explain", NOTE)
    assert listed(page) == ["008", "002"]
    assert page.inner_text(".answer").startswith("2 new cases")
    decide(page, "002", "Confirm", "Police")
    press(page, page.get_by_role("link", name="Hand over"))
    press(page, page.locator("#hand-over"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download it").click()
    [row] = pd.read_csv(download.value.path(), dtype={"store": str}).to_dict("records")
    assert (row["store"], row["deposited"], row["still_held"]) == ("005", 0, 0)
    assert row["release"] == pytest.approx(
        office.ledger.query("store == '005' and date == @office.day(0)")["amount"].item() / 2, rel=0.1
    )
    assert page.locator("#hand-over").count() == 0

    result = office.check(1)  # while the desk runs
    assert set(result.payments["date"]) == {office.day(1)} and "005" not in set(result.cases["store"])
    page.goto(server.address)
    assert "2024-03-05" in page.inner_text("h1")
    assert "Marked confirmed by" in case(page, "002").inner_text()  # it goes on, so it is back

    server.stop()
    office.check(2)
    page = visit(server := serve(office.folder))
    assert listed(page) == [MARKUP, "002", "008"]
    assert page.locator(".cases h2").all_inner_texts() == [
        "New cases, by money at stake",
        "Still open, by money at stake",
    ]
    decide(page, "002", "New level", "A rival")
    assert "002" not in set(office.check(8).cases["store"])

    page.goto(f"{server.address}?day=2024-03-04&status=explained")
    assert listed(page) == ["005"]
    assert NOTE in case(page, "005").inner_text()
    press(page, page.get_by_role("link", name="Decisions"))
    press(page, page.locator("#log tr", has_text="005").get_by_role("button", name="Reverse"))
    assert page.locator("#log tbody td:nth-child(3)").all_inner_texts() == [
        "reopened",
        "new level",
        "confirmed",
        "explained",
    ]
    result = office.check(9)
    assert "005" in set(result.cases["store"]) and set(result.payments["date"]) == {office.day(9)}


def test_the_queue_of_any_day_is_that_of_its_check(office, serve, visit):
    checks = {day: office.check(day).cases for day in (1, 2, 3, 4)}
    page = visit(serve(office.folder))
    for day in (4, 3, 2, 1):
        assert listed(page) == checks[day]["store"].tolist()
        assert page.locator(".case h3 + p").all_inner_texts() == [
            f"{reason}." for reason in checks[day]["reason"]
        ]
        press(page, page.get_by_role("link", name="The day before"))


def test_filters_and_the_search_know_the_same_words(office, serve, visit):
    office.check(9)
    page = visit(server := serve(office.folder))
    assert page.inner_text(".answer").startswith("1 new case")  # of the days between the two checks
    for name, word, stores in (
        ("Customer", "Aster & Co", {"002", "005"}),
        ("Kind", "too high", {MARKUP, "005"}),
        ("Status", "new", {MARKUP}),
        ("Age", "older than a week", {"002", "005", "008"}),
    ):
        page.goto(server.address)
        page.get_by_label(name, exact=True).select_option(word)
        press(page, page.get_by_role("button", name="Show"))
        assert set(listed(page)) == stores
        page.goto(server.address)
        page.fill("#search", word.upper())
        keys(page, "Enter", navigates=True)
        assert set(listed(page)) == stores
    for text, stores in (("birch short", ["008"]), ("too low 02", ["002"]), ("017", [])):
        page.fill("#search", text)
        keys(page, "Enter", navigates=True)
        assert listed(page) == stores
    assert re.fullmatch(
        r"017 is ok\. It deposited [\d,]+ EUR\. About [\d,]+ EUR was expected; .*", page.inner_text("#stores")
    )


def test_keys_decide_one_case_or_many_and_back_returns_to_the_place(office, serve, visit):
    page = visit(serve(office.folder))
    case(page, "005").get_by_label("Note").press("Enter")
    keys(page, "Escape", "j", "o", navigates=True)
    assert not log(office)
    assert page.inner_text("h1") == "008, of Birch"
    page.go_back()
    expect(case(page, "008")).to_be_focused()
    keys(page, "c", *"jex", "Enter", navigates=True)
    expect(case(page, "002")).to_be_focused()
    keys(page, "u", navigates=True)
    assert listed(page) == ["005", "008", "002"]
    keys(page, "k", "k", "x", "j", "j", "x", "e", "Enter", navigates=True)
    assert listed(page) == ["008"]
    assert [row[:3] for row in log(office)] == [
        ("008", "confirmed", "jex"),
        ("008", "open", ""),
        ("005", "explained", ""),
        ("002", "explained", ""),
    ]


def test_two_people_lose_nothing_and_release_together(office, serve, visit):
    office.check(2, second_person_above=10_000)
    server = serve(office.folder, "--user-header", "X-User")
    ann, bo = (visit(server, extra_http_headers={"X-User": name}) for name in ("ann", "bo"))
    decide(ann, "008", "Confirm", "Gone")
    decide(bo, "008", "Explain", "Found")
    assert "ann had just marked 008 confirmed (Gone)" in bo.inner_text("#done")
    assert log(office) == [("008", "confirmed", "Gone", "ann"), ("008", "explained", "Found", "bo")]
    decide(ann, MARKUP, "Explain")
    for page, may_hand_over in ((ann, 0), (bo, 1)):
        page.goto(f"{server.address}payments")
        assert "1 release waits for a second person" in page.inner_text(".answer")
        page.get_by_label(f"Select {MARKUP}").check()
        press(page, page.get_by_role("button", name="Explain and clear"))
        assert page.locator("#hand-over").count() == may_hand_over
    assert "by ann and bo" in office.check(3).payments.set_index("store").loc[[MARKUP], "reason"].iloc[0]


def test_a_stores_page_shows_the_evidence_and_decides_some_days(office, serve, visit):
    office.check(8)
    page = visit(serve(office.folder))
    case(page, "002").get_by_text("Some days").click()
    case(page, "002").get_by_label("through").fill("2024-03-05")
    decide(page, "002", "Explain", "Roadworks")
    assert "on 6 deposit days" in case(page, "002").inner_text()
    press(page, case(page, "002").get_by_role("link", name="002").first)
    days = page.locator("#chart circle title").all_text_contents()
    assert len(days) == 42 and not any("unknown" in day for day in days)
    assert page.locator("#chart circle[fill='#d55e00']").count() == 8
    taken = office.through(8).query("store == '002' and date >= @office.day(0)")["amount"].sum() * 0.33 / 0.67
    balance = re.search(r"these weeks: (\S+)", page.inner_text("main"))[1]
    assert float(balance.replace(",", "")) == pytest.approx(-taken, rel=0.15)
    assert "Roadworks" in page.inner_text("#log") and page.locator("#peers tbody tr").count() == 6


def test_explaining_a_lasting_excess_leaves_a_slip_on_one_of_its_days(office, serve, visit):
    ledger = office.through(4).copy()
    factors = (ledger["date"] - office.day(0)).dt.days.map({1: 1.4, 2: 1.4, 3: 10, 4: 1.4})
    ledger["amount"] *= factors.where(ledger["store"] == "014").fillna(1)
    deposits.check(ledger, model=office.checker, book=office.folder / "book.sqlite")
    page = visit(serve(office.folder))
    press(page, case(page, "014").filter(has_text="deposit days").get_by_role("button", name="Explain"))
    assert "on hold" in case(page, "014").inner_text()


def test_the_desk_shows_the_matching_and_the_cash_in_transit(office, serve, visit):
    ledger = office.through(4).copy()
    takings, is_store = ledger.query("store >= '014'")[["store", "date", "amount"]], ledger["store"] == "014"
    ledger.loc[is_store & (ledger["date"] == office.day(2)), "amount"] -= 99.5
    ledger = ledger[~((ledger["store"] == "017") & (ledger["date"] == office.day(4)))]
    deposits.check(ledger, takings=takings, model="seasonal", book=office.folder / "book.sqlite")
    page = visit(serve(office.folder))
    assert "99.50 EUR short of the" in case(page, "014").inner_text()
    assert case(page, "014").get_by_role("button", name="New level").count() == 0
    press(page, page.get_by_role("link", name="Tills"))
    owed = takings.query("store == '017'")["amount"].iloc[-1]
    assert page.inner_text(".answer").startswith(f"{owed:,.2f} EUR is in transit")
    assert page.locator("#matching tbody tr").first.inner_text().split()[:3] == [
        "017",
        f"{owed:,.2f}",
        "none",
    ]
    press(page, page.get_by_role("link", name="014"))
    assert "-99.50" in page.locator("#matching tbody tr").nth(2).inner_text()


def test_a_day_that_is_still_open_has_its_cases(office, serve, visit):
    assert MARKUP in set(office.check(2, complete_through=office.day(1)).cases["store"])
    assert listed(visit(serve(office.folder)))[0] == MARKUP


@pytest.mark.parametrize("kind", ["desk", "static"])
def test_a_cut_export_comes_first_and_a_phone_shows_a_flag_at_once(office, serve, visit, open_page, kind):
    ledger = office.through(1).query("date < @office.day(1) or store.str[-1] < '5'")
    deposits.write_check(
        deposits.check(ledger, model=office.checker, book=office.folder / "book.sqlite"), office.folder
    )
    page = (
        visit(server := serve(office.folder)) if kind == "desk" else open_page(office.folder / "report.html")
    )
    page.set_viewport_size(PHONE["viewport"])
    assert "the export may be cut short" in page.locator("header p:visible").first.inner_text()
    assert "not judged" in page.locator(".tiles .off b").last.inner_text()
    expect(page.locator(".case h3").first).to_be_in_viewport(ratio=1)
    for path in ("", "store?name=002", "payments", "decisions") if kind == "desk" else (None,):
        if path is not None:
            page.goto(server.address + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_static_page_prints_whole_charts_marks_peers_and_goes_back(office, open_page):
    ledger = office.through(1).query("store < '004'").copy()
    ledger.loc[(ledger["store"] == "001") & (ledger["date"] == office.day(1)), "amount"] *= 0.5
    deposits.write_check(deposits.check(ledger), office.folder)
    page = open_page(office.folder / "report.html")
    assert re.search(r"001 -\d+% itself flagged", case(page, "002").inner_text())
    assert re.fullmatch(r"1 day\s+since the model was fitted", page.inner_text("#age"))
    (link := case(page, "002").get_by_role("link", name="003")).focus()
    keys(page, "Enter")
    expect(page.locator("#found")).to_be_focused()
    assert re.match(
        r"003 is ok\. It deposited [\d,]+ EUR\. About [\d,]+ EUR was expected", page.inner_text("#about")
    )
    page.go_back()
    expect(link).to_be_focused()
    expect(page.locator("#found")).to_be_hidden()
    # A print lays the page out anew, and runs no script that could draw it again.
    page.emulate_media(media="print")
    overhang = page.evaluate("""() => {
        document.body.style.width = "190mm";
        const chart = document.querySelector(".case .chart");
        const last = [...chart.querySelectorAll("circle")].at(-1);
        return last.getBoundingClientRect().right - chart.getBoundingClientRect().right;
    }""")
    assert -30 < overhang < 0
