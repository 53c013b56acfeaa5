"""The cases.csv of a check's folder, in which a clerk may write decisions."""

from pathlib import Path

import pandas as pd

from econflow.deposits.checking.book import Book
from econflow.deposits.checking.decisions import LIST, OPEN, checked, decisions_in
from econflow.deposits.panel import Panel
from econflow.deposits.reading.side_tables import read_decisions
from econflow.deposits.settings import ReadSettings
from econflow.deposits.storage.book_file import signature


def take_in_edits(book: Book, path: Path, panel: Panel, settings: ReadSettings) -> None:
    if path.exists():
        edits = book.edits(LIST, decisions_in(read_decisions(path, settings)))
        book.take_in(LIST, checked(edits, panel, {*book.stores}), *signature())


def note_as_written(book: Book, cases: pd.DataFrame) -> None:
    """So that a confirmed case, listed with its later days, is not taken for a decision on those."""
    book.seen[LIST] = [
        each.content for each in decisions_in(cases[(cases["decision"] != OPEN) | (cases["note"] != "")])
    ]
