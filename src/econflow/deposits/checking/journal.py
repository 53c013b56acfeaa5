"""The journal of payments: every batch that was handed over, and why some money is still held.

A batch has only changes, so the rows of one deposit, over all batches, add up to what the ledger says.
"""

import io
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from econflow.deposits.checking.cases import CaseKey
from econflow.deposits.checking.day import dates_of

MILLS = 1000  # money is counted in whole thousandths, which some currencies have, so that sums are exact
Deposit = tuple[str, int, str]  # a store, a day's number and a currency


class Payment(NamedTuple):
    """What changes for one deposit, in mills. The part of `deposited` that is not `hold` is released."""

    store: str
    day: int
    currency: str
    deposited: int
    hold: int
    still_held: int
    reason: str
    customer: str


_SCHEMA = pa.schema(
    {name: pa.int64() if kind is int else pa.string() for name, kind in Payment.__annotations__.items()}
)


class Doubt(NamedTuple):
    """A reason to hold a part of a deposit until it is decided."""

    store: str
    day: int
    currency: str
    mills: int
    rate: float  # units of the currency for one of the reporting currency
    case: CaseKey | None  # none for a deposit that was not judged
    reason: str
    needs_two: bool  # people, to be released
    decided_before: int = 0  # so many of the book's decisions were made before its money came

    @property
    def deposit(self) -> Deposit:
        return self[:3]

    @classmethod
    def restored(cls, stored: list) -> Self:
        return cls._make(tuple(each) if isinstance(each, list) else each for each in stored)


class Batch(NamedTuple):
    """The rows are packed, and what every check needs of them stands beside."""

    number: int
    who: str
    when: str
    days: list[int]
    holds: list[tuple[str, int, str, int]]
    totals: dict[str, tuple[int, int]]  # released and held, by currency
    content: bytes

    @classmethod
    def of(cls, number: int, who: str, when: str, payments: list[Payment]) -> Self:
        totals: dict[str, tuple[int, int]] = {}
        for each in payments:
            release, hold = totals.get(each.currency, (0, 0))
            totals[each.currency] = release + each.deposited - each.hold, hold + each.hold
        table = pa.table([*map(list, zip(*payments, strict=True))], schema=_SCHEMA)
        pq.write_table(table, content := io.BytesIO(), compression="zstd", write_page_checksum=True)
        days = sorted({each.day for each in payments})
        holds = [(*each[:3], each.hold) for each in payments if each.hold]
        return cls(number, who, when, days, holds, totals, content.getvalue())

    def table(self) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader(self.content), page_checksum_verification=True).read()


@dataclass
class Journal:
    batches: list[Batch] = field(default_factory=list)  # only ever added to
    doubts: list[Doubt] = field(default_factory=list)  # as the last check left them
    digests: dict[int, int] = field(default_factory=dict)  # of each day's deposits, as they were handed over
    unsent: list[int] = field(default_factory=list)  # batches whose check has not yet written its files
    currency: str = ""  # of the amounts that state none
    since: int | None = None  # the deposits before this day were paid in some other way

    def held(self, new_numbers: Mapping[str, str]) -> Counter[Deposit]:
        return +self._sums((each for batch in self.batches for each in batch.holds), new_numbers)

    def deposited(self, days: set[int], new_numbers: Mapping[str, str]) -> Counter[Deposit]:
        tables = [batch.table().to_pydict() for batch in self.batches if days.intersection(batch.days)]
        rows = (
            row
            for table in tables
            for row in zip(table["store"], table["day"], table["currency"], table["deposited"], strict=True)
            if row[1] in days
        )
        return self._sums(rows, new_numbers)

    def add(self, payments: list[Payment], who: str, when: str) -> Batch:
        self.batches.append(Batch.of(len(self.batches) + 1, who, when, payments))
        return self.batches[-1]

    def _sums(
        self, rows: Iterable[tuple[str, int, str, int]], new_numbers: Mapping[str, str]
    ) -> Counter[Deposit]:
        sums: Counter[Deposit] = Counter()
        for store, day, currency, mills in rows:
            sums[new_numbers.get(store, store), day, currency or self.currency] += mills
        return sums


def payment_table(batches: list[Batch]) -> pd.DataFrame:
    """As payments.csv has it. Each row is in its own currency."""
    tables = [batch.table() for batch in batches]
    rows = pa.concat_tables([_SCHEMA.empty_table(), *tables]).to_pandas()
    return pd.DataFrame(
        {
            "store": rows["store"],
            "date": dates_of(rows["day"]),
            "deposited": rows["deposited"] / MILLS,
            "release": (rows["deposited"] - rows["hold"]) / MILLS,
            "hold": rows["hold"] / MILLS,
            "reason": rows["reason"],
            "currency": rows["currency"],
            "customer": rows["customer"],
            "still_held": rows["still_held"] / MILLS,
            "batch": pd.Index([batch.number for batch in batches], dtype=int).repeat([*map(len, tables)]),
        }
    )
