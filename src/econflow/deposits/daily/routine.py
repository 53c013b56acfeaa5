"""Which days are due, and how one is checked, published and rebuilt."""

import bisect
import datetime
import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from econflow.deposits.checking.book import Book
from econflow.deposits.checking.cases import NEVER, SHARED
from econflow.deposits.checking.day import day_number
from econflow.deposits.checking.decisions import EXPLAINED, FILE, Decisions, decisions_in, sifted
from econflow.deposits.checking.result import Check
from econflow.deposits.daily.archive import RECORD, Archive
from econflow.deposits.daily.backup import Backup, file_hash
from econflow.deposits.daily.earlier_flags import published_cases
from econflow.deposits.daily.intake import DOUBTS_LISTED, Intake
from econflow.deposits.daily.live_book import LiveBook, published_sheet
from econflow.deposits.daily.record import VERSION, Inputs, Record, Setup, digest
from econflow.deposits.ingesting.absences import reaching
from econflow.deposits.jobs.check import LONGEST_WAIT, check_with_book, trained, unfitted_model
from econflow.deposits.panel import Panel
from econflow.deposits.reports.check_files import CHECKS, check_summary, write_check
from econflow.deposits.settings import CheckedDays, Limits
from econflow.deposits.storage.book_database import BOOK, book_lock
from econflow.deposits.storage.loading import load_model
from econflow.errors import InputError
from econflow.files import staged, write_text
from econflow.own_code import is_own

FLOW = "the daily flow"
LATE_TAKINGS = 7  # days; older figures count in the next check, and publish no day again
SHORT_EXPORT = 0.5  # of the forecast


