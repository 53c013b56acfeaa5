"""The book as lines of JSON, of which a day changes few. The daily flow backs it up in this form."""

from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from econflow.deposits.checking.book import Book
from econflow.deposits.checking.cases import Case, Entry
from econflow.deposits.checking.decisions import Decision
from econflow.deposits.checking.journal import Batch, Doubt
from econflow.deposits.settings import Limits
from econflow.deposits.storage.book_database import VERSION
from econflow.files import refuse_newer


def book_text(book: Book) -> bytes:
    """Each line has a kind and its content. An entry belongs to the case above it."""
    lines: list[tuple[str, Any]] = [("book", [VERSION, book.watching_since, book.through])]
    lines += [("store", store) for store in book.stores]
    lines += [("digest", each) for each in sorted(book.digests.items())]
    lines += [("decision", each) for each in book.decisions]
    lines += [("seen", [source, each]) for source, seen in book.seen.items() for each in seen]
    lines += [("terms", [book.limits, book.new_numbers, book.journal.currency, book.journal.since])]
    lines += [("batch", [*batch[:-1], b64encode(batch.content)]) for batch in book.journal.batches]
    lines += [("paid", each) for each in sorted(book.journal.digests.items())]
    lines += [("doubt", each) for each in book.journal.doubts]
    lines += [("amended", case.stored()) for case in book.amended]
    for case in book.cases:
        lines += [("case", case.stored() | {"entries": []}), *(("entry", each) for each in case.entries)]
    return b"".join(to_json(line) + b"\n" for line in lines)


def book_from_text(path: Path) -> Book:
    (_, (version, *days)), *lines = from_json(b"[" + path.read_bytes().rstrip().replace(b"\n", b",") + b"]")
    refuse_newer(path, version, VERSION)
    book = Book(*days)
    for kind, content in lines:
        match kind:
            case "entry":
                book.cases[-1].entries.append(Entry(*content))
            case "case":
                book.cases.append(Case.restored(content))
            case "store":
                book.stores.append(content)
            case "digest":
                book.digests[content[0]] = content[1]
            case "decision":
                book.decisions.append(Decision(*content))
            case "seen":
                book.seen.setdefault(content[0], []).append(tuple(content[1]))
            case "terms":
                limits, book.new_numbers, book.journal.currency, book.journal.since = content
                book.limits = Limits(**limits)
            case "batch":
                book.journal.batches.append(Batch._make([*content[:-1], b64decode(content[-1])]))
            case "paid":
                book.journal.digests[content[0]] = content[1]
            case "doubt":
                book.journal.doubts.append(Doubt.restored(content))
            case "amended":
                book.amended.append(Case.restored(content))
    return book
