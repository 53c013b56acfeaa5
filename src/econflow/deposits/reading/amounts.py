"""Read a column of amounts, with one decimal mark for the whole column."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from econflow.deposits.panel import Array
from econflow.deposits.reading.names import currency_code
from econflow.deposits.reading.shapes import Shaped, by_shape
from econflow.deposits.reading.table import Table
from econflow.errors import InputError

LARGEST = 1e13
_MINUS = "-\u2212\u2013\u2014"
_PARTS = re.compile(
    r"(?P<before>[^9]*?)(?P<number>(?:(?<![^\W\d_])[.,])?9(?:[9.,'\u2019\u02bc`\u00b4\s]*9)?)(?P<after>[^9]*)"
)
_SCIENTIFIC = re.compile(r"\s*[-+]?9([.,]9+)?[eE][-+]?9+\s*")


class AmbiguousFormatError(InputError):
    """A column reads in two ways. `option` names the setting that would settle it."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option


@dataclass(frozen=True)
class Amounts:
    values: Array  # NaN where blank or unreadable
    blank: Array
    currencies: pd.Categorical | None  # as written beside the numbers; "" where not
    decimal: str | None  # the mark, if the column itself settles it


@dataclass(frozen=True)
class _Form:
    digits: tuple[int, int]
    sign: int
    currency: str
    decimals: dict[str, int]  # the number of decimal places, under each mark with which the shape reads


def read_amounts(table: Table, column: int, decimal: str | None) -> Amounts:
    cells = table.columns[column]
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        # Through text, a float32 of 19.99 stays 19.99.
        exact = (
            cells.cast(pa.string())
            if cells.type == pa.float32() or pa.types.is_decimal(cells.type)
            else cells
        )
        values = exact.cast(pa.float64(), safe=False).to_numpy()
        return Amounts(np.where(np.abs(values) < LARGEST, values, np.nan), np.isnan(values), None, None)
    numbers = table.numbers.get(column)
    groups = list(by_shape(table.text(column)))
    if numbers is not None:  # a workbook's numeric cells have no mark to decide
        groups = [_without(group, ~np.isnan(numbers[group.rows])) for group in groups]
    evident = _evident_mark(groups)
    mark = decimal or evident or _any_mark(table, column, groups)

    values = np.full(len(table), np.nan) if numbers is None else numbers.copy()
    blank = np.zeros(len(table), dtype=bool)
    currencies, codes = [""], np.zeros(len(table), dtype=np.int8)
    for group in groups:
        form = _form(group.shape)
        if form and mark in form.decimals:
            values[group.rows] = group.number(form.digits, dtype=np.float64) / (
                form.sign * 10.0 ** form.decimals[mark]
            )
            if form.currency not in currencies:
                currencies.append(form.currency)
            if form.currency:
                codes[group.rows] = currencies.index(form.currency)
        elif _SCIENTIFIC.fullmatch(group.shape):
            values[group.rows] = [float(text.replace(",", ".")) for text in group.cells.to_pylist()]
        elif not group.shape.strip():
            blank[group.rows] = True
        elif re.fullmatch(rf"\s*[€£$]?\s*[{_MINUS}]\s*[€£$]?\s*", group.shape):  # the accountants' zero
            values[group.rows] = 0
    values[np.abs(values) >= LARGEST] = np.nan
    return Amounts(
        values, blank, pd.Categorical.from_codes(codes, currencies) if len(currencies) > 1 else None, evident
    )


def _without(group: Shaped, dropped: Array) -> Shaped:
    rows = np.arange(group.rows.start, group.rows.stop) if isinstance(group.rows, slice) else group.rows
    return Shaped(group.shape, rows[~dropped], group.cells.filter(~dropped))


def _evident_mark(groups: list[Shaped]) -> str | None:
    """The mark that most cells need. Cells that need the other one will be unreadable."""
    votes = {".": 0, ",": 0}
    for group in groups:
        form = _form(group.shape)
        if form and len(form.decimals) == 1:
            votes[next(iter(form.decimals))] += len(group.cells)
        elif form and len(set(form.decimals.values())) > 1:
            # Nobody groups thousands behind a leading zero, as in 0.125.
            first = group.shape.index("9")
            votes[max(form.decimals, key=form.decimals.__getitem__)] += int(
                (group.number((first, first + 1)) == 0).sum()
            )
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _any_mark(table: Table, column: int, groups: list[Shaped]) -> str:
    for group in groups:
        form = _form(group.shape)
        if form and len(set(form.decimals.values())) > 1 and len(group.cells):
            raise AmbiguousFormatError(
                f"{table.name}: in column '{table.header[column]}', "
                f"'{group.cells[0]}' may have three decimals or a "
                "thousands separator, and no other amount tells which. Give --decimal . or --decimal ,",
                "decimal",
            )
    return "."


@cache
def _form(shape: str) -> _Form | None:
    parts = _PARTS.fullmatch(shape)
    if not parts:
        return None
    number, before = parts["number"], parts["before"]
    after, whole = re.subn(rf"^[.,][{_MINUS}]{{1,2}}", "", parts["after"])  # 12.- is twelve francs exactly
    around = (before + " " + after).strip().strip("\"'")
    bracketed = "(" in before and ")" in after
    minuses = sum(map(around.count, _MINUS)) + bracketed
    currency = currency_code(re.sub(rf"[{_MINUS}+{'()' if bracketed else ''}]", "", around))
    if currency is None or minuses > 1:
        return None
    decimals = {}
    for mark, other in (".,", ",."):
        thousands = rf"9{{1,3}}(?P<by>[{other}'\u2019\u02bc`\u00b4\s])(?:999(?P=by))*999"
        lakhs = rf"9{{1,2}}(?:[{other}]99)+[{other}]999"
        read = re.fullmatch(rf"(?:9*|{thousands}|{lakhs})(?:{re.escape(mark)}(?P<decimals>9+))?", number)
        if read and not (whole and parts["after"][0] != mark):
            decimals[mark] = len(read["decimals"] or "")
    return _Form(parts.span("number"), -1 if minuses else 1, currency, decimals)
