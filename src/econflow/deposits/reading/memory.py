"""What an earlier run made of each export, so that a year of them is not parsed again every morning."""

import hashlib
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.sources import Source


@dataclass(frozen=True)
class Memory:
    """It holds for one set of rules. The ledgers are kept as bytes, since later steps add to their doubts."""

    earlier: dict[tuple[str, bytes], bytes]
    used: dict[tuple[str, bytes], bytes] = field(default_factory=dict)

    def ledgers_of(self, source: Source, read: Callable[[], Iterable[Ledger]]) -> list[Ledger]:
        key = source.name, hashlib.sha256(source.read()).digest()
        if key in self.earlier:
            self.used[key] = self.earlier[key]
            return pickle.loads(self.used[key])
        ledgers = list(read())
        if not any(ledger.problems or ledger.doubts.questions for ledger in ledgers):
            self.used[key] = pickle.dumps(ledgers)
        return ledgers
