"""How the ledger differs from what the journal has handed over."""

from collections import Counter
from dataclasses import replace

import numpy as np

from econflow.deposits.checking.day import day_number, day_numbers, digests_of
from econflow.deposits.checking.journal import MILLS, Deposit, Journal
from econflow.deposits.panel import Panel

# So many stores' rows of one day vanish only with an export, and by no correction of single deposits.
WHOLESALE = 3
MOVED_DAYS = 31  # the same amount so near is the same deposit, under its right date
_UNREADABLE = -1e9  # stands for such a cell in a digest, so that the day is looked at again once it is read


class Unpaid:
    """For the days from `first` on that have changed, and all from `checked` on. Money is in mills."""

    def __init__(
        self, panel: Panel, journal: Journal, numbers: dict[str, str], first: int, checked: int
    ) -> None:
        self.panel, self.numbers, self.offset = panel, numbers, day_number(panel.days[0])
        self.names = [numbers.get(name, name) for name in panel.stores.index]
        self.currencies = panel.stores["currency"].replace("", journal.currency).tolist()
        digests = self._digests()
        changed = {day for day, digest in digests.items() if journal.digests.get(day) != digest}
        days = {day for day in (*changed, *range(checked, self.offset + len(panel.days))) if day >= first}
        self.digests = {day: digests[day] for day in days & digests.keys()}
        self.before, self.now = journal.deposited(days, numbers), self._deposits_on(days)
        # These stay as they were paid. The journal is told once of those that the ledger has lost.
        unreadable, vanished = self._without_figure()
        lost = self._lost(vanished)
        self.lost = sorted(each for each in lost if each[1] in changed)
        for deposit in (*unreadable, *lost):
            self.now[deposit] = self.before[deposit]

    def keep_earlier_part(self, day: int) -> None:
        """A window of exports may start in the middle of a day that was whole before."""
        self.lost = [each for each in self.lost if each[1] != day]
        for deposit, mills in self.before.items():
            if deposit[1] == day:
                self.now[deposit] = max(self.now[deposit], mills)

    def changes(self) -> dict[Deposit, int]:
        deposits = self.now.keys() | self.before.keys()
        return {each: change for each in deposits if (change := self.now[each] - self.before[each])}

    def _digests(self) -> dict[int, int]:
        panel = self.panel
        labels = [f"{name} {currency}" for name, currency in zip(self.names, self.currencies, strict=True)]
        amount = np.where(np.isnan(panel.amount) & (panel.source >= 0), _UNREADABLE, panel.amount)
        return digests_of(replace(panel, amount=amount, takings=None, stores=panel.stores.set_axis(labels)))

    def _deposits_on(self, days: set[int]) -> Counter[Deposit]:
        """In the currencies in which they were made."""
        panel = self.panel
        exchanged = panel.exchanged[
            panel.exchanged["date"].isin(panel.days[[day - self.offset for day in days]])
        ]
        of_day = dict(list(exchanged.groupby(np.array(day_numbers(exchanged["date"])))))
        deposits: Counter[Deposit] = Counter()
        for day in days:
            amount = panel.amount[day - self.offset].copy()
            for each in of_day[day].itertuples() if day in of_day else ():
                if not np.isnan(amount[store := panel.stores.index.get_loc(each.store)]):
                    amount[store] -= each.worth
                    deposits[self.names[store], day, each.currency] += round(each.amount * MILLS)
            mills = np.round(np.nan_to_num(amount) * MILLS).astype(np.int64)
            for store, money in zip(np.flatnonzero(mills).tolist(), mills[mills != 0].tolist(), strict=True):
                deposits[self.names[store], day, self.currencies[store]] += money
        return deposits

    def _without_figure(self) -> tuple[list[Deposit], list[Deposit]]:
        """Of the deposits that were paid: those whose row cannot be read, and those that have none."""
        gone = [each for each, mills in self.before.items() if mills and not self.now[each]]
        is_read = {
            (self.names[store], day): not np.isnan(self.panel.amount[day - self.offset, store])
            for day in {each[1] for each in gone}
            for store in np.flatnonzero(self.panel.source[day - self.offset] >= 0).tolist()
        }
        unreadable = [each for each in gone if is_read.get(each[:2]) is False]
        return unreadable, [each for each in gone if each[:2] not in is_read]

    def _lost(self, vanished: list[Deposit]) -> list[Deposit]:
        """Those that went with a whole export or a whole store, and have not turned up elsewhere."""
        if not vanished:
            return []
        panel, of_day = self.panel, Counter(each[1] for each in vanished)
        of_store = Counter(each[0] for each in vanished)
        columns = {
            self.names[store]: store for store in np.flatnonzero((panel.source >= 0).any(axis=0)).tolist()
        }
        arrived = {(*each[1:], mills) for each, mills in self.now.items() if not self.before[each]}

        def has_moved(deposit: Deposit) -> bool:
            store, day, mills = columns.get(deposit[0]), deposit[1] - self.offset, self.before[deposit]
            near = panel.amount[
                max(0, day - MOVED_DAYS) : day + MOVED_DAYS + 1, [] if store is None else [store]
            ]
            return (*deposit[1:], mills) in arrived or bool((np.round(near * MILLS) == mills).any())

        def is_wholesale(store: str, day: int) -> bool:
            is_empty = (panel.source[day - self.offset] < 0).all()
            return is_empty or of_day[day] >= WHOLESALE or (store not in columns and of_store[store] > 1)

        return [each for each in vanished if is_wholesale(*each[:2]) and not has_moved(each)]
