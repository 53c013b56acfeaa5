"""Turn what a clerk has sent into decisions."""

import datetime

from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import ImmutableMultiDict

from econflow.deposits.checking.decisions import (
    CONFIRMED,
    DESK,
    EXPLAINED,
    NEW_LEVEL,
    OPEN,
    SIDES,
    Decision,
    too_long,
)
from econflow.deposits.desk.open_book import OpenBook
from econflow.errors import InputError

LONGEST_NOTE, MOST_AT_ONCE = 2000, 1000
FIRST_DAY, LAST_DAY = datetime.date(1970, 1, 1), datetime.date(2200, 1, 1)
# A decision's store, days, side and spares. The days are those that the page showed, and no later ones.
_SUBJECT = TypeAdapter(tuple[str, int, int, str, str])


def decisions_of(form: ImmutableMultiDict[str, str], book: OpenBook, who: str, when: str) -> list[Decision]:
    decision, note = form.get("decision", ""), " ".join(form.get("note", "").split())
    if decision not in (EXPLAINED, CONFIRMED, NEW_LEVEL, OPEN):
        raise InputError("Choose explain, confirm or new level.")
    if len(note) > LONGEST_NOTE:
        raise InputError(f"A note may have {LONGEST_NOTE:,} characters, and this one has {len(note):,}.")
    if not 0 < len(subjects := dict.fromkeys(form.getlist("subject"))) <= MOST_AT_ONCE:
        raise InputError(f"Tick at least one case, and at most {MOST_AT_ONCE:,}.")
    decisions = []
    for store, first, last, side, spares in map(_subject, subjects):
        first, last = day_in(form.get("from"), first), day_in(form.get("until"), last)
        if store not in book.names and store not in book.positions_of and store not in book.new_numbers:
            raise InputError(f"The book has no store '{store}'.")
        if not FIRST_DAY.toordinal() <= first <= last <= LAST_DAY.toordinal():
            raise InputError("The last day lies before the first, or a year is mistyped. Correct the dates.")
        decisions.append(Decision(store, first, last, decision, note, who, when, DESK, side, spares))
        if problem := too_long(decisions[-1], book.days[-1]):
            raise InputError(problem)
    return decisions


def day_in(text: str | None, default: int) -> int:
    try:
        return datetime.date.fromisoformat(text).toordinal() if text else default
    except ValueError:
        raise InputError(f"'{text}' is no date. Write such as 2024-03-01.") from None


def _subject(text: str) -> tuple[str, int, int, str, str]:
    try:
        if (subject := _SUBJECT.validate_json(text))[3] in ("", *SIDES):
            return subject
    except ValidationError:
        pass
    raise InputError("The form names no case. Open the page again.")
