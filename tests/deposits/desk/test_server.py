"""What the desk's server refuses, and what it never loses."""

import http.server
import json
import os
import random
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pandas as pd
import psutil
import pytest

from econflow.deposits.storage.book_database import book_lock
from econflow.deposits.storage.book_file import load_book, opened_book

DAY = pd.Timestamp("2024-03-04").toordinal()
PAGES = ("", "store?name=002", "payments", "payments.csv", "decisions")


def form(client, **changed):
    subject = json.dumps(["005", DAY, DAY, "over", ""])
    return {"key": client.key, "subject": subject, "decision": "explained"} | changed


def notes(office):
    return [each.note for each in load_book(office.folder / "book.sqlite").decisions]


def test_without_the_token_or_from_elsewhere_nothing_is_shown_or_changed(office, serve, visit):
    client = (server := serve(office.folder)).client()
    listening = psutil.Process(server.process.pid).net_connections("inet")
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    stranger = httpx.Client(base_url=server.address, trust_env=False)
    answers = [stranger.get(path) for path in (*PAGES, "?token=wrong", "?token=é")]
    answers += [client.get(path, headers={"Host": "other.test"}) for path in (*PAGES, server.link)]
    for path in ("decide", "hand-over"):
        answers += [
            stranger.post(path, data=form(client)),
            client.post(path, data=form(client, key="")),
            client.post(path, data=form(client), headers={"Origin": "http://127.0.0.1:1"}),
            client.post(path, data=form(client), headers={"Origin": "null"}),
            client.get(path, params=form(client)),
        ]
    assert all(answer.is_client_error and "EUR" not in answer.text for answer in answers)

    class OtherSite(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            fields = "".join(f"<input name={name} value='{value}'>" for name, value in form(client).items())
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                f"<html><form method=post action={server.address}decide>{fields}<button>".encode()
            )

    page = visit(server)
    assert "token" not in page.url
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}")
        with page.expect_navigation() as navigation:
            page.click("button")
        site.shutdown()
    assert navigation.value.status == 403
    assert not notes(office)
    assert client.post("decide", data=form(client, note="Mine"), headers={"X-User": "boss"}).is_success
    [decision] = load_book(office.folder / "book.sqlite").decisions
    assert (decision.note, decision.who != "boss") == ("Mine", True)


def test_bad_and_oversized_requests_get_their_cause_and_change_nothing(office, serve):
    client = serve(office.folder).client()
    for changed, cause in (
        ({"decision": "paid"}, "Choose explain"),
        ({"subject": []}, "Tick at least one"),
        ({"subject": "[1]"}, "names no case"),
        ({"subject": json.dumps(["999", DAY, DAY, "", ""])}, "has no store"),
        ({"subject": json.dumps(["005", DAY, 10**30, "", ""])}, "Correct the dates"),
        ({"until": "2024-03-01"}, "Correct the dates"),
        ({"until": "2025-03-01"}, "92 days ahead"),
        ({"from": "4.3.24"}, "is no date"),
        ({"note": "x" * 2001}, "2,000 characters"),
    ):
        answer = client.post("decide", data=form(client, **changed))
        assert (answer.status_code, cause in answer.text) == (400, True), changed
    assert client.post("decide", data=form(client, note="x" * 10**6)).status_code == 413
    assert client.post("decide", content=iter([b"x" * 2**17] * 3)).status_code == 413
    assert not notes(office)
    for path in ("?kind=odd", "?day=soon", "store?name=nobody", "payments.csv?batch=7"):
        assert client.get(path).status_code == 400
    for path in ("?page=99999999999999999999", "?done=5-1", "?day=0001-01-01", "decisions?name=x", "?q=(%5B"):
        assert client.get(path).is_success
    assert client.post("decide", data=form(client, back="//other.test/?a=1")).url.host == "127.0.0.1"


def test_behind_a_proxy_it_takes_its_name_its_user_and_a_lasting_token(office, serve):
    environment = os.environ | {"ECONFLOW_DESK_TOKEN": "a" * 20}
    server = serve(office.folder, "--host-name", "desk.test", "--user-header", "X-User", env=environment)
    assert server.link.endswith("a" * 20)
    client = server.client(headers={"X-User": "Zoë".encode(), "Origin": "https://desk.test"})
    assert client.post("decide", data=form(client)).is_success
    assert client.get("", headers={"X-User": ""}).status_code == 403
    assert [each.who for each in load_book(office.folder / "book.sqlite").decisions] == ["zoë"]


