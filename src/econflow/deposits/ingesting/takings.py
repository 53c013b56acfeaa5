"""The tills' figures: each store's declared cash for a day, read like any ledger."""

from dataclasses import replace
from functools import reduce
from pathlib import Path

import pandas as pd

from econflow.deposits.currency import without_unconvertible
from econflow.deposits.panel import Panel
from econflow.deposits.reading.formats import Data, Readable, readables
from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.rules import Rules
from econflow.deposits.reading.sources import Source
from econflow.deposits.settings import ReadSettings
from econflow.errors import InputError

# The options that describe the deposits' own files.
_OF_THE_DEPOSITS = (
    *("store_column", "date_column", "amount_column", "currency_column", "id_column"),
    *("where", "facts", "sheet", "delimiter", "day_ends"),
)


def apart(sources: list[Readable], takings: Data | None) -> tuple[list[Readable], list[Readable]]:
    """The sources of deposits and of takings. Files named like takings are deposits if they are alone."""
    named = [each for each in sources if each.origin.is_takings]
    tills = named * (len(named) < len(sources)) if takings is None else readables(takings)
    paths = {Path(each.name).resolve() for each in tills if isinstance(each, Source)}
    deposits = (
        [each for each in sources if not (isinstance(each, Source) and Path(each.name).resolve() in paths)]
        if tills
        else sources
    )
    if not deposits:
        raise InputError(
            "The takings are the same files as the deposits. Give the tills' own report to --takings."
        )
    return [each for each in deposits if not each.origin.is_takings] or deposits, tills


def with_declaring_stores(listed: pd.DataFrame, ledgers: list[Ledger], tills: list[Ledger]) -> pd.DataFrame:
    """A store that declares takings and has never banked is one all the same."""
    if not (declaring := {name for each in tills for name in each.stores}):
        return listed
    known = {*listed.index, *(name for each in ledgers for name in each.stores)}
    is_long = len({day for each in tills for day in each.rows["day"].unique()}) > 1  # one day may be chance
    if (
        is_long
        and known
        and not declaring & known
        and not any(each.doubts.questions for each in (*ledgers, *tills))
    ):
        raise InputError(
            f"The takings are of stores such as '{min(declaring)}', "
            f"and the deposits of others, such as '{min(known)}'. "
            "Give both the same ids, or pair them under `same_stores` in reading.yaml."
        )
    return listed.reindex(listed.index.union(pd.Index(sorted(declaring - known), dtype=str)))


def rules_for_takings(rules: Rules) -> Rules:
    """A till's report has other columns than a bank's, and is by business day already."""
    defaults = {name: ReadSettings.model_fields[name].default for name in _OF_THE_DEPOSITS}
    general = [
        (folder, rule.without(*_OF_THE_DEPOSITS) if rule.is_general else rule) for folder, rule in rules.rules
    ]
    return replace(rules, options=rules.options.model_copy(update=defaults), rules=general, of_tills=True)


def takings_table(tills: Panel) -> pd.DataFrame:
    """Days by the stores that declare any, in their own currencies. What has no rate is not declared."""
    if len(tills.foreign):
        tills = without_unconvertible(tills, None)[0]
    return pd.DataFrame(tills.amount, tills.days, tills.stores.index).dropna(axis=1, how="all")


def joined_takings(tables: list[pd.DataFrame | None]) -> pd.DataFrame | None:
    """A later table overrides an earlier one."""
    given = [table for table in reversed(tables) if table is not None and len(table.columns)]
    return reduce(pd.DataFrame.combine_first, given) if given else None


def described_takings(takings: pd.DataFrame | None, tills: list[Ledger]) -> str:
    if takings is None:
        return "The files of takings hold no figure." * bool(tills)
    days = takings.dropna(how="all").index
    columns = sorted({each.columns["amount"] for each in tills if "amount" in each.columns})
    return (
        f"Takings of {len(takings.columns):,} stores, {days[0].date()} to {days[-1].date()}"
        + (f", from the column '{columns[0]}' of {tills[0].name}" if columns else "")
        + f" and {len(tills) - 1:,} more" * (len(tills) > 1)
    )
