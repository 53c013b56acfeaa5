"""What a clerk asks for: the filters, and the words typed into the search."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from econflow.deposits.checking.decisions import OPEN, OVER, SHORT
from econflow.deposits.checking.statuses import STATUSES as STORE_STATUSES
from econflow.deposits.desk.case_index import KINDS, STATUSES, TO_DECIDE, CaseIndex
from econflow.deposits.panel import Array
from econflow.deposits.reports.day_view import DayView
from econflow.errors import InputError, did_you_mean

ALL = "all"
CHOSEN_STATUSES = {OPEN: TO_DECIDE, **{status: (status,) for status in STATUSES}, ALL: STATUSES}
AGES = {  # the least and the most days
    "today": (0, 0),
    "up to a week": (0, 7),
    "older than a week": (8, np.inf),
    "older than a month": (31, np.inf),
}


@dataclass(frozen=True)
class Search:
    """A blank field lets all pass."""

    customer: str = ""
    kind: str = ""
    status: str = ""
    age: str = ""
    side: str = ""
    store_status: str = ""
    store: str = ""  # a part of its name

    @classmethod
    def of(cls, query: Mapping[str, str], index: CaseIndex, view: DayView) -> Self:
        """The text `q` may hold the words of any filter. The rest is looked for in the stores' names."""
        words = {
            "customer": [*filter(None, index.customers)],
            "kind": [*KINDS],
            "status": [*CHOSEN_STATUSES],
            "age": [*AGES],
            "side": [SHORT, OVER],
            "store_status": [*STORE_STATUSES],
        }
        search = cls(**{each.name: query.get(each.name, "") for each in fields(cls)})
        for name, known in words.items():
            if (value := getattr(search, name)) and value not in known:
                raise InputError(f"There is no {name} '{value}'. {did_you_mean(value, known)}")
        text = " ".join(query.get("q", "").casefold().split())
        if text and not any(text == name.casefold() for name in view.stores):
            phrases = [(word, name) for name, known in words.items() for word in known]
            for word, name in sorted(phrases, key=lambda each: -len(each[0])):
                if word.casefold() in text:
                    text, count = re.subn(rf"(?<!\S){re.escape(word.casefold())}(?!\S)", "", text, count=1)
                    search = replace(search, **{name: word}) if count else search
        return replace(search, store=" ".join(text.split()))

    def cases(self, index: CaseIndex, table: Array, view: DayView) -> Array:
        """The positions of those that pass."""
        wanted = np.array([*(each in CHOSEN_STATUSES[self.status or OPEN] for each in STATUSES), False])
        passes = wanted[table["status"]]
        if self.customer:
            passes &= index.customer == index.customers.index(self.customer)
        if self.kind:
            passes &= index.kind == KINDS.index(self.kind)
        if self.side:
            passes &= (table["money"] > 0) == (self.side == SHORT)
        if self.age:
            age, (least, most) = view.sheet.day - table["first_day"], AGES[self.age]
            passes &= (least <= age) & (age <= most)
        if self.store or self.store_status:
            passes &= np.array([self._fits(name, view) for name in index.stores], dtype=bool)[index.store]
        return np.flatnonzero(passes)

    def stores(self, view: DayView) -> list[str]:
        """Those that were asked for by name or status, with a case or without. An exact name comes first."""
        found = [
            name
            for name, row in (view.stores.items() if self.store or self.store_status else ())
            if self._fits(name, view) and self.customer in ("", row["customer"])
        ]
        return sorted(found, key=lambda name: name.casefold() != self.store)

    def _fits(self, name: str, view: DayView) -> bool:
        return self.store in name.casefold() and (
            not self.store_status or view.stores.get(name, {}).get("status") == self.store_status
        )
