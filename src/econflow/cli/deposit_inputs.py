"""The arguments that every deposits command takes."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from econflow.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from econflow.deposits.ingesting.exports import Ingested
    from econflow.deposits.panel import Panel
    from econflow.deposits.settings import ReadSettings

Folder = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]
Coverage = Annotated[float | None, Option(metavar="SHARE", help="Of the intervals.  [default: 0.95]")]


def _file(help: str) -> Any:
    return Option(metavar="FILE", help=help)


@dataclass(frozen=True)
class Inputs:
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Exports, folders of exports, or a stored panel.")
    ]
    store_column: Annotated[str | None, Option(metavar="NAME", help="The column with the store.")] = None
    date_column: Annotated[
        str | None, Option(metavar="NAME", help="The column with the date or timestamp.")
    ] = None
    amount_column: Annotated[str | None, Option(metavar="NAME", help="The column with the amount.")] = None
    currency_column: Annotated[str | None, Option(metavar="NAME", help="The column with the currency.")] = (
        None
    )
    id_column: Annotated[
        str | None, Option(metavar="NAME", help="The column with the deposit id, or 'none'.")
    ] = None
    store: Annotated[str | None, Option(metavar="NAME", help="The store of files that name none.")] = None
    where: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Read only such rows. Repeatable.")
    ] = None
    facts: Annotated[
        list[str] | None,
        Option("--fact", metavar="NAME", help="A column that is known before the day. Repeatable."),
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="Read only this sheet of a workbook.")] = None
    date_order: Annotated[str | None, Option(metavar="dmy|mdy|ymd", help="How to read 01/02/2024.")] = None
    decimal: Annotated[str | None, Option(metavar=".|,|both", help="The decimal mark.")] = None
    delimiter: Annotated[str | None, Option(metavar="CHAR|tab", help="What separates the cells.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="Such as cp1250.")] = None
    year: Annotated[int | None, Option(metavar="YYYY", help="Of the last day, if the dates have none.")] = (
        None
    )
    time_zone: Annotated[
        str | None, Option(metavar="NAME", help="The stores', for timestamps in UTC or another.")
    ] = None
    overlap: Annotated[
        str | None, Option(metavar="add|replace", help="What a later file's rows do, where that is in doubt.")
    ] = None
    day_ends: Annotated[str | None, Option(metavar="HH:MM", help="When the business day ends.")] = None
    complete_through: Annotated[
        str | None, Option(metavar="DATE", help="The last day with all deposits in.  [default: yesterday]")
    ] = None
    country: Annotated[str | None, Option(metavar="CODE", help="The country of stores that state none.")] = (
        None
    )
    currency: Annotated[
        str | None, Option(metavar="CODE", help="The currency of amounts that state none.")
    ] = None
    report_in: Annotated[
        str | None,
        Option(
            metavar="CODE", help="The reporting currency.  [default: the stores' if all share it, else EUR]"
        ),
    ] = None
    stores: Annotated[
        Path | None, _file("Each store's country, region, currency, opening and closing date.")
    ] = None
    calendar: Annotated[Path | None, _file("Planned closures and promotions, future ones too.")] = None
    rates: Annotated[Path | None, _file("Exchange rates, which override the bundled ones.")] = None
    takings: Annotated[
        Path | None, _file("The cash that each store's tills have declared for a day. A folder serves too.")
    ] = None
    reading: Annotated[
        Path | None, _file("Rules for reading.  [default: reading.yaml beside the exports]")
    ] = None
    quarantine: Annotated[
        Path | None, _file("Write bad rows here and go on, with their store-days unknown.")
    ] = None

    def protect(self, *outputs: Path | None, also: tuple[Path | None, ...] = ()) -> None:
        """Refuse outputs that would replace an input, or be read as one next time."""
        inputs = [
            path.resolve()
            for path in (
                *self.files,
                self.stores,
                self.calendar,
                self.rates,
                self.takings,
                self.reading,
                *also,
            )
            if path
        ]
        for output in filter(None, (*outputs, self.quarantine)):
            for path in inputs:
                if output.resolve().is_relative_to(path):
                    place = "inside the input folder" if path.is_dir() else "over the input"
                    raise InputError(
                        f"This would write {output} {place} {path}. Choose another place for the output."
                    )

    def ingest(self) -> "Ingested":
        from econflow.cli.asking import asking
        from econflow.deposits.ingesting.inputs import ingest
        from econflow.deposits.reports.tables import write_csv
        from econflow.files import atomic

        ingested = asking(lambda: ingest(self.files, **self._options()), self.reading)
        if self.quarantine:
            with atomic(self.quarantine) as partial:
                write_csv(ingested.quarantine, partial)
        return ingested

    def panel(self) -> "Panel":
        from econflow.deposits.ingesting.inputs import only_stored_panel

        if not self._options() and (panel := only_stored_panel(self.files)):
            return panel
        ingested = self.ingest()
        for line in (*ingested.summary.column_choices(), *ingested.summary.remarks()):
            print(line, file=sys.stderr)
        return ingested.panel

    def settings(self) -> "ReadSettings":
        from econflow.deposits.ingesting.inputs import rules_of

        return rules_of(self.files, **self._options()).general

    def decisions(self, given: Path | None) -> "pd.DataFrame | None":
        from econflow.deposits.ingesting.inputs import given_decisions, rules_of

        return given_decisions(given, self.files, rules_of(self.files, **self._options()))

    def _options(self) -> dict[str, Any]:
        given = {name: value for name, value in vars(self).items() if value and name != "files"}
        return given | ({"quarantine": True} if self.quarantine else {})


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Show the fields of `Inputs` as the command's own arguments, and pass them as its first."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        command(Inputs(**{field.name: arguments.pop(field.name) for field in fields(Inputs)}), **arguments)

    own, shared = (
        list(inspect.signature(command).parameters.values())[1:],
        inspect.signature(Inputs).parameters.values(),
    )
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
