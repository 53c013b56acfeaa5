"""From a folder of exports to the backup, and from the backup to a panel."""

import datetime
import json
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from econflow.deposits.currency import currencies_in, without_unconvertible
from econflow.deposits.daily.backup import Backup
from econflow.deposits.daily.memory_file import remembering
from econflow.deposits.daily.record import Inputs, digest
from econflow.deposits.ingesting.absences import reaching
from econflow.deposits.ingesting.exports import ingest_exports
from econflow.deposits.ingesting.inputs import given_decisions, refuse_unseen_rules, reporting_currency
from econflow.deposits.ingesting.remedies import as_settings, naming_settings
from econflow.deposits.panel import Panel
from econflow.deposits.reading.names import currency_code
from econflow.deposits.reading.rules import Rules
from econflow.deposits.reading.side_tables import read_rates
from econflow.deposits.reading.sources import TAKINGS, files_in, refuse_large, side_table
from econflow.deposits.reading.statements.ledger import THE_BANKS
from econflow.deposits.settings import DatasetSettings
from econflow.errors import InputError

DOUBTS_LISTED = 3


def take_exports(
    backup: Backup,
    path: Path,
    complete_through: datetime.date,
    last: Inputs | None = None,
    takings: Path | None = None,
) -> Inputs:
    """Keep the files as they are now, as far as they differ from the `last`.

    Later steps read these copies.
    """
    refuse_unseen_rules(path)
    of_tills = _files_at(takings) if takings else {}
    known = {file.resolve() for file in of_tills.values()}
    names = {name: file for name, file in _files_at(path).items() if not known or file.resolve() not in known}
    names |= {f"{TAKINGS}/{name}": file for name, file in of_tills.items()}
    before = _exports(backup, last) if last else {}
    exports = {name: backup.keep(file.read_bytes(), before.get(name)) for name, file in names.items()}
    listing = backup.keep(json.dumps(exports, indent=0).encode(), last.listing if last else None)
    return Inputs(listing=listing, complete_through=complete_through)


def _files_at(path: Path) -> dict[str, Path]:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Correct the dataset's entry in params.yaml.")
    folder, files = (path, files_in(path)) if path.is_dir() else (path.parent, [path])
    for file in files:
        refuse_large(str(file), file.stat().st_size)
    return {file.relative_to(folder).as_posix(): file for file in files}


def _exports(backup: Backup, inputs: Inputs) -> dict[str, str]:
    return json.loads(backup.file(inputs.listing).read_bytes()) if inputs.listing else inputs.exports


