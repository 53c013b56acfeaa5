"""Ingest exports: read, merge, assemble and account."""

import datetime
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from econflow.deposits.ingesting.absences import settle_absences
from econflow.deposits.ingesting.accounting import Summary, summarise
from econflow.deposits.ingesting.assembly import NoCurrencyError, assemble
from econflow.deposits.ingesting.merging import Merged, merge
from econflow.deposits.ingesting.plans import with_calendar, without_unplaced
from econflow.deposits.ingesting.spellings import ask_whose, with_one_spelling
from econflow.deposits.ingesting.statements import settle_statements
from econflow.deposits.ingesting.stored import Provenance, as_calendar, as_ledger
from econflow.deposits.ingesting.strays import without_later_strays
from econflow.deposits.ingesting.symbols import with_currencies
from econflow.deposits.ingesting.takings import (
    apart,
    described_takings,
    joined_takings,
    rules_for_takings,
    takings_table,
    with_declaring_stores,
)
from econflow.deposits.panel import Panel
from econflow.deposits.panel_file import load_panel, panel_table, save_panel, stored_panel
from econflow.deposits.reading.formats import Data, Readable, readables
from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.ledgers import read_ledgers
from econflow.deposits.reading.memory import Memory
from econflow.deposits.reading.problems import described
from econflow.deposits.reading.questions import QuestionError
from econflow.deposits.reading.rules import Rules
from econflow.deposits.reading.side_tables import is_export, joined_rates, read_calendar, read_stores
from econflow.deposits.reading.sources import side_table, sources_of
from econflow.deposits.reading.words import plain
from econflow.errors import InputError

MOST_LOST = 0.5  # of the rows or the money; a quarantine of more shows that the files are misread


@dataclass(frozen=True, repr=False)
class Ingested:
    panel: Panel
    summary: Summary
    quarantine: pd.DataFrame
    provenance: Provenance

    def __repr__(self) -> str:
        return str(self.summary)

    @property
    def table(self) -> pd.DataFrame:
        """The panel with one row a store-day, as in a stored panel."""
        table = panel_table(self.panel).to_pandas()
        return table.astype(dict.fromkeys(table.select_dtypes("category"), str))

    def save(self, path: str | Path) -> None:
        """So that later exports can be added to it as to its own."""
        save_panel(self.panel, Path(path), self.provenance.as_metadata())


def ingest_exports(
    data: Data,
    rules: Rules,
    stores: Data | None = None,
    calendar: Data | None = None,
    last_is_open: bool = False,
    memory: Memory | None = None,
    takings: Data | None = None,
) -> Ingested:
    """The panel before currency conversion. A stored panel may stand among the exports.

    If the `last_is_open`, the ledger is complete only through the day before its last.
    """
    settings, (sources, till_sources) = rules.general, apart(readables(data), takings)
    beside = side_table(data, "stores") or []
    misnamed = [file for file in beside if is_export(file, settings)]
    sources += [source for file in misnamed for source in sources_of(file, file.parent)]
    stores = [file for file in beside if file not in misnamed] or None if stores is None else stores
    calendar = side_table(data, "calendar") if calendar is None else calendar
    ledgers, earlier, rates = _read(sources, rules, memory)
    statements = settle_statements(ledgers)
    tills = [
        each
        for of_source in read_ledgers(
            till_sources,
            rules_for_takings(rules),
            len(till_sources) == 1,
            memory and memory.under(rules_for_takings(rules)),
        )
        for each in of_source
    ]
    lists = [panel.stores for panel in earlier] + ([] if stores is None else [read_stores(stores, settings)])
    listed = (
        pd.concat(lists).rename(index=settings.same_stores).groupby(level=0).last()
        if lists
        else pd.DataFrame(index=pd.Index([], dtype=str))
    )

    both = with_one_spelling([*statements.ledgers, *tills], listed.index, settings)
    both = with_currencies(both, listed, settings.currency)
    ledgers, tills = both[: len(ledgers)], both[len(ledgers) :]
    ask_whose(ledgers)
    ask_whose(tills)
    listed = with_declaring_stores(listed, ledgers, tills)
    merged, ledgers, set_aside = _merged(ledgers, listed.index, settings.quarantine, tills)

    complete = settings.complete_through or last_complete_day(datetime.datetime.now(), settings.day_ends)
    complete_through = merged.days[-1] - pd.Timedelta(days=1) if last_is_open else pd.Timestamp(complete)
    names = tuple(ledger.name for ledger in ledgers)
    try:
        panel = assemble(merged, names, listed, settings, complete_through)
    except NoCurrencyError as error:
        if not settings.quarantine:
            raise
        rows = merged.rows.index[
            merged.rows["store"].isin(error.stores) & merged.rows["amount"].notna() & merged.used
        ]
        merged = merged.setting_aside(rows.tolist(), "the store has no currency. Give it with --stores")
        panel = assemble(merged, names, listed, settings, complete_through)
    unplaced: list[str] = []
    for plans in [
        *map(as_calendar, earlier),
        *([] if calendar is None else [read_calendar(calendar, settings)]),
    ]:
        if settings.quarantine:
            plans, problems_of_plans = without_unplaced(plans, panel.stores)
            unplaced += problems_of_plans
        panel = with_calendar(panel, plans)
    _refuse_unknown_facts(settings.facts, panel, ledgers)
    panel = settle_absences(panel)
    summary, counted = summarise(panel, merged, ledgers)
    if max(summary.quarantined_shares) > MOST_LOST:
        remedy = "Most of the rows or of the money would be in quarantine. Correct the files."
        problems = [problem for ledger in ledgers for problem in ledger.problems]
        raise InputError(described(problems, remedy) if problems else remedy)
    # A store whose only rows were replaced was a slip.
    if not (is_real := (panel.source >= 0).any(axis=0) | panel.stores.index.isin(listed.index)).all():
        panel, summary = panel.of_stores(is_real), replace(summary, stores=int(is_real.sum()))
    declared, of_tills = [each.takings for each in earlier], []
    if any(len(each.rows) or each.problems for each in tills):
        days, tills, bad = _merged(tills, panel.stores.index, settings.quarantine, [])
        declared.append(takings_table(assemble(days, (), panel.stores, settings, complete_through)))
        of_tills = [bad, days.in_doubt]
    unassigned = pd.concat([*(each.unassigned for each in earlier), statements.unassigned], ignore_index=True)
    panel = replace(panel, takings=joined_takings(declared), unassigned=unassigned)
    summary = replace(
        summary,
        missing_statements=statements.gaps,
        unassigned=unassigned.assign(date=unassigned["date"].astype(str)).to_dict("records"),
        takings=described_takings(panel.takings, tills),
    )
    return Ingested(
        panel,
        replace(summary, unplaced_plans=unplaced),
        pd.concat([set_aside, merged.in_doubt, *of_tills], ignore_index=True),
        replace(Provenance.of(merged.rows, counted), rates=rates),
    )


