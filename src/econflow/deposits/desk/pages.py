"""What each of the desk's pages shows."""

import bisect
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import numpy as np

from econflow.deposits.checking.cases import NEVER
from econflow.deposits.checking.decisions import OPEN
from econflow.deposits.checking.journal import MILLS
from econflow.deposits.checking.listing import NEW, STILL_OPEN
from econflow.deposits.desk.case_index import KINDS, STATUSES
from econflow.deposits.desk.forms import day_in
from econflow.deposits.desk.open_book import OpenBook
from econflow.deposits.desk.search import AGES, CHOSEN_STATUSES, Search
from econflow.deposits.panel import Array
from econflow.deposits.reports.series import flagged_days
from econflow.errors import InputError

PAGE_SIZE = 25
STORES_FOUND, STORE_PEERS, BATCHES_SHOWN = 40, 6, 10
_OF_A_VISIT = ("done", "seen", "handed")  # parts of an address that the next link does not keep


class Pages:
    """For one request. Each page's method returns the values of its template."""

    def __init__(self, book: OpenBook, query: Mapping[str, str]) -> None:
        self.book, self.query = book, query
        # A day that was not checked shows the last one before it that was.
        self.wanted = day_in(query.get("day"), book.days[-1])
        self.position = max(0, bisect.bisect(book.days, self.wanted) - 1)
        self.view = book.view(book.days[self.position])
        self.moment = self.view.sheet.day, self.view.sheet.new_since

    def common(self) -> dict[str, Any]:
        days, position, day = self.book.days, self.position, self.query.get("day")
        return {
            **self.view.totals,
            **self.book.holds.totals(),
            "query": self.query,
            "address": self.address,
            "store_address": f"store?{urlencode({'day': day}) + '&' if day else ''}name=",
            "seen": len(self.book.log),
            "done": self._done(),
            "wanted": self.wanted,
            "earlier": days[position - 1] if position else None,
            "later": days[position + 1] if position + 1 < len(days) else None,
            "checked": (days[0], days[-1]),
        }

    def address(self, **changed: Any) -> str:
        """This page's query, with some parts changed."""
        kept = {name: value for name, value in self.query.items() if name not in _OF_A_VISIT}
        return "?" + urlencode({name: value for name, value in (kept | changed).items() if value})

    def queue(self) -> dict[str, Any]:
        index, view = self.book.cases, self.view
        table, search = index.on(*self.moment), Search.of(self.query, index, view)
        passing, stores = search.cases(index, table, view), search.stores(view)
        page, paging = self._page(passing, table["status"][passing], np.abs(table["money"][passing]))
        cases = [view.with_evidence(self._case(position)) for position in page]

        def totals(status: str) -> dict[str, Any]:
            money = table["money"][table["status"] == STATUSES.index(status)]
            return {"count": len(money), "money": np.abs(money).sum()}

        return {
            "title": "",
            "findings": view.findings,
            "new": totals(NEW),
            "older": totals(STILL_OPEN),
            "cases": cases,
            "paging": paging,
            "stores": [(name, view.in_words(name)) for name in stores[:STORES_FOUND]],
            "stores_found": len(stores),
            "choices": {
                "customer": [*filter(None, index.customers)],
                "kind": KINDS,
                "status": [each for each in CHOSEN_STATUSES if each != OPEN],
                "age": [*AGES],
            },
            "charts": self._charts([case["store"] for case in cases]),
        }

    def store(self) -> dict[str, Any]:
        book, view, name = self.book, self.view, self.query.get("name", "")
        if (name := book.new_numbers.get(name, name)) not in view.stores:
            raise InputError(f"There is no store '{name}' on {view.days[-1].date()}.")
        table, own = book.cases.on(*self.moment), np.array(book.cases.of_name.get(name, []), dtype=int)
        own = own[table["status"][own] >= 0]
        page, paging = self._page(
            own, table["status"][own] > STATUSES.index(STILL_OPEN), table["first_day"][own]
        )
        holds = [each for each in book.holds.of_name.get(name, ()) if book.holds.held[each]]
        return {
            "name": name,
            "row": view.stores[name],
            "in_words": view.in_words(name),
            "cases": [*map(self._case, page)],
            "paging": paging,
            "log": self._logged(book.positions_of.get(name, [])[::-1][:PAGE_SIZE]),
            "holds": [book.holds.shown(each, book.cases) for each in holds[::-1][:PAGE_SIZE]],
            "peers": view.peers(name, STORE_PEERS),
            "charts": self._charts([name]),
            "balance": view.balance(name),
            "matching": book.matching(name, view.sheet.day) if view.stores[name]["in_transit"] >= 0 else [],
        }

    def tills(self) -> dict[str, Any]:
        rows = [row | {"store": name} for name, row in self.view.stores.items() if row["in_transit"] >= 0]
        ages, money = (
            np.nan_to_num(np.array([row[name] for row in rows])) for name in ("transit_age", "in_transit")
        )
        page, paging = self._page(np.arange(len(rows)), -ages, money)
        return {"matching": [rows[each] for each in page], "paging": paging}

    def payments(self) -> dict[str, Any]:
        book = self.book
        page, paging = self._page(*book.holds.ranks())
        last = min(self._number("batches", len(book.batches)), len(book.batches))
        return {
            "holds": [book.holds.shown(each, book.cases) for each in page],
            "paging": paging,
            "batches": book.batches[max(0, last - BATCHES_SHOWN) : last][::-1],
            "handed": self._number("handed", 0),
            "unsent": book.unsent,
            "limits": book.limits,
            "mills": MILLS,
        }

    def decisions(self) -> dict[str, Any]:
        name = self.query.get("name")
        positions = np.array(self.book.positions_of.get(name, [])) if name else np.arange(len(self.book.log))
        page, paging = self._page(positions, np.zeros(len(positions)), positions)
        return {"log": self._logged(page), "paging": paging}

    def _case(self, position: int) -> dict[str, Any]:
        index = self.book.cases
        return index.shown(position, *self.moment) | {"held": self.book.holds.held_for(index.cases[position])}

    def _page(self, positions: Array, group: Array, size: Array) -> tuple[list[int], dict[str, int]]:
        """By group, and within one from the largest. Only as many are sorted as the page needs."""
        pages = max(1, -(-len(positions) // PAGE_SIZE))
        page = min(max(1, self._number("page", 1)), pages)
        rank, stop = group - size / (size.max(initial=0) + 1), min(page * PAGE_SIZE, len(positions))
        first = (
            np.flatnonzero(rank <= np.partition(rank, stop - 1)[stop - 1])
            if stop
            else positions[:0].astype(int)
        )
        order = first[np.argsort(rank[first], kind="stable")][(page - 1) * PAGE_SIZE : stop]
        return positions[order].tolist(), {"page": page, "pages": pages, "count": len(positions)}

    def _charts(self, names: list[str]) -> dict[str, Any]:
        index, view = self.book.cases, self.view
        names = [name for name in dict.fromkeys(names) if name in view.stores]
        table, (day, _), since = index.on(*self.moment), self.moment, view.days[0]
        own = np.array([each for name in names for each in index.of_name.get(name, ())], dtype=int)
        lately = own[(table["status"][own] >= 0) & (index.last_event[own] >= since.toordinal())]
        cases = [case for each in lately if (case := index.cases[each]).ended > day]
        return {
            "series": view.series(names),
            "flagged": flagged_days(cases, since),
            "unit": view.totals["unit"],
        }

    def _logged(self, positions: list[int]) -> list[dict[str, Any]]:
        return [*map(self._entry, positions)]

    def _entry(self, position: int) -> dict[str, Any]:
        name = self.book.named_now(decision := self.book.log[position])
        return decision._asdict() | {
            "store": name,
            "is_store": name in self.view.stores,
            "subject": [name, decision.first, decision.last, decision.side, decision.spares],
            "stands": self.book.decisions.stands(decision._replace(store=name), position),
        }

    def _done(self) -> dict[str, Any] | None:
        """The decisions just made, and those of others that came in while their page was open."""
        first, _, stop = self.query.get("done", "").partition("-")
        log = self.book.log
        if not (first.isdecimal() and stop.isdecimal() and (made := log[int(first[:9]) : int(stop[:9])])):
            return None
        between = log[self._number("seen", NEVER) : int(first[:9])]
        return {
            "made": self._logged([*range(int(first[:9]), int(first[:9]) + len(made))]),
            "crossed": [
                other for other in between if other.who != made[0].who and any(map(other.meets, made))
            ],
        }

    def _number(self, name: str, default: int) -> int:
        text = self.query.get(name, "")
        return int(text[:9]) if text.isdecimal() else default
