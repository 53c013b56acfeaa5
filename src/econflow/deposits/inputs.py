"""From whatever a user has (files, folders, pandas tables or a stored panel) to a panel."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from econflow.deposits.currency import convert
from econflow.deposits.ingesting.exports import Ingested, ingest_exports
from econflow.deposits.panel import Panel
from econflow.deposits.panel_file import load_panel, stored_panel
from econflow.deposits.reading.formats import Data, readables
from econflow.deposits.reading.names import currency_code
from econflow.deposits.reading.side_tables import read_rates
from econflow.deposits.reading.sources import side_table
from econflow.deposits.settings import ReadSettings
from econflow.errors import InputError


def ingest(
    data: Data,
    *,
    stores: Data | None = None,
    calendar: Data | None = None,
    rates: Data | None = None,
    report_in: str | None = None,
    **options: Any,
) -> Ingested:
    """Read ledgers into a panel, with an account of every row. `options` are those of `ReadSettings`."""
    settings = ReadSettings(**options)
    ingested = ingest_exports(data, settings, stores, calendar)
    rates = side_table(data, "rates") if rates is None else rates
    return replace(ingested, panel=converted(ingested.panel, report_in, settings, rates))


def converted(panel: Panel, report_in: str | None, settings: ReadSettings, *rates: Data | None) -> Panel:
    if report_in and not currency_code(report_in):
        raise InputError(f"'{report_in}' is no known currency. Give an ISO code to --report-in.")
    tables = [read_rates(each, settings) for each in rates if each is not None]
    return convert(panel, currency_code(report_in or ""), *tables)


def as_panel(data: Data | Panel | Ingested, **options: Any) -> Panel:
    if isinstance(data, Panel | Ingested):
        if options:
            raise InputError(f"The data is a panel already. Give {', '.join(options)} to `ingest` instead.")
        return data if isinstance(data, Panel) else data.panel
    return (not options and only_stored_panel(data)) or ingest(data, **options).panel


def only_stored_panel(data: Data) -> Panel | None:
    """The stored panel, if the data is just that. It keeps the rates and the plans that it was made with."""
    path = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    if isinstance(path, str | Path) and Path(path).is_file() and stored_panel(readables(path)[0]):
        panel = load_panel(Path(path))
        return panel if panel.currency else convert(panel)
    return None
