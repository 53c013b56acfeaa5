"""Read every file and sheet, or say why not."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from econflow.deposits.reading.amounts import loose_amounts
from econflow.deposits.reading.columns import known_names, role_of
from econflow.deposits.reading.dates import holds_dates, is_date
from econflow.deposits.reading.filler import DATE
from econflow.deposits.reading.formats import Readable, read_tables
from econflow.deposits.reading.ledger import Ledger, read_ledger
from econflow.deposits.reading.memory import Memory
from econflow.deposits.reading.questions import AmbiguousFormatError
from econflow.deposits.reading.rules import FileSettings, Rules
from econflow.deposits.reading.siblings import Siblings
from econflow.deposits.reading.sources import TABLE_ENDINGS, Origin, Source
from econflow.deposits.reading.statements.ledger import read_statements, statement_format
from econflow.deposits.reading.table import SAMPLE_ROWS, Table
from econflow.errors import InputError
from econflow.progress import track

SKIPPED = "is skipped by a rule"
_UNFINISHED = re.compile(r"(\.(bak|old|orig|tmp|temp|part|partial|crdownload|filepart)|~)$", re.IGNORECASE)


def read_ledgers(
    sources: list[Readable], rules: Rules, is_alone: bool, memory: Memory | None = None
) -> list[list[Ledger]]:
    """For each source, one a table. A source that `is_alone` must be an export."""
    ledgers = [
        memory.ledgers_of(source, partial(_read, source, rules, is_alone))
        if memory and isinstance(source, Source) and not is_alone
        else list(_read(source, rules, is_alone))
        for source in track(sources, "Reading")
    ]
    siblings = Siblings([each for of_source in ledgers for each in of_source])
    return [list(map(siblings.settle, of_source)) for of_source in ledgers]


def _read(source: Readable, rules: Rules, is_alone: bool) -> Iterator[Ledger]:
    origin = source.origin
    settings = rules.for_table(origin)
    if settings.skip:
        yield Ledger.empty(origin, settings, SKIPPED)
        return
    if not is_alone and settings.skip is None and _UNFINISHED.search(origin.name):
        yield _ask_to_skip(
            origin, settings, "its name is that of a backup, or of an unfinished download.", "false"
        )
        return
    try:
        if isinstance(source, Source):
            source = replace(source, read=cache(source.read))
            if statement_format(source.read()):
                yield read_statements(origin, source.read(), settings)
                return
        tables = read_tables(source, known_names(*rules.column_names), settings)
    except AmbiguousFormatError as error:
        yield (ledger := Ledger.empty(origin, settings))
        ledger.doubts.of_file(error.cause, error.setting, error.choices)
        return
    except InputError as error:
        if is_alone:
            raise
        yield _ask_to_skip(origin, settings, f"it is not read. {error}")
        return
    if not tables:
        yield Ledger.empty(origin, settings, "is empty")
    is_odd = getattr(source, "ending", ".csv") not in {*TABLE_ENDINGS} - {".txt"}  # which may be a note
    for table in tables:
        own = rules.for_table(table.origin, table.header)
        may_be_other = (bool(table.origin.sheet) or (is_odd and not is_alone)) and own.skip is None
        if own.skip:
            yield Ledger.empty(table.origin, own, SKIPPED)
        elif may_be_other and not _is_export(table, rules) and not _holds_money(table):
            yield Ledger.empty(table.origin, own, "holds no amounts")
        elif may_be_other and not _is_export(table, rules):
            yield _ask_to_skip(
                table.origin, own, "it holds numbers, and does not look like an export.", "false"
            )
        elif table.is_hidden and own.skip is None:
            yield _ask_to_skip(table.origin, own, "the sheet is hidden.", "false")
        else:
            ledger = read_ledger(table, own)
            yield replace(ledger, table=table) if ledger.doubts.questions else ledger


def _ask_to_skip(origin: Origin, settings: FileSettings, cause: str, *other: str) -> Ledger:
    ledger = Ledger.empty(origin, settings)
    ledger.doubts.of_file(f"{cause} Is it to be left out?", "skip", ["true", *other])
    return ledger


def _is_export(table: Table, rules: Rules) -> bool:
    """Whether it has dates, under such a name or as its columns, and more."""
    is_known = known_names(*rules.column_names)
    dated = (
        is_date(name)
        or (
            is_known(name)
            and (holds_dates(table, index) or (role_of(name)[0] == "date" and _has_digits(table, index)))
        )
        for index, name in enumerate(table.header)
    )
    return len(table.header) > 1 and any(dated)


def _has_digits(table: Table, column: int) -> bool:
    return any(map(str.isdigit, "".join(table.sample(column))))


def _holds_money(table: Table) -> bool:
    rows = [table.header, *table.titles]
    rows += [
        [table.cell(row, column) for column in range(len(table.header))]
        for row in range(len(table))[:SAMPLE_ROWS]
    ]
    numbers = np.isfinite(loose_amounts([cell for row in rows for cell in row])).sum()
    return (
        numbers > 1
        or any(DATE.search(cell) for row in rows for cell in row if not table.origin.sheet)
        or len(table) > 5 * SAMPLE_ROWS
    )
