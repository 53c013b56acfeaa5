"""One day's export may read in two ways. The other files of its kind often tell which."""

from collections import Counter, defaultdict

from econflow.deposits.reading.ledger import Ledger, read_ledger
from econflow.deposits.reading.meanings import ADD
from econflow.deposits.reading.questions import kind_of
from econflow.deposits.reading.total_labels import PROOFS


class Siblings:
    def __init__(self, ledgers: list[Ledger]) -> None:
        self.formats: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for ledger in ledgers:
            for setting, value in ledger.formats.items():
                self.formats[setting, *kind_of(ledger.doubts.header)] |= {value} if value else set()
        # In how many files a label may be a total's, and in how many it is plainly a store's.
        self.as_total = Counter(setting for ledger in ledgers for setting in ledger.doubts.likely_totals)
        self.as_store = Counter(name for ledger in ledgers if self.as_total for name in ledger.stores)

    def settle(self, ledger: Ledger) -> Ledger:
        if (table := ledger.table) is None:
            return ledger
        asked, kind = (
            {question.setting[0] for question in ledger.doubts.questions},
            kind_of(ledger.doubts.header),
        )
        known = {
            "usual_decimal" if name == "decimal" else name: min(values)
            for name in asked
            if len(values := self.formats[name, *kind]) == 1
        }
        meanings: dict[str, dict] = dict(ledger.settings.meanings)
        for setting in ledger.doubts.likely_totals:
            if self.as_store[label := setting[2]] >= self.as_total[setting]:
                meanings[setting[1]] = meanings.get(setting[1], {}) | {label: ADD}
        if known or meanings != ledger.settings.meanings:
            ledger = read_ledger(table, ledger.settings.model_copy(update=known | {"meanings": meanings}))
        proven = {
            each
            for each in ledger.doubts.likely_totals
            if self.as_total[each] >= PROOFS and not self.as_store[each[2]]
        }
        ledger.doubts.questions[:] = [each for each in ledger.doubts.questions if each.setting not in proven]
        return ledger
