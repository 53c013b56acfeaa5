"""SWIFT's MT940, with or without the message's envelope."""

import io
import logging
import re
from decimal import InvalidOperation
from typing import Any

import mt940

from econflow.deposits.reading.statements.statement import AGAIN, Entry, Statement
from econflow.errors import InputError

# The lengths at which a text is broken, also within a word: a line, less a tag, and a German subfield.
FULL_LINE, FULL_SUBFIELD = 61, 27
_OF_THE_BANK = {"CHG", "COM", "INT", "CMI", "CMN", "CMP", "CMS", "CMT", "CMZ"}  # types of transaction
logging.getLogger("mt940").addHandler(logging.NullHandler())  # or it prints what its error says anyway


def read_mt940(name: str, text: str) -> list[Statement]:
    long_references = mt940.tags.StatementGLS()
    try:
        pages = mt940.parse_statements(
            io.StringIO(text.replace("{4::20:", "{4:\n:20:")),
            processors={"post_transaction_details": []},
            tags={long_references.id: long_references},
            options=mt940.Options.all(),
        )
    except (RuntimeError, ValueError, InvalidOperation) as error:
        cause = (
            f"the field {error.args[-1]!r:.80} is not valid"
            if isinstance(error, RuntimeError)
            else "a date or an amount is not valid"
        )
        raise InputError(f"{name} is cut off or damaged: {cause}. {AGAIN}") from None
    last_pages = {page.data.get("account_identification"): page for page in pages}
    for account, page in last_pages.items():
        if "intermediate_closing_balance" in page.data:
            raise InputError(
                f"{name} is cut off: account {account} goes on on another page. "
                "Put all its pages into one file."
            )
    return [_statement(name, page) for page in pages]


def _statement(name: str, page: Any) -> Statement:
    opening, closing = (
        next((value for key, value in page.data.items() if key.endswith(f"{end}_balance")), None)
        for end in ("opening", "closing")
    )
    if not (opening and closing and (account := page.data.get("account_identification"))):
        lacking = "closing balance (:62F:)" if opening else "account (:25:) or opening balance (:60F:)"
        reference = page.data.get("transaction_reference")
        raise InputError(f"{name} is cut off: the statement '{reference}' has no {lacking}. {AGAIN}")
    entries = [
        Entry(
            each.data.get("entry_date") or each.data["date"],
            each.data["amount"].amount,
            _reference(each.data, ""),
            each.data["status"].upper().startswith("R"),
            (each.data["id"] or "")[1:] in _OF_THE_BANK,
            _reference(each.data, " "),
        )
        for each in page
    ]
    currency = closing.amount.currency
    return Statement(
        account.removesuffix(currency).strip(" /"),
        currency,
        opening.amount.amount,
        closing.amount.amount,
        entries,
    )


def _reference(data: dict[str, Any], joint: str) -> str:
    """`joint` stands where a part has its full length."""
    lines = (data.get("transaction_details") or "").splitlines()
    parts, full = lines, FULL_LINE
    if re.match(r"\d{3}\?", joined := "".join(lines)):
        parts, full = re.split(r"\?\d\d", joined)[1:], FULL_SUBFIELD
    details = "".join(part + (" " if len(part) < full else joint) for part in parts)
    others = (data.get(name) for name in ("customer_reference", "extra_details", "non_swift_text"))
    return " ".join(filter(None, (details.strip(), *others)))
