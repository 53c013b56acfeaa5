"""ISO 20022's camt.053, in any of its versions."""

import datetime
from decimal import Decimal, InvalidOperation
from typing import Any

from lxml import etree

from econflow.deposits.reading.statements.statement import AGAIN, Entry, Statement
from econflow.errors import InputError

# A page of a longer statement has interim balances, and some banks open with the last closing one.
OPENING, CLOSING = ("OPBD", "PRCD", "ITBD"), ("CLBD", "ITBD")
_OF_THE_BANK = {"CHRG", "COMM", "FEES", "INTR", "SWEP", "TOPG", "ZABA"}  # sub-families of transaction codes
_OF_ENTRY = ("AddtlNtryInf", "NtryRef", "NtryDtls/Btch/PmtInfId")
_OF_DETAILS = (
    *(
        "RmtInf/Ustrd",
        "RmtInf/Strd/CdtrRefInf/Ref",
        "RmtInf/Strd/AddtlRmtInf",
        "AddtlTxInf",
        "Refs/EndToEndId",
    ),
    *("RltdPties/Dbtr//Nm", "RltdPties/UltmtDbtr//Nm"),
)


def read_camt(name: str, data: bytes) -> list[Statement]:
    declared = b"<!DOCTYPE" in (plain := data.replace(b"\0", b"")) or b"<!ENTITY" in plain
    if declared:
        raise InputError(
            f"{name} declares a document type or entities, which no bank statement does. {AGAIN}"
        )
    try:
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is cut off, or is no valid XML ({error.msg}). {AGAIN}") from None
    for element in root.iter("{*}*"):
        element.tag = element.tag.rpartition("}")[2]
    if not (statements := root.findall(".//BkToCstmrStmt/Stmt")):
        raise InputError(f"{name} has no statement. Of the camt messages, only camt.053 proves its balances.")
    return [_statement(name, each) for each in statements]


def _statement(name: str, element: Any) -> Statement:
    balances = [(_text(each, "Tp/CdOrPrtry/Cd"), each) for each in element.iterfind("Bal")]
    opening = next((each for kind in OPENING for code, each in balances if code == kind), None)
    closing = next(
        (each for kind in CLOSING for code, each in balances[::-1] if code == kind and each is not opening),
        None,
    )
    account = _text(element, "Acct/Id/IBAN") or _text(element, "Acct/Id/Othr/Id")
    if opening is None or closing is None or not account:
        raise InputError(
            f"{name}, line {element.sourceline}: the account or one of its balances is missing. {AGAIN}"
        )
    listed = element.findall("Ntry")
    booked = [each for each in listed if (_text(each, "Sts/Cd") or _text(each, "Sts")) == "BOOK"]
    return Statement(
        account,
        closing.find("Amt").get("Ccy", "") if closing.find("Amt") is not None else "",
        _money(name, opening),
        _money(name, closing),
        [entry for each in booked for entry in _entries(name, each)],
        len(listed) - len(booked),
    )


def _entries(name: str, element: Any) -> list[Entry]:
    """A batch is split if the amounts of its details add up to it.

    The indicator gives the direction of a reversal itself, and not that of what it reverses.
    """
    dates = (_text(element, f"{kind}/*") for kind in ("BookgDt", "ValDt"))
    try:
        day = datetime.date.fromisoformat(next(filter(None, dates), "")[:10])
    except ValueError:
        raise InputError(f"{name}, line {element.sourceline}: the entry has no valid date. {AGAIN}") from None
    is_the_banks = _text(element, "BkTxCd/Domn/Fmly/SubFmlyCd") in _OF_THE_BANK
    is_reversal = _text(element, "RvslInd") in ("true", "1")
    whole = Entry(day, _money(name, element), _reference(element, _OF_ENTRY), is_reversal, is_the_banks)
    details = element.findall("NtryDtls/TxDtls")
    references = [f"{_reference(each, _OF_DETAILS)} {whole.reference}".strip() for each in details]
    if len(details) > 1 and all(_amount(each) for each in details):
        parts = [_money(name, each, _text(element, "CdtDbtInd")) for each in details]
        if sum(parts) == whole.amount:
            return [
                whole._replace(amount=part, reference=text)
                for part, text in zip(parts, references, strict=True)
            ]
    return [whole._replace(reference=" ".join(references) or whole.reference)]


def _money(name: str, element: Any, direction: str = "") -> Decimal:
    try:
        amount = Decimal(_amount(element))
        if amount.is_finite():
            return amount * {"CRDT": 1, "DBIT": -1}[_text(element, "CdtDbtInd") or direction]
    except (InvalidOperation, KeyError):
        pass
    raise InputError(f"{name}, line {element.sourceline}: the amount or its direction is not valid. {AGAIN}")


def _amount(element: Any) -> str:
    """Before version 4, a detail has its amount only among others."""
    return (
        _text(element, "Amt") or _text(element, "AmtDtls/TxAmt/Amt") or _text(element, "AmtDtls/InstdAmt/Amt")
    )


def _reference(element: Any, paths: tuple[str, ...]) -> str:
    return " ".join(each.text.strip() for path in paths for each in element.iterfind(path) if each.text)


def _text(element: Any, path: str) -> str:
    return element.findtext(path, "").strip()
