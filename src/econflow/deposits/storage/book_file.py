"""The book as a SQLite file."""

import datetime
import getpass
import io
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json  # five times as fast as json, on a year of cases

from econflow.deposits.checking.book import Book, Snapshot
from econflow.deposits.checking.cases import Case
from econflow.deposits.checking.journal import Doubt, Journal
from econflow.deposits.model_file import State, read_state, write_state
from econflow.deposits.settings import Limits
from econflow.deposits.storage.book_additions import (
    add_batches,
    add_decisions,
    batches_after,
    decisions_after,
    not_among,
)
from econflow.deposits.storage.book_database import book_lock, transaction
from econflow.deposits.storage.book_sheets import save_sheets


@contextmanager
def opened_book(place: str | Path | Book | None) -> Iterator[Book]:
    """The book at a path is saved if the block ends without an error. A second check of it waits."""
    if place is None or isinstance(place, Book):
        yield place or Book()
        return
    with book_lock(path := Path(place)):
        yield (book := load_book(path))
        save_book(book, path)


def signature() -> tuple[str, str]:
    """Who decides or pays, and when."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # as in a container whose user has no name
        user = "unknown"
    return user, datetime.datetime.now().astimezone().isoformat(timespec="seconds")


def load_book(path: Path) -> Book:
    """A new one if there is no such file."""
    if not path.exists():
        return Book()
    with transaction(path) as file:
        return read_book(file, path)


def read_book(file: sqlite3.Connection, path: Path) -> Book:
    about = {name: from_json(value) for name, value in file.execute("SELECT * FROM about")}
    contents = ",".join(content for (content,) in file.execute("SELECT content FROM cases ORDER BY position"))
    return Book(
        about.get("watching_since"),
        about.get("through"),
        list(map(Case.restored, from_json(f"[{contents}]"))),
        decisions_after(file),
        dict(about.get("digests", ())),
        about.get("stores", []),
        {source: list(map(tuple, rows)) for source, rows in about.get("seen", {}).items()},
        [
            Snapshot(checker, day, cache(partial(_snapshot, path, checker, day)))
            for checker, day in file.execute("SELECT checker, day FROM snapshots")
        ],
        Journal(
            batches_after(file),
            list(map(Doubt.restored, about.get("doubts", ()))),
            dict(about.get("paid_digests", ())),
            about.get("unsent", []),
            about.get("currency", ""),
            about.get("paying_since"),
        ),
        Limits(**about.get("limits", {})),
        about.get("new_numbers", {}),
        list(map(Case.restored, about.get("amended", ()))),
    )


def save_book(book: Book, path: Path) -> None:
    """In one transaction. Decisions that the desk has added in the meantime stay."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with transaction(path, writes=True) as file:
        _describe(
            file,
            edition=uuid.uuid4().hex,  # by which the desk sees that a check has been here
            watching_since=book.watching_since,
            through=book.through,
            digests=sorted(book.digests.items()),
            stores=book.stores,
            seen=book.seen,
            doubts=book.journal.doubts,
            paid_digests=sorted(book.journal.digests.items()),
            unsent=book.journal.unsent,
            currency=book.journal.currency,
            paying_since=book.journal.since,
            limits=book.limits,
            new_numbers=book.new_numbers,
            amended=[case.stored() for case in book.amended],
        )
        file.execute("DELETE FROM cases")
        file.executemany(
            "INSERT INTO cases VALUES (NULL, ?, ?)",
            [(case.store, to_json(case.stored()).decode()) for case in book.cases],
        )
        add_decisions(file, not_among(decisions_after(file), book.decisions))
        add_batches(file, book.journal.batches)
        save_sheets(file, book.sheets, book.series, book.last_shown)
        _save_snapshots(file, book.snapshots)


def mark_sent(path: Path) -> None:
    with transaction(path, writes=True) as file:
        _describe(file, unsent=[])


def described(file: sqlite3.Connection, name: str, default: Any) -> Any:
    found = file.execute("SELECT value FROM about WHERE name = ?", (name,)).fetchone()
    return from_json(found[0]) if found else default


def _describe(file: sqlite3.Connection, **about: Any) -> None:
    file.executemany(
        "REPLACE INTO about VALUES (?, ?)", [(name, to_json(value).decode()) for name, value in about.items()]
    )


def _save_snapshots(file: sqlite3.Connection, snapshots: list[Snapshot]) -> None:
    kept = {(each.checker, each.day) for each in snapshots}
    gone = set(file.execute("SELECT checker, day FROM snapshots")) - kept
    file.executemany("DELETE FROM snapshots WHERE checker = ? AND day = ?", sorted(gone))
    for each in snapshots:
        if each.is_new:
            write_state(each.read(), content := io.BytesIO())
            file.execute(
                "REPLACE INTO snapshots VALUES (?, ?, ?)", (each.checker, each.day, content.getbuffer())
            )


def _snapshot(path: Path, checker: str, day: int) -> State:
    with transaction(path) as file:
        query = "SELECT content FROM snapshots WHERE checker = ? AND day = ?"
        return read_state(io.BytesIO(file.execute(query, (checker, day)).fetchone()[0]))[1]
