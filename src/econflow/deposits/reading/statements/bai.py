"""The Bank Administration Institute's cash management format, version 2."""

import re
from decimal import Decimal
from typing import Any

from babel.numbers import get_currency_precision
from bai2 import bai2, constants, exceptions

from econflow.deposits.reading.statements.statement import AGAIN, Entry, Statement
from econflow.errors import InputError

OPENING, CLOSING = "010", "015"  # the ledger balances
CREDITS = "100"  # their total
_REVERSALS = {"252", "254", "258", "552", "554", "555", "557", "558", "694", "695"}
_OF_THE_BANK = {"275", "277", "346", "347", "354", "524", "564", "575", "577", "654", "656", "661", "698"}
_CREDIT, _DEBIT = constants.TypeCodeTransaction.credit, constants.TypeCodeTransaction.debit
_INTERIM = (constants.AsOfDateModifier.interim_previous_day, constants.AsOfDateModifier.interim_same_day)
# The format leaves these codes to each bank and fixes their direction, but the library does not know them.
for _first, _stop, _direction in ((900, 920, None), (920, 960, _CREDIT), (960, 1000, _DEBIT)):
    for _code in map(str, range(_first, _stop)):
        constants.TypeCodes.setdefault(_code, constants.TypeCode(_code, _direction, None, "A bank's own"))


def read_bai2(name: str, text: str) -> list[Statement]:
    """The library proves the control totals and the counts of records."""
    statements = []
    for part in re.split(r"(?m)^(?=01,)", text.strip().strip("\x1a"))[1:]:
        if not part.strip().rpartition("\n")[2].startswith("99,"):
            raise InputError(f"{name} is cut off: it has no file trailer (record 99). {AGAIN}")
        try:
            groups = bai2.parse_from_string(part).children
        except (
            exceptions.ParsingException,
            exceptions.NotSupportedYetException,
            exceptions.IntegrityException,
            ValueError,
            IndexError,
            StopIteration,
        ) as error:
            raise InputError(f"{name} is cut off, or is no valid BAI2 ({error}). {AGAIN}") from None
        statements += [
            _statement(name, group.header, account) for group in groups for account in group.children
        ]
    return statements


def _statement(name: str, group: Any, account: Any) -> Statement:
    number, currency = account.header.customer_account_number, account.header.currency or group.currency
    if group.group_status == constants.GroupStatus.deletion:
        raise InputError(
            f"{name} tells to delete the earlier report of {group.as_of_date}. Remove both files."
        )
    if not (number and group.as_of_date):
        raise InputError(f"{name} has an account without a number or a date. {AGAIN}")
    details = [
        each
        for each in account.children
        if each.type_code and each.type_code.transaction in (_CREDIT, _DEBIT)
    ]
    if group.group_status == constants.GroupStatus.test_only or group.as_of_date_modifier in _INTERIM:
        return Statement(number, currency, None, None, [], len(details))

    def money(amount: int) -> Decimal:
        return Decimal(amount).scaleb(-get_currency_precision(currency))

    stated = [each for each in account.header.summary_items if each.type_code and each.amount is not None]
    balances = {each.type_code.code: money(each.amount) for each in stated}
    entries = [
        Entry(
            group.as_of_date,
            money((each.amount or 0) * (1 if each.type_code.transaction == _CREDIT else -1)),
            " ".join(filter(None, (each.text, each.customer_reference))),
            each.type_code.code in _REVERSALS,
            each.type_code.code in _OF_THE_BANK,
        )
        for each in details
    ]
    if balances.get(CREDITS, 0) > (listed := sum(each.amount for each in entries if each.amount > 0)):
        raise InputError(
            f"{name}: account {number} has credits of {balances[CREDITS]:,} {currency}, but lists only "
            f"{listed:,}. Ask the bank for a report with all details."
        )
    is_correction = group.group_status == constants.GroupStatus.correction
    return Statement(
        number, currency, balances.get(OPENING), balances.get(CLOSING), entries, 0, is_correction
    )
