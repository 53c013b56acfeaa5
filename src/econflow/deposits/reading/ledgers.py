"""Read several exports, which may help each other out with their formats."""

from collections import defaultdict

from econflow.deposits.reading.amounts import AmbiguousFormatError
from econflow.deposits.reading.columns import known_names, split_name
from econflow.deposits.reading.formats import Readable, read_table
from econflow.deposits.reading.ledger import Ledger, read_ledger
from econflow.deposits.reading.table import Table
from econflow.deposits.settings import ReadSettings
from econflow.progress import track


def read_ledgers(sources: list[Readable], settings: ReadSettings) -> list[Ledger]:
    """One day's export may read in two ways. It follows the other files with its header, if those agree."""
    is_known = known_names(
        settings.store_column, settings.date_column, settings.amount_column, *settings.facts
    )
    ledgers: dict[int, Ledger] = {}
    undecided: dict[int, Table] = {}
    settled: dict[tuple[object, ...], set[str]] = defaultdict(set)
    for index, source in enumerate(track(sources, "Reading")):
        table = read_table(source, is_known, settings.sheet)
        try:
            ledgers[index] = read_ledger(table, settings)
        except AmbiguousFormatError:
            undecided[index] = table
            continue
        for option, value in ledgers[index].formats.items():
            settled[option, *map(split_name, table.header)] |= {value} if value else set()

    for index, table in undecided.items():
        borrowed = settings
        while index not in ledgers:
            try:
                ledgers[index] = read_ledger(table, borrowed)
            except AmbiguousFormatError as error:
                values = settled[error.option, *map(split_name, table.header)]
                if len(values) != 1:
                    raise
                borrowed = borrowed.model_copy(update={error.option: next(iter(values))})
    return [ledgers[index] for index in sorted(ledgers)]
