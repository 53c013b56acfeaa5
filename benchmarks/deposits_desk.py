"""How long the desk's pages and decisions take, with a year of 2,000 simulated stores, and more.

A second desk has ten times the cases. Both are real servers, and are asked in turn. A time runs until the
whole page has arrived.
"""

import argparse
import contextlib
import html
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import httpx
import numpy as np
import pandas as pd

from benchmarks.panels import print_table, verdict
from econflow import deposits
from econflow.deposits.checking.decisions import CONFIRMED, DESK, EXPLAINED, Decision, side_of
from econflow.deposits.checking.journal import Payment
from econflow.deposits.storage.book_file import opened_book

DAYS, ROUNDS, TIMES = 365, 15, 10
DECIDED = 0.7  # of the cases
INSTANT, MOST_SLOWER = 100, 2  # milliseconds, and the ratio with ten times the cases


def check_a_year(folder, stores):
    ledger, listed = deposits.simulate(deposits.SimulationSettings(stores=stores, days=2 * DAYS))
    listed = listed.assign(customer=[f"Customer {number % 30}" for number in range(len(listed))])
    panel = deposits.ingest(ledger, stores=listed).panel
    options = {"model": deposits.train(panel.between(0, -DAYS)), "book": folder / "book.sqlite"}
    deposits.check(panel, since=panel.days[-DAYS], day=panel.days[-2], **options)
    deposits.check(panel, **options)


def crowd(folder, times):
    """Each case and hold is copied to other stores, and most cases are decided."""
    random = np.random.default_rng(0)
    with opened_book(folder / "book.sqlite") as book:
        cases, doubts, stores = list(book.cases), list(book.journal.doubts), book.stores
        for copy in range(1, times):
            other = dict(zip(stores, np.roll(stores, 101 * copy).tolist(), strict=True))
            book.cases += [replace(case, store=other[case.store]) for case in cases if case.store in other]
            copies = [
                each._replace(store=other[each.store], case=(other[each.case[0]], *each.case[1:]))
                for each in doubts
                if each.case and each.case[0] in other
            ]
            book.journal.doubts += copies
            book.journal.add([Payment(*each.deposit, *[each.mills] * 3, "", "") for each in copies], "", "")
        book.decisions += [
            Decision(
                case.store, case.first_day, case.last_day, str(kind), "A note", "ann", "", DESK, side_of(case)
            )
            for case, kind in zip(
                book.cases, random.choice([EXPLAINED, CONFIRMED], len(book.cases)), strict=True
            )
            if random.random() < DECIDED
        ]
    return book


@contextlib.contextmanager
def desk(folder):
    command, start = [sys.executable, "-m", "econflow", "deposits", "desk", folder], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = re.search(r"http://\S+", server.stdout.readline())[0]
            client = httpx.Client(base_url=link.partition("?")[0], follow_redirects=True, trust_env=False)
            client.get(link, timeout=60)
            yield client, time.perf_counter() - start
        finally:
            server.terminate()


def one_round(client, book, number):
    """Each round asks for another store and day, so that none has been opened before."""

    def timed(method, path, **options):
        start = time.perf_counter()
        client.request(method, path, **options).raise_for_status()
        return 1000 * (time.perf_counter() - start)

    def deciding(count):
        page = client.get("").text
        subjects = [
            html.unescape(each) for each in re.findall(r'form="many" name="subject" value="(.*?)"', page)
        ]
        form = {"key": re.search(r'name="key" value="(\w+)"', page)[1], "subject": subjects[:count]}
        return timed("POST", "decide", data=form | {"decision": EXPLAINED})

    day, store = (
        pd.Timestamp.fromordinal(book.through - 20 * number - 9),
        book.stores[37 * number % len(book.stores)],
    )
    return {
        "The queue": timed("GET", ""),
        "A search": timed("GET", "", params={"q": f"too low {store[-2:]}", "status": "all"}),
        "A store": timed("GET", "store", params={"name": store}),
        "The payments": timed("GET", "payments"),
        "The decisions": timed("GET", "decisions"),
        "Decide a case, and the next page": deciding(1),
        "Decide 25, and the next page": deciding(25),
        "An earlier day, opened for the first time": timed("GET", "", params={"day": day.date()}),
        "The day before that": timed("GET", "", params={"day": (day - pd.Timedelta(days=1)).date()}),
    }


def compare(year, scratch):
    folders = [shutil.copytree(year, scratch / f"times {times}") for times in (1, TIMES)]
    books, results = [crowd(folders[0], 1), crowd(folders[1], TIMES)], defaultdict(lambda: ([], []))
    with desk(folders[0]) as first, desk(folders[1]) as second:
        for number in range(ROUNDS):
            for side, (client, _) in enumerate((first, second)):
                for task, milliseconds in one_round(client, books[side], number).items():
                    results[task][side].append(milliseconds)
    usual, crowded = (f"{len(book.cases):,} cases, ms" for book in books)
    medians = {task: np.median(times, axis=1) for task, times in results.items()}
    print_table(
        [
            {
                "Task": task,
                usual: f"{few:.0f}, {verdict(few <= INSTANT)}",
                crowded: f"{many:.0f}",
                "Ratio": f"{many / few:.2f}, {verdict(many / few <= MOST_SLOWER)}",
            }
            for task, (few, many) in medians.items()
        ]
    )
    size = (year / "book.sqlite").stat().st_size / 1e6
    print(f"The desks start in {first[1]:.1f} and {second[1]:.1f} s. The year's book has {size:.0f} MB.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", type=int, default=2000)
    with tempfile.TemporaryDirectory() as scratch:
        check_a_year(year := Path(scratch, "year"), parser.parse_args().stores)
        compare(year, Path(scratch))


if __name__ == "__main__":
    main()
