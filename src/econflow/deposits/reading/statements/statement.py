"""A bank statement, whatever its format."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from econflow.errors import InputError

AGAIN = "Fetch the statement from the bank again."


class Entry(NamedTuple):
    day: datetime.date  # on which it was booked
    amount: Decimal  # below zero for a debit
    reference: str
    is_reversal: bool = False
    is_the_banks: bool = False  # a charge, interest or a sweep between accounts, by its code
    spaced_reference: str = ""  # if its text is broken where a word may have ended, or may go on


@dataclass(frozen=True)
class Statement:
    """Of one account, or one page of that."""

    account: str
    currency: str
    opening: Decimal | None
    closing: Decimal | None
    entries: list[Entry]  # those that are booked
    pending: int = 0  # and so in no balance
    is_correction: bool = False  # of all that was reported for its day before

    def refuse_unbalanced(self, name: str) -> None:
        if self.opening is None or self.closing is None:
            return
        if gap := self.closing - self.opening - (moved := sum(entry.amount for entry in self.entries)):
            raise InputError(
                f"{name}: account {self.account} opens with {self.opening:,} and has entries of {moved:,}, "
                f"but closes with {self.closing:,}. "
                f"Entries of {gap:,} {self.currency} are missing or wrong. {AGAIN}"
            )

    @property
    def first_balance(self) -> Decimal | None:
        if self.opening is None and self.closing is not None:
            return self.closing - sum(entry.amount for entry in self.entries)
        return self.opening