@dataclass(frozen=True)
class Routine:
    name: str
    setup: Setup
    archive: Archive
    backup: Backup

    @cached_property
    def records(self) -> list[Record]:
        """Oldest first, and read once a run. On a new machine, only the backup has them."""
        paths = self.backup.record_paths() | self.archive.record_paths()
        return sorted(map(Record.read, paths.values()), key=_order)

    def latest(self) -> dict[datetime.date, Record]:
        return {record.day: record for record in self.records}

    def clear_leftovers(self) -> None:
        """Remove what a killed run left half-written. No other run may be under way."""
        for folder in (self.archive.folder, self.backup.folder):
            for leftover in list(folder.glob("**/.partial-*")):
                shutil.rmtree(leftover, ignore_errors=True)

    def due_days(self, intake: Intake, first_day: datetime.date | None) -> list[datetime.date]:
        """Those not yet published, and those whose deposits have changed since."""
        published, ledger = self.latest(), intake.unconverted.days
        last = min(intake.inputs.complete_through, (ledger[-1] + LONGEST_WAIT).date())
        first = first_day or min(published, default=intake.inputs.complete_through)

        def is_due(day: datetime.date) -> bool:
            if not (record := published.get(day)):
                return True
            has_rates_now = bool(record.without_rates) and {*intake.without_rates(day)} < {
                *record.without_rates
            }
            has_new_takings = (last - day).days < LATE_TAKINGS and intake.takings_hash(day) not in (
                "",
                record.takings_hash,
            )
            # A published day stands if old exports are cleared away.
            return day >= ledger[0].date() and (
                has_rates_now or has_new_takings or record.day_hash != intake.day_hash(day, record.version)
            )

        return list(filter(is_due, pd.date_range(first, last).date))

    def model_for(self, day: datetime.date, intake: Intake, panel: Panel, max_age: int) -> str:
        """The newest kept model that was fitted before the day and is young enough, or else a new one."""
        currencies = _currency_hash(panel)
        usable = [
            record
            for record in self.records
            if record.book
            and (record.setup, record.currency_hash) == (self.setup, currencies)
            and 0 < (day - record.calibrated_through).days <= max_age
        ]
        if usable:
            return max(usable, key=lambda record: record.calibrated_through).model_hash
        before = reaching(panel, pd.Timestamp(day)).between(0, max(0, panel.position(day)))
        book, setup = self._current_book(), self.setup
        _take_in_decisions(book, intake, panel, day)
        model = unfitted_model(setup.check.model, None, setup.model_settings, setup.pooled)
        checker = trained(model, before, book.decisions, setup.check)
        with tempfile.TemporaryDirectory() as scratch:
            checker.save(path := Path(scratch, "model.zip"))
            return self.backup.keep(path.read_bytes())

    @property
    def newest(self) -> Record | None:
        """The last that was published with a book."""
        return max((each for each in self.records if each.book), key=lambda each: each.sequence, default=None)

    @property
    def last_inputs(self) -> Inputs | None:
        return max(self.records, key=lambda each: each.sequence).inputs if self.records else None

    @property
    def live_book(self) -> LiveBook:
        return LiveBook(self.archive.folder / BOOK)

    def back_up(self) -> None:
        self.backup.add_records(self.archive.record_paths())
        if newest := self.newest:
            with book_lock(self.live_book.path):
                self._catch_up(newest)
        self.archive.write_index(self.records)
        self.backup.trim_cache()

    def _catch_up(self, newest: Record) -> None:
        """Give the desk's book what it lacks after a kill, a restore or an upgrade."""
        live = self.live_book
        is_behind, known = live.is_behind, live.days()
        lacking = [
            record
            for day, record in self.latest().items()
            if (day_number(day) not in known or (is_behind and record is newest))
            and self.archive.place(record).exists()
        ]
        if is_behind or lacking:
            book = self._current_book()
            book.sheets = [published_sheet(each, self.archive.place(each) / CHECKS) for each in lacking]
            live.save(book)

    def _current_book(self) -> Book:
        """The last that was published, with what the desk has added since."""
        if newest := self.newest:
            book = self.backup.book(newest.book)
        else:
            files = [self.archive.place(record) / CHECKS for record in self.latest().values()]
            book = Book(cases=published_cases([file for file in files if file.exists()]))
        if self.records and book.journal.since is None:  # published by a release without payments
            book.journal.since = day_number(self.records[-1].day) + 1
        self.live_book.add_to(book)
        return book

    def publish(self, day: datetime.date, intake: Intake, panel: Panel, model: str) -> Record:
        with book_lock(self.live_book.path), self.archive.draft() as draft:
            earlier, newest = self.latest().get(day), self.newest
            book = self.backup.keep_book(self._current_book(), newest.book if newest else None)
            result, problems = self._write(draft, day, intake, panel, model, book, self.setup)
            short = result.flags.query(f"flag == '{SHARED}' and actual < {SHORT_EXPORT} * expected")
            record = Record(
                econflow=version("econflow"),
                day=day,
                revision=earlier.revision + 1 if earlier else 1,
                day_hash=intake.day_hash(day, VERSION),
                takings_hash=intake.takings_hash(day),
                data_hash=digest(intake.inputs.model_dump()),
                model_hash=model,
                settings_hash=digest(self.setup.model_dump()),
                inputs=intake.inputs,
                setup=self.setup,
                calibrated_through=result.checker.calibrated_through.date(),
                summary=check_summary(result),
                short_exports=dict(zip(short["store"], short["reason"], strict=True)),
                sequence=1 + max((each.sequence for each in self.records), default=0),
                book_before=book,
                book=self.backup.keep_book(result.book, book),
                currency_hash=_currency_hash(panel),
                doubts=intake.doubts(day) + problems[:DOUBTS_LISTED],
                without_rates=intake.without_rates(day),
                outputs=_hashes(draft),
            )
            self.live_book.fall_behind()
            self.archive.publish(draft, record)
            bisect.insort(self.records, record, key=_order)
            self.live_book.save(result.book)
        return record

    def refuse_short_exports(self, intake: Intake) -> None:
        """Fail as long as a missing or cut export is neither delivered nor explained."""
        book = self._current_book()
        _take_in_decisions(book, intake, intake.panel(), intake.inputs.complete_through)
        decisions = Decisions(book.decisions)

        def is_settled(group: str, day: int) -> bool:
            decision = decisions.on(group, day)
            cases = [
                case for case in book.cases if case.store == group and case.first_day <= day <= case.last_day
            ]
            is_paid = bool(cases) and all(case.ended != NEVER for case in cases)
            return is_paid or (decision is not None and decision.decision == EXPLAINED)

        problems = [
            f"{day}, {group}: {reason}."
            for day, record in self.latest().items()
            for group, reason in record.short_exports.items()
            if not is_settled(group, day_number(day))
        ]
        last, due = intake.unconverted.days[-1], intake.inputs.complete_through
        if last + LONGEST_WAIT < pd.Timestamp(due):
            problems = [f"The exports end on {last.date()}, and {due} is due."]
        if problems:
            remedy = f"Put the export into {self.setup.dataset.path}, or mark the finding as explained."
            raise InputError("\n".join(["An export is missing or unusually small:", *problems[-10:], remedy]))

    def rebuild(self, name: str, folder: Path) -> Record:
        """Make a published result again from the backup. `name` is a day, perhaps with its revision."""
        matches = [record for record in self.records if name in (record.name, str(record.day))]
        if not matches:
            raise InputError(f"No result '{name}' is on record. Name a published day, as in 2024-03-01-r1.")
        record = matches[-1]
        intake = Intake.read(self.backup, record.inputs, record.setup.dataset, afresh=True)
        with staged(folder) as draft:
            self._write(
                draft, record.day, intake, intake.panel(), record.model_hash, record.book_before, record.setup
            )
            if _hashes(draft) != record.outputs:
                raise InputError(
                    f"{record.name} came out differently. "
                    f"It was made by econflow {record.econflow}: "
                    "use that version with the same libraries, on the same kind of processor."
                )
            write_text(draft / RECORD, record.as_text())
        return record

    def _write(
        self,
        folder: Path,
        day: datetime.date,
        intake: Intake,
        panel: Panel,
        model: str,
        book_before: str | None,
        setup: Setup,
    ) -> tuple[Check, list[str]]:
        """With what is wrong with the decisions that were left out."""
        book = self.backup.book(book_before)
        problems = _take_in_decisions(book, intake, panel, day)
        checker = load_model(
            self.backup.file(model), setup.check.model if is_own(setup.check.model) else None
        )
        book.limits = Limits().updated(setup.check)
        signed = FLOW, f"with the check of {day}"
        result = check_with_book(checker, panel, CheckedDays(day=day), book, setup.check, signed)
        book.journal.unsent.clear()  # the book is kept only if the folder is published
        write_check(result, folder, title=self.name)
        return result, problems


def _take_in_decisions(book: Book, intake: Intake, panel: Panel, day: datetime.date) -> list[str]:
    if intake.decisions is None:
        return []
    valid, problems = sifted(decisions_in(intake.decisions), panel, {*book.stores})
    # With the day and not the clock, so that the same inputs give the same book.
    book.take_in(FILE, valid, who=FILE, when=f"before the check of {day}")
    return problems


def _order(record: Record) -> tuple[datetime.date, int]:
    return record.day, record.revision


def _currency_hash(panel: Panel) -> str:
    return digest(panel.stores["currency"].to_dict())


def _hashes(folder: Path) -> dict[str, str]:
    return {file.name: file_hash(file) for file in sorted(folder.iterdir())}