def test_a_kill_loses_no_decision_that_was_confirmed(office, serve):
    confirmed, pauses = [], random.Random(0)

    def decide_until_killed(client, name):
        with suppress(httpx.TransportError):
            for number in range(10**6):
                sent = form(client, note=(note := f"{name} {number}"))
                assert client.post("decide", data=sent, follow_redirects=False).status_code == 303
                confirmed.append(note)

    for kill in range(3):
        servers, count = [serve(office.folder) for _ in range(2)], len(confirmed)
        with ThreadPoolExecutor() as pool:
            clients = [server.client() for server in servers * 2]
            work = [pool.submit(decide_until_killed, each, f"{kill} {n}") for n, each in enumerate(clients)]
            while len(confirmed) < count + 20 and not any(each.done() for each in work):
                time.sleep(0.01)
            for server in servers:
                time.sleep(pauses.random() / 10)
                server.stop()
        assert not any(each.exception() for each in work)
        kept = notes(office)
        assert set(confirmed) <= set(kept) and len(kept) == len(set(kept))


def test_during_a_check_a_decision_is_kept_and_nothing_is_handed_over(office, serve):
    client = serve(office.folder).client()
    with opened_book(office.folder / "book.sqlite") as book:
        assert client.post("decide", data=form(client, note="Meanwhile")).is_success
        assert "A check is running" in client.post("hand-over", data=form(client)).text
        book.take_in(
            "file",
            [load_book(office.folder / "book.sqlite").decisions[0]._replace(store="008", note="Filed")],
            "",
            "",
        )
    assert notes(office) == ["Meanwhile", "Filed"]
    assert not book_lock(office.folder / "book.sqlite").is_locked
    assert [client.post("hand-over", data=form(client)).status_code for _ in range(2)] == [200, 400]
    assert set(office.check(1).payments["date"]) == {office.day(1)}


def test_the_list_of_cases_comes_back_from_a_spreadsheet_beside_the_desk(office, serve, econflow, tmp_path):
    office.checker.save(tmp_path / "model.zip")
    office.through(1).to_csv(tmp_path / "ledger.csv", index=False)

    def check():
        econflow(
            "deposits",
            "check",
            "ledger.csv",
            "--model",
            "model.zip",
            "--out",
            "today",
            "--no-report",
            cwd=tmp_path,
        )
        return pd.read_csv(office.folder / "cases.csv", parse_dates=["date", "until"], keep_default_na=False)

    cases, client = check(), serve(office.folder).client()
    client.post("decide", data=form(client, note="At the desk"))
    cases.loc[cases["store"] == 8, ["decision", "note"]] = "erklärt", "In the sheet"
    cases.to_csv(
        office.folder / "cases.csv",
        sep=";",
        decimal=",",
        date_format="%d.%m.%Y",
        encoding="cp1252",
        index=False,
    )
    assert check()["store"].tolist() == [2]
    assert notes(office) == ["At the desk", "In the sheet"]
    assert "In the sheet" in client.get("store?name=008").text


def test_a_book_of_version_1_opens_and_pays_only_the_days_after_it(office):
    with closing(sqlite3.connect(office.folder / "book.sqlite")) as book:
        book.executescript(
            """DROP TABLE batches; DROP TABLE sheets; PRAGMA user_version = 1;
            ALTER TABLE decisions DROP COLUMN source; ALTER TABLE decisions DROP COLUMN side;
            ALTER TABLE decisions DROP COLUMN spares;
            DELETE FROM about WHERE name NOT IN ('watching_since', 'through', 'digests', 'stores', 'seen');
            INSERT INTO decisions VALUES (1, '008', '2024-03-04', '2024-03-04', 'explained', '', 'ann', '')"""
        )
    result = office.check(1, since=office.day(0))
    assert set(result.cases["store"]) == {"002", "005"}
    assert set(result.payments["date"]) == {office.day(1)}


@pytest.mark.parametrize(("books", "cause"), [((), "There is no book.sqlite"), ("ab", "several books")])
def test_a_folder_without_one_book_is_named(econflow, tmp_path, books, cause):
    for name in books:
        (tmp_path / "archive" / name).mkdir(parents=True)
        (tmp_path / "archive" / name / "book.sqlite").touch()
    assert cause in econflow("deposits", "desk", tmp_path, fails=True).stderr
