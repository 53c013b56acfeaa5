"""From whatever a user has (files, folders, pandas tables or a stored panel) to a panel."""

import datetime
import functools
import inspect
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, TypeVar, Unpack, cast

import pandas as pd

from econflow.deposits.currency import convert
from econflow.deposits.ingesting.exports import Ingested, ingest_exports
from econflow.deposits.ingesting.remedies import naming_settings
from econflow.deposits.panel import Panel
from econflow.deposits.panel_file import load_panel, stored_panel
from econflow.deposits.reading.formats import Data, readables
from econflow.deposits.reading.names import currency_code
from econflow.deposits.reading.rules import Rules
from econflow.deposits.reading.side_tables import joined_rates, read_decisions, read_rates
from econflow.deposits.reading.sources import RULES, side_table
from econflow.deposits.settings import DatasetSettings, ReadSettings
from econflow.errors import InputError, did_you_mean

WATCHED = Path("data/takings")  # by the stage that ingests, beside its dataset's path
Input: TypeAlias = Data | Panel | Ingested
Job = TypeVar("Job", bound=Callable[..., Any])


class Reading(TypedDict, total=False):
    """The options of every job that reads exports: the tables beside them, and the `ReadSettings`."""

    stores: Data | None
    calendar: Data | None
    rates: Data | None
    takings: Data | None
    reading: str | Path | None
    report_in: str | None
    store_column: str | None
    date_column: str | None
    amount_column: str | None
    currency_column: str | None
    id_column: str | None
    store: str | None
    where: Sequence[str]
    facts: Sequence[str]
    sheet: str | None
    date_order: str | None
    decimal: str | None
    delimiter: str | None
    encoding: str | None
    year: int | None
    time_zone: str | None
    overlap: str | None
    day_ends: str | None
    country: str
    currency: str
    complete_through: str | datetime.date | None
    quarantine: bool


def with_reading_options(job: Job) -> Job:
    """Spell out the job's `**reading` in its signature, for `help` and for completion in a notebook."""
    signature, defaults = inspect.signature(job), ReadSettings.model_fields
    options = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=defaults[name].default if name in defaults else None,
            annotation=kind,
        )
        for name, kind in Reading.__annotations__.items()
    ]
    signature = signature.replace(parameters=[*list(signature.parameters.values())[:-1], *options])

    @functools.wraps(job)
    def checked(*arguments: Any, **given: Any) -> Any:
        for name in given.keys() - signature.parameters.keys():
            raise InputError(f"Unknown setting '{name}'. {did_you_mean(name, signature.parameters)}")
        return job(*arguments, **given)

    checked.__signature__ = signature  # type: ignore[attr-defined]
    return cast(Job, checked)


@with_reading_options
def ingest(data: Data, **reading: Unpack[Reading]) -> Ingested:
    """Read ledgers into a panel, with an account of every row."""
    options: dict[str, Any] = dict(reading)
    stores, calendar, rates, report_in = (
        options.get(name) for name in ("stores", "calendar", "rates", "report_in")
    )
    rules = rules_of(data, **reading)
    ingested = ingest_exports(data, rules, stores, calendar, takings=options.get("takings"))
    rates = side_table(data, "rates") if rates is None else rates
    own = joined_rates(ingested.provenance.rates, None if rates is None else read_rates(rates, rules.general))
    provenance = replace(ingested.provenance, rates=own)
    return replace(ingested, panel=converted(ingested.panel, report_in, own), provenance=provenance)


def rules_of(data: Input, **reading: Unpack[Reading]) -> Rules:
    options = {name: value for name, value in reading.items() if name in ReadSettings.model_fields}
    files = [
        each
        for part in (data, reading.get("takings"))
        for each in (part if isinstance(part, list | tuple) else [part])
    ]
    return Rules.of(files, ReadSettings.given(**options), reading.get("reading"))


@naming_settings()
def ingest_dataset(dataset: DatasetSettings) -> Ingested:
    """With each store in its own currency. A stage has no clock to tell that the last day is over."""
    refuse_unseen_rules(dataset.path)
    last_is_open = "complete_through" not in dataset.model_fields_set
    takings = dataset.takings
    if takings and not any(
        takings.resolve().is_relative_to(each.resolve()) for each in (dataset.path, WATCHED)
    ):
        raise InputError(
            f"DVC would not see edits of {takings}. Move it into {WATCHED}, or into the dataset's folder."
        )
    rules = Rules.of([dataset.path, takings], dataset)
    return ingest_exports(dataset.path, rules, last_is_open=last_is_open, takings=takings)


def refuse_unseen_rules(path: Path) -> None:
    if path.is_file() and (path.parent / RULES).exists():
        raise InputError(
            f"{path.parent / RULES} lies beside the dataset's file, where its edits would go unseen. "
            "Put both into a folder of their own, and make that the dataset's path."
        )


@naming_settings()
def convert_dataset(panel: Panel, dataset: DatasetSettings) -> Panel:
    rates, settings = side_table(dataset.path, "rates"), Rules.of(dataset.path, dataset).general
    return converted(panel, dataset.report_in, read_rates(rates, settings) if rates else None)


@naming_settings()
def decisions_beside(dataset: DatasetSettings) -> pd.DataFrame | None:
    return given_decisions(None, dataset.path, Rules.of(dataset.path, dataset))


def given_decisions(given: Data | None, data: Input, rules: Rules) -> pd.DataFrame | None:
    """By default, those that lie beside the exports."""
    given = side_table(data, "decisions") if given is None else given
    return None if given is None else read_decisions(given, rules.general)


def converted(panel: Panel, report_in: str | None, rates: pd.DataFrame | None) -> Panel:
    """The `rates` override the bundled ones."""
    return convert(panel, reporting_currency(report_in), *([] if rates is None else [rates]))


def reporting_currency(name: str | None) -> str:
    if (code := currency_code(name or "")) is None:
        raise InputError(f"'{name}' is no known currency. Give an ISO code to --report-in.")
    return code


def as_panel(data: Input, **reading: Unpack[Reading]) -> Panel:
    options: dict[str, Any] = {name: value for name, value in reading.items() if value is not None}
    if isinstance(data, Panel | Ingested):
        if options:
            raise InputError(f"The data is a panel already. Give {', '.join(options)} to `ingest` instead.")
        return data if isinstance(data, Panel) else data.panel
    if not options and (stored := only_stored_panel(data)):
        return stored
    ingested = ingest(data, **options)
    if remarks := ingested.summary.remarks():
        logging.getLogger(__name__).warning("%s", "\n".join(remarks))
    return ingested.panel


def only_stored_panel(data: Data) -> Panel | None:
    """The stored panel, if the data is just that. It keeps the rates and the plans that it was made with."""
    path = data[0] if isinstance(data, list | tuple) and len(data) == 1 else data
    if isinstance(path, str | Path) and Path(path).is_file() and stored_panel(readables(path)[0]):
        panel = load_panel(Path(path))
        return panel if panel.currency else convert(panel)
    return None
