"""The tables of the book's SQLite file, and how it is opened."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock

from econflow.errors import InputError
from econflow.files import refuse_newer

BOOK = "book.sqlite"
WAIT_SECONDS = 30  # for another writer's transaction, which takes one or two at most


def _only_added(table: str, prefix: str = "") -> list[str]:
    return [
        f"""CREATE TRIGGER {prefix}no_{action.lower()} BEFORE {action} ON {table}
        BEGIN SELECT RAISE(ABORT, '{table.capitalize()} are only ever added'); END"""
        for action in ("UPDATE", "DELETE")
    ]


# What each format version adds to the one before.
_VERSIONS = [
    [
        "CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT)",
        "CREATE TABLE cases (position INTEGER PRIMARY KEY, store TEXT, content TEXT)",
        """CREATE TABLE decisions (position INTEGER PRIMARY KEY, store TEXT, date TEXT, until TEXT,
        decision TEXT, note TEXT, who TEXT, "when" TEXT)""",
        "CREATE TABLE snapshots (checker TEXT, day INTEGER, content BLOB, PRIMARY KEY (checker, day))",
        *_only_added("decisions"),
    ],
    [
        "ALTER TABLE decisions ADD COLUMN source TEXT DEFAULT ''",
        "ALTER TABLE decisions ADD COLUMN side TEXT DEFAULT ''",
        "ALTER TABLE decisions ADD COLUMN spares TEXT DEFAULT ''",
        'CREATE TABLE batches (number INTEGER PRIMARY KEY, who TEXT, "when" TEXT, about TEXT, content BLOB)',
        *_only_added("batches", "batches_"),
        "CREATE TABLE sheets (day INTEGER PRIMARY KEY, about TEXT, content BLOB)",
        "CREATE INDEX checked_days ON sheets (day) WHERE about IS NOT NULL",
    ],
]
VERSION = len(_VERSIONS)


def book_lock(path: Path) -> BaseFileLock:
    """Held by whoever checks or pays, from reading the book until saving it. A decision needs none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f".{path.name}.lock").absolute(), is_singleton=True)


def behind_mark(path: Path) -> Path:
    """While this file exists, the daily flow may have published a batch that the book lacks."""
    return path.with_name(f".{path.name}.behind")


@contextmanager
def transaction(path: Path, writes: bool = False) -> Iterator[sqlite3.Connection]:
    """On the file in the newest format. A stop at any moment leaves it as it was before, or after."""
    try:
        with closing(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None)) as file, file:
            # A snapshot has tens of megabytes. Large pages suit it, and the last one need not be wiped.
            file.executescript("PRAGMA page_size = 65536; PRAGMA secure_delete = OFF")
            file.execute("BEGIN IMMEDIATE" if writes or _version(file, path) < VERSION else "BEGIN")
            for version in range(_version(file, path), VERSION):
                for statement in (*_VERSIONS[version], f"PRAGMA user_version = {version + 1}"):
                    file.execute(statement)
            yield file
    except sqlite3.OperationalError as error:
        raise InputError(f"The book {path} cannot be used: {error}. It is as it was before.") from None
    except sqlite3.DatabaseError:
        raise InputError(
            f"{path} is damaged, or no book. Restore it from a backup: "
            "a new book would not know its decisions and payments."
        ) from None


def _version(file: sqlite3.Connection, path: Path) -> int:
    (version,) = file.execute("PRAGMA user_version").fetchone()
    refuse_newer(path, version, VERSION)
    return version