def last_complete_day(now: datetime.datetime, day_ends: str | None) -> datetime.date:
    hour, minute = map(int, (day_ends or "0:00").split(":"))
    start_of_day = datetime.timedelta(hours=hour, minutes=minute) * (hour < 12)
    return (now - start_of_day).date() - datetime.timedelta(days=1)


def _read(
    sources: list[Readable], rules: Rules, memory: Memory | None
) -> tuple[list[Ledger], list[Panel], pd.DataFrame | None]:
    """With the stored panels among the sources, and the user's rates that those have kept."""
    paths = list(map(stored_panel, sources))
    exports = [source for source, path in zip(sources, paths, strict=True) if not path]
    read, ledgers, panels, rates = iter(read_ledgers(exports, rules, len(sources) == 1, memory)), [], [], []
    for source, path in zip(sources, paths, strict=True):
        if path:
            panels.append(load_panel(path))
            kept = Provenance.read(path)
            rates.append(kept.rates)
        ledgers += (
            [as_ledger(panels[-1], kept.deposits, source.origin, rules.for_table(source.origin))]
            if path
            else next(read)
        )
    return ledgers, panels, joined_rates(*rates)


def _merged(
    ledgers: list[Ledger], listed: pd.Index, quarantine: bool, others: list[Ledger]
) -> tuple[Merged, list[Ledger], pd.DataFrame]:
    """With the rows that were set aside. It stops once, with all that is in doubt, of `others` too."""
    problems = [problem for ledger in ledgers for problem in ledger.problems]
    remedy = "Correct the files, or give --quarantine FILE to set these rows aside."
    failure = described(problems, remedy) if problems and not quarantine else ""
    try:
        ledgers, strays = without_later_strays(ledgers, quarantine)
        merged = merge(ledgers, listed, quarantine)
    except InputError as error:
        failure = described(problems, str(error)) if problems else str(error)
    # Whether files overlap is known only once it is known whose they are.
    questions = [question for ledger in (*ledgers, *others) for question in ledger.doubts.questions]
    if any(question.setting[0] in ("store", "store_column") for question in questions):
        questions = [question for question in questions if question.setting[0] not in ("overlap", "order")]
    if questions:
        raise QuestionError(questions, failure if problems else "")
    if failure:
        raise InputError(failure)
    return (
        merged,
        ledgers,
        pd.concat([*(problem.listed() for problem in problems), strays], ignore_index=True),
    )


def _refuse_unknown_facts(facts: tuple[str, ...], panel: Panel, ledgers: list[Ledger]) -> None:
    columns = (name for ledger in ledgers for role, name in ledger.columns.items() if role in panel.facts)
    known = {plain(name) for name in (*panel.facts, *columns)}
    for fact in (fact for fact in facts if plain(fact) not in known):
        raise InputError(
            f"No file has the column '{fact}' beside its store, date and amount. "
            "Check the name given to --fact."
        )
