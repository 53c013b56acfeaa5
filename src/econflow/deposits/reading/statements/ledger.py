"""Tell a statement by its content, and give it the form of a ledger."""

import datetime
import re

import numpy as np
import pandas as pd

from econflow.deposits.reading.delimited import as_utf8
from econflow.deposits.reading.ledger import Ledger
from econflow.deposits.reading.names import currency_code
from econflow.deposits.reading.questions import ROWS_SHOWN, Doubts, Question
from econflow.deposits.reading.rules import FileSettings
from econflow.deposits.reading.sources import Origin, refuse_large
from econflow.deposits.reading.statements.owners import Owners, account_key
from econflow.deposits.reading.statements.statement import AGAIN, Entry, Statement
from econflow.errors import InputError

HEADER = ["bank statement"]  # in the place of a table's
MAX_BYTES = 256 * 2**20  # parsed XML takes about ten times its size
NO_STORE, SEVERAL, THE_BANKS, DEBIT = (
    "neither its account nor its reference names a store",
    "its reference names several stores",
    "it is a charge, interest or a sweep",
    "it is a debit, and debits are skipped",
)
BROKEN = "its reference is broken at the end of a line, and may mean either of two stores"
_HEAD_BYTES, _EPOCH = 2**16, datetime.date(1970, 1, 1).toordinal()
_FORMATS = {
    "camt": re.compile(rb"\A\W*<.*?(?:camt\.05[234]|<(?:\w+:)?BkToCstmr|<!ENTITY)", re.DOTALL),
    "mt940": re.compile(rb"(?:\A\W*|\n|\{4:):20:.*\n(?::(?:21|NS):.*\n(?:\d.*\n)*)*:25P?:"),
    "bai2": re.compile(rb"\A\W*01,.*\n(?:88,.*\n|\s*\n)*02,[^,\n]*,[^,\n]*,[1-4]?,\d{6},"),
}
# What a ledger of statements has beside the usual columns, until they are compared with each other.
_COLUMNS = {
    **{"store": "category", "day": np.int32, "amount": float, "currency": "category", "account": "category"},
    **{"page": np.int32, "before": float, "is_reversal": bool, "reference": "category", "why": "category"},
    **{"other_store": "category", "is_correction": bool},
}


def statement_format(data: bytes) -> str | None:
    head = b"\n".join(data[:_HEAD_BYTES].replace(b"\0", b"").splitlines())
    return next((name for name, pattern in _FORMATS.items() if pattern.search(head)), None)


def read_statements(origin: Origin, data: bytes, settings: FileSettings) -> Ledger:
    refuse_large(origin.name, len(data), MAX_BYTES)
    statements, owners = _parsed(origin.name, data, settings.encoding), Owners(settings)
    rows, debits, doubts = [], [], Doubts(origin, HEADER)
    for page, statement in enumerate(statements):
        statement.refuse_unbalanced(origin.name)
        if (currency := currency_code(statement.currency)) is None:
            raise InputError(f"{origin.name}: '{statement.currency}' is no known currency. {AGAIN}")
        balance, account = statement.first_balance, account_key(statement.account)
        for entry in sorted(statement.entries, key=lambda entry: entry.day):
            store, other, why = _owner(entry, account, owners)
            if store and (entry.amount < 0) != entry.is_reversal:  # a debit, or its reversal
                debits.append(f"{account} | {entry.day} | {entry.amount} | {entry.reference}")
                if settings.debits == "skip":
                    store, other, why = "", "", DEBIT
            before = np.nan if balance is None else float(balance)
            about = (
                page,
                before,
                entry.is_reversal,
                entry.reference * bool(other or not store),
                why,
                other,
                statement.is_correction,
            )
            rows.append(
                (store, entry.day.toordinal() - _EPOCH, float(entry.amount), currency, account, *about)
            )
            balance = None if balance is None else balance + entry.amount
    if debits and not settings.debits:
        cause = f"{origin.name}: a store has debits. Do they lessen its deposits?"
        doubts.questions.append(
            Question(cause, ("debits",), ["subtract", "skip"], {}, origin.folder, debits[:ROWS_SHOWN])
        )
    table = pd.DataFrame(rows, columns=list(_COLUMNS))
    table = table.astype({name: str for name, kind in _COLUMNS.items() if kind == "category"}).astype(
        _COLUMNS
    )
    pending = sum(statement.pending for statement in statements)
    return Ledger(
        doubts,
        settings,
        table,
        {"store": "account or reference", "date": "booking date", "amount": "amount"},
        skipped={"pending at the bank": pending} if pending else {},
        remark="" if rows else "has no booked entries",
    )


def _parsed(name: str, data: bytes, encoding: str | None) -> list[Statement]:
    if (kind := statement_format(data)) == "camt":
        from econflow.deposits.reading.statements.camt import read_camt

        return read_camt(name, data)
    text = b"\n".join(as_utf8(name, data, encoding).splitlines()).decode("utf-8-sig") + "\n"
    if kind == "mt940":
        from econflow.deposits.reading.statements.swift import read_mt940

        return read_mt940(name, text)
    from econflow.deposits.reading.statements.bai import read_bai2

    return read_bai2(name, text)


def _owner(entry: Entry, account: str, owners: Owners) -> tuple[str, str, str]:
    """Its store, another that a broken reference may mean instead, and why it has none."""
    if entry.is_the_banks:
        return "", "", THE_BANKS
    spaced = owners.named_in(entry.spaced_reference)
    if len(named := owners.named_in(entry.reference) or spaced) > 1:
        return "", "", SEVERAL
    store = min(named) if named else owners.of_account(account)
    return store, min(spaced - named, default=""), "" if store else NO_STORE
