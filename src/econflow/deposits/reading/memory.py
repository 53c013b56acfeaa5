"""What an earlier run made of each export, so that a year of them is not parsed again every morning."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.questions import Doubts
from econflow.deposits.reading.rules import Rules
from econflow.deposits.reading.sources import Origin, Source

Packed = tuple[str, bytes]  # a ledger's description as JSON, and its rows as one array of records
_PLAIN = ("columns", "skipped", "formats", "remark")


@dataclass(frozen=True)
class Memory:
    """Of the exports that left no doubt under these `rules`, by a hash of their name and content."""

    rules: Rules
    earlier: dict[str, list[Packed]]
    used: dict[str, list[Packed]] = field(default_factory=dict)

    def under(self, rules: Rules) -> "Memory":
        """For other files, whose rules follow from these."""
        return replace(self, rules=rules)

    def ledgers_of(self, source: Source, read: Callable[[], Iterable[Ledger]]) -> list[Ledger]:
        key = f"{hashlib.sha256(source.read()).hexdigest()} {source.origin.within}"
        if key in self.earlier:
            self.used[key] = self.earlier[key]
            return [self._unpacked(each, source.origin) for each in self.used[key]]
        ledgers = list(read())
        if not any(ledger.problems or ledger.doubts.questions for ledger in ledgers):
            self.used[key] = list(map(_packed, ledgers))
        return ledgers

    def _unpacked(self, packed: Packed, origin: Origin) -> Ledger:
        about = json.loads(packed[0])
        origin, header = origin.of_sheet(about["sheet"]) if about["sheet"] else origin, about["header"]
        records = np.frombuffer(packed[1], np.dtype([*map(tuple, about["types"])]))
        columns: dict[str, Any] = {name: records[name].copy() for name, _ in about["types"]}
        for name, labels in about["labels"].items():
            columns[name] = pd.Categorical.from_codes(columns[name], dtype=_categories(tuple(labels)))
        return Ledger(
            Doubts(origin, header),
            self.rules.for_table(origin, header),
            pd.DataFrame(columns, copy=False),
            unused_columns=tuple(about["unused_columns"]),
            constants=frozenset(map(tuple, about["constants"])),
            **{name: about[name] for name in _PLAIN},
        )


@lru_cache(64)
def _categories(labels: tuple[str, ...]) -> pd.CategoricalDtype:
    """Most days have the same stores, and columns of one type are quick to join."""
    return pd.CategoricalDtype(pd.Index(labels, dtype=str))


def _packed(ledger: Ledger) -> Packed:
    coded = {name: column.array for name, column in ledger.rows.select_dtypes("category").items()}
    records = ledger.rows.assign(**{name: each.codes for name, each in coded.items()}).to_records(index=False)
    about = {name: getattr(ledger, name) for name in (*_PLAIN, "unused_columns")} | {
        "sheet": ledger.origin.sheet,
        "header": ledger.doubts.header,
        "constants": sorted(ledger.constants),
        "types": records.dtype.descr,
        "labels": {name: each.categories.tolist() for name, each in coded.items()},
    }
    return json.dumps(about), records.tobytes()
