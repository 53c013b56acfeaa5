"""The parts of the book's file that only grow: decisions and batches. The desk adds to them too."""

import datetime
import json
import sqlite3
from collections import Counter

from econflow.deposits.checking.decisions import Decision
from econflow.deposits.checking.journal import Batch


def decisions_after(file: sqlite3.Connection, position: int = 0) -> list[Decision]:
    """A decision's position is its number, from 1."""
    rows = file.execute("SELECT * FROM decisions WHERE position > ? ORDER BY position", (position,))
    return [Decision(store, _number(first), _number(last), *rest) for _, store, first, last, *rest in rows]


def add_decisions(file: sqlite3.Connection, decisions: list[Decision]) -> None:
    file.executemany(
        "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(store, _text(first), _text(last), *rest) for store, first, last, *rest, _ in decisions],
    )


def not_among(stored: list[Decision], decisions: list[Decision]) -> list[Decision]:
    """In their order. One that was made twice counts twice."""
    left, missing = Counter(stored), []
    for each in decisions:
        left[each] -= 1
        missing += [each] * (left[each] < 0)
    return missing


def batches_after(file: sqlite3.Connection, number: int = 0) -> list[Batch]:
    rows = file.execute("SELECT * FROM batches WHERE number > ? ORDER BY number", (number,))
    return [
        Batch(number, who, when, **json.loads(about), content=content)
        for number, who, when, about, content in rows
    ]


def add_batches(file: sqlite3.Connection, batches: list[Batch]) -> None:
    """Those that the file does not have yet."""
    (stored,) = file.execute("SELECT count(*) FROM batches").fetchone()
    for batch in batches[stored:]:
        about = json.dumps({"days": batch.days, "holds": batch.holds, "totals": batch.totals})
        file.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?)", (*batch[:3], about, batch.content))


def _text(day: int) -> str:
    return datetime.date.fromordinal(day).isoformat()


def _number(text: str) -> int:
    return datetime.date.fromisoformat(text).toordinal()