@dataclass(frozen=True)
class Intake:
    """Doubt about a store-day makes that one unknown, and does not stop the others."""

    backup: Backup
    inputs: Inputs
    dataset: DatasetSettings
    unconverted: Panel
    own_rates: pd.DataFrame | None
    decisions: pd.DataFrame | None
    remarks: list[str]
    quarantine: pd.DataFrame
    left_out: list[str]  # why plans or decisions were not taken in

    @classmethod
    def read(cls, backup: Backup, inputs: Inputs, dataset: DatasetSettings, afresh: bool = False) -> Self:
        """Unless `afresh`, an export that is as it was in the last run is not parsed again."""
        settings = dataset.model_copy(
            update={"complete_through": inputs.complete_through, "quarantine": True}
        )
        with backup.laid_out(_exports(backup, inputs)) as folder, naming_settings():

            def plain(text: str) -> str:
                return text.replace(str(folder / "_")[:-1], "")

            try:
                rules, rates = Rules.of(folder, settings), side_table(folder, "rates")
                with nullcontext() if afresh else remembering(backup.cache / "ledgers", rules) as memory:
                    ingested = ingest_exports(folder, rules, memory=memory)
                own_rates = read_rates(rates, rules.general) if rates else None
            except InputError as error:
                raise InputError(plain(str(error))) from None
            decided, left_out = None, [*ingested.summary.unplaced_plans]
            try:
                decided = given_decisions(None, folder, rules)
            except InputError as error:  # its cases just stay open
                left_out.append(f"No decision was taken in. {' '.join(str(error).split())}")
        panel = replace(ingested.panel, sources=tuple(map(plain, ingested.panel.sources)))
        remarks, left_out = (
            [as_settings(plain(each)) for each in lines]
            for lines in ((*ingested.summary.column_choices(), *ingested.summary.remarks()), left_out)
        )
        quarantine = ingested.quarantine.assign(file=[*map(plain, ingested.quarantine["file"])])
        panel = replace(panel, unassigned=panel.unassigned.assign(file=panel.unassigned["file"].map(plain)))
        return cls(backup, inputs, dataset, panel, own_rates, decided, remarks, quarantine, left_out)

    @property
    def currencies(self) -> list[str]:
        return currencies_in(self.unconverted, currency_code(self.dataset.report_in or ""))[1]

    def with_rates(self, fetched: pd.DataFrame, last: Inputs | None = None) -> Self:
        """Keep the part of the fetched rates that the ledger needs."""
        rates = fetched.filter(self.currencies)
        if rates.empty:
            return self
        text = rates[self.unconverted.days[0] - pd.Timedelta(days=14) :].to_csv(lineterminator="\n")
        kept = self.backup.keep(text.encode(), last.rates if last else None)
        return replace(self, inputs=self.inputs.model_copy(update={"rates": kept}))

    def panel(self) -> Panel:
        return self._converted[0]

    def without_rates(self, day: datetime.date) -> list[str]:
        """The currencies whose deposits of the day could not be converted."""
        missing = self._converted[1]
        return [name for name in missing if missing[name].get(pd.Timestamp(day), False)]

    def doubts(self, day: datetime.date) -> list[str]:
        """Why some of the day's deposits are not checked, and the remedy."""
        panel = self.unconverted
        files: set[str] = set()
        if 0 <= (row := panel.position(day)) < len(panel.days):
            files = {
                panel.sources[each] for each in panel.source[row][np.isnan(panel.amount[row])] if each >= 0
            }
        loose = np.sum(
            (panel.unassigned["date"] == pd.Timestamp(day))
            & (panel.unassigned["why"] != THE_BANKS)
            & (panel.unassigned["amount"] > 0)
        )
        rows = self.quarantine[self.quarantine["file"].isin(files)].drop_duplicates(["file", "problem"])
        return [
            *(
                as_settings(f"Set aside in {each.file}: {each.row}: {each.problem}.")
                for each in rows[-DOUBTS_LISTED:].itertuples()
            ),
            *(
                f"No rate for {name} is known. Add it to rates.csv beside the exports."
                for name in self.without_rates(day)
            ),
            *self.left_out[:DOUBTS_LISTED],
            *[f"Entries that belong to no store: {loose}. They are in unassigned.csv."] * bool(loose),
        ]

    def day_hash(self, day: datetime.date, version: int) -> str:
        """Of the day's own deposits and closures, as a record of this `version` has it.

        Stores and days that come later do not change it, nor does a store's change of currency.
        """
        panel = reaching(self.unconverted, pd.Timestamp(day))
        if (row := panel.position(day)) < 0:
            return ""
        amount, names = panel.amount[row], panel.stores.index
        paid, foreign = np.flatnonzero(np.nan_to_num(amount)), self._foreign.get(pd.Timestamp(day), [])
        if version == 1:
            cells = (panel.amount, panel.deposits, panel.repeated, panel.closed)
            return digest([names[paid].tolist(), [each[row, paid].tolist() for each in cells], foreign])
        own = zip(names[paid].tolist(), amount[paid].round(2).tolist(), strict=True)
        deposits = sorted([*own, *((store, round(money, 2)) for store, _, _, money in foreign)])
        counted = np.flatnonzero(panel.deposits[row])
        marks = (panel.deposits, panel.closed)
        unknown = names[np.isnan(amount) & (panel.source[row] >= 0)].tolist()
        return digest([deposits, [each[row, counted].tolist() for each in marks], unknown])

    def takings_hash(self, day: datetime.date) -> str:
        takings = self.unconverted.takings
        figures = (
            {}
            if takings is None
            else takings.reindex([pd.Timestamp(day)]).iloc[0].dropna().round(2).to_dict()
        )
        return digest(figures) if figures else ""

    @cached_property
    def _foreign(self) -> dict[pd.Timestamp, list[list]]:
        return {day: rows.to_numpy().tolist() for day, rows in self.unconverted.foreign.groupby("date")}

    @cached_property
    def _converted(self) -> tuple[Panel, pd.DataFrame]:
        # From the kept copy, as a later rebuild reads it.
        fetched = read_rates(self.backup.file(self.inputs.rates)) if self.inputs.rates else None
        rates = [each for each in (fetched, self.own_rates) if each is not None]
        with naming_settings():
            return without_unconvertible(self.unconverted, reporting_currency(self.dataset.report_in), *rates)
