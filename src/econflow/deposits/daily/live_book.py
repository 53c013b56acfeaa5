"""The archive's book.sqlite. The desk adds decisions and batches to it, and each published day the rest."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from econflow.deposits.checking.book import Book
from econflow.deposits.checking.day import day_number
from econflow.deposits.checking.sheets import Sheet
from econflow.deposits.daily.record import Record
from econflow.deposits.reading.names import clean_id
from econflow.deposits.storage.book_additions import batches_after, decisions_after, not_among
from econflow.deposits.storage.book_database import behind_mark, transaction
from econflow.deposits.storage.book_file import save_book
from econflow.deposits.storage.book_sheets import checked_days
from econflow.errors import InputError
from econflow.files import write_text

_TEXTS = ("flag", "reason", "currency", "source", "decision", "note", "customer")


@dataclass(frozen=True)
class LiveBook:
    path: Path

    def add_to(self, book: Book) -> None:
        """What was decided and handed over at the desk since the `book` was backed up."""
        if not self.path.exists():
            return
        with transaction(self.path) as file:
            decisions, batches = decisions_after(file), batches_after(file)
        for at_desk, backed_up in zip(batches, book.journal.batches, strict=False):
            if at_desk.content != backed_up.content:
                raise InputError(
                    f"Batch {at_desk.number} in {self.path} is not the one in the backup, as after a run on "
                    "another machine. See which of them were paid, and then move that file away."
                )
        book.decisions = decisions + not_among(decisions, book.decisions)
        book.journal.batches += batches[len(book.journal.batches) :]

    def fall_behind(self) -> None:
        """Until the next `save`, a published day may have a batch that the file lacks."""
        write_text(behind_mark(self.path), "")

    def save(self, book: Book) -> None:
        save_book(book, self.path)
        behind_mark(self.path).unlink(missing_ok=True)

    @property
    def is_behind(self) -> bool:
        return behind_mark(self.path).exists() or not self.path.exists()

    def days(self) -> set[int]:
        with transaction(self.path) as file:
            return set(checked_days(file))


def published_sheet(record: Record, checks: Path) -> Sheet:
    """From a day's checks.csv, for one that a killed run or an earlier release has published."""
    rows = pd.read_csv(
        checks,
        converters={"store": clean_id},
        dtype=dict.fromkeys(_TEXTS, str),
        keep_default_na=False,
        na_values="",
        parse_dates=["date"],
    )
    rows = rows.assign(customer=rows.get("customer", ""), takings=float("nan")).fillna(
        dict.fromkeys(_TEXTS, "")
    )
    rates = rows.dropna(subset="rate").groupby("currency")["rate"].last().to_dict()
    day, model = day_number(record.day), day_number(record.calibrated_through)
    since = day_number(record.summary.get("watching_since", record.day))
    return Sheet(day, rows, day, False, record.summary["currency"], rates, model, since)
