import re
import shutil
import subprocess
from contextlib import ExitStack

import httpx
import pandas as pd
import pytest

from econflow import deposits

MARKUP = "<img src=x onerror=alert(1)>"


class Office:
    """A simulated chain of two customers, with a folder that is checked each morning.

    From Monday, 4 March 2024, which is day 0: 002 is a third short for good, 005 doubles one deposit,
    and 008 is half short once. On day 2 the store named like markup deposits ten times too much.
    """

    def __init__(self, ledger, folder):
        names = {f"S{number:02d}": f"{number:03d}" for number in range(24)} | {"S11": MARKUP}
        self.ledger = ledger.assign(
            store=ledger["store"].map(names),
            customer=ledger["store"].map(lambda name: "Aster & Co" if name < "S06" else "Birch"),
            currency="EUR",
            country="DE",
        )
        for store, factor, first, last in (
            ("002", 0.67, 0, 99),
            ("005", 2, 0, 0),
            ("008", 0.5, 0, 0),
            (MARKUP, 10, 2, 2),
        ):
            rows = (self.ledger["store"] == store) & self.ledger["date"].between(
                self.day(first), self.day(last)
            )
            self.ledger.loc[rows, "amount"] = (self.ledger["amount"] * factor).round(2)
        self.folder, self.checker = folder, deposits.train(self.through(-1), review_share=0.001)

    @staticmethod
    def day(number):
        return pd.Timestamp("2024-03-04") + pd.Timedelta(days=number)

    def through(self, day):
        return self.ledger[self.ledger["date"] <= self.day(day)]

    def check(self, day, **options):
        return deposits.check(
            self.through(day), model=self.checker, book=self.folder / "book.sqlite", **options
        )


class Server:
    """The real command, on a port of its own."""

    def __init__(self, folder, *options, **environment):
        command = ["econflow", "deposits", "desk", str(folder), *map(str, options)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **environment)
        self.link = re.search(r"http://\S+", self.process.stdout.readline())[0]
        self.address = self.link.partition("?")[0]

    def client(self, **options):
        """It has followed the link, and knows the `key` of the forms."""
        client = httpx.Client(base_url=self.address, follow_redirects=True, trust_env=False, **options)
        client.key = re.search(r'name="key" value="(\w+)"', client.get(self.link).text)[1]
        return client

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture(scope="session")
def first_morning(chain, tmp_path_factory):
    office = Office(chain(stores=24, days=200), tmp_path_factory.mktemp("first"))
    office.check(0)
    return office, office.folder


@pytest.fixture
def office(first_morning, tmp_path):
    office, folder = first_morning
    office.folder = shutil.copytree(folder, tmp_path / "today")
    return office


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(*arguments, **options):
            stack.callback((server := Server(*arguments, **options)).stop)
            return server

        yield start


@pytest.fixture
def visit(browser):
    """Follow a desk's link in a browser of its own. A script error or an alert fails the test."""
    problems, contexts = [], []

    def open_link(server, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on(
            "request", lambda request: request.url.startswith("http://127.0.0.1") or problems.append(request)
        )
        page.goto(server.link)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not problems
