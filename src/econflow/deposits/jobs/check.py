"""Flag the deposits that need a look, with a model fitted now or saved earlier."""

import datetime
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from econflow.deposits.checking.book import Book
from econflow.deposits.checking.checker import FEWEST_DAYS, Checker
from econflow.deposits.checking.day import date_of, day_number
from econflow.deposits.checking.decisions import FILE, Decision, Decisions, checked, decisions_in
from econflow.deposits.checking.payments import Payout
from econflow.deposits.checking.recent import RECENT_DAYS
from econflow.deposits.checking.result import Check
from econflow.deposits.checking.run import Run, first_to_judge, forget_empty_days
from econflow.deposits.features import with_features
from econflow.deposits.ingesting.absences import reaching
from econflow.deposits.ingesting.inputs import (
    Input,
    Reading,
    as_panel,
    given_decisions,
    rules_of,
    with_reading_options,
)
from econflow.deposits.ingesting.renumbering import new_numbers, with_numbers_joined
from econflow.deposits.model_choice import MODELS, chosen
from econflow.deposits.models.base import Model
from econflow.deposits.models.registry import make_model
from econflow.deposits.panel import Panel
from econflow.deposits.reading.formats import Data
from econflow.deposits.settings import CheckedDays, CheckSettings, Limits, PooledSettings
from econflow.deposits.storage.book_file import opened_book, signature
from econflow.deposits.storage.loading import load_model
from econflow.errors import InputError, did_you_mean
from econflow.own_code import is_own

DateLike = str | datetime.date
# A day this long after the ledger ends can still be checked, and shows that its export is missing.
LONGEST_WAIT, _DAY = pd.Timedelta(days=31), pd.Timedelta(days=1)


@with_reading_options
def train(
    data: Input,
    model: str | None = None,
    *,
    settings: str | Path | None = None,
    model_settings: dict[str, Any] | None = None,
    pooled: PooledSettings | None = None,
    decisions: Data | None = None,
    review_share: float | None = None,
    calibration_days: int | None = None,
    coverage: float | None = None,
    counting_tolerance: float | None = None,
    cash_float: float | None = None,
    **reading: Unpack[Reading],
) -> Checker:
    """A checker for the days after the last complete one.

    `model` is a name or file.py:Class, and by default `pooled`. `settings` is a file that `tune` wrote, and
    `model_settings` and `pooled` override it.
    """
    rules = CheckSettings.given(
        review_share=review_share,
        calibration_days=calibration_days,
        coverage=coverage,
        counting_tolerance=counting_tolerance,
        cash_float=cash_float,
    )
    unfitted = unfitted_model(model, settings, model_settings, pooled)
    ledger = as_panel(data, **reading)
    return trained(unfitted, ledger, checked(_given(decisions, data, reading), ledger, set()), rules)


def trained(model: Model, ledger: Panel, decisions: list[Decision], rules: CheckSettings) -> Checker:
    panel = with_features(with_numbers_joined(ledger))
    complete = panel.between(0, max(0, panel.position(panel.complete_through) + 1))
    return Checker.fit(model, complete, Decisions(decisions, new_numbers(panel)), rules)


@with_reading_options
def check(
    data: Input,
    *,
    day: DateLike | None = None,
    since: DateLike | None = None,
    model: Checker | str | Path | None = None,
    model_class: type[Model] | str | None = None,
    settings: str | Path | None = None,
    model_settings: dict[str, Any] | None = None,
    pooled: PooledSettings | None = None,
    decisions: Data | None = None,
    book: str | Path | Book | None = None,
    review_share: float | None = None,
    calibration_days: int | None = None,
    coverage: float | None = None,
    least_case: float | None = None,
    unjudged_limit: float | None = None,
    second_person_above: float | None = None,
    counting_tolerance: float | None = None,
    cash_float: float | None = None,
    **reading: Unpack[Reading],
) -> Check:
    """Judge the days from `since` through `day`: by default only the ledger's last.

    `model` is what `train` returned or saved; a saved model of your own also needs its `model_class`.
    Or it names one to fit now, on the days before, with the options of `train`.
    `book` is the file that carries cases, decisions and payments from one check to the next. It also keeps
    the limits, so that one that is not given stays as it was.
    """
    limits = Limits.given(
        least_case=least_case,
        unjudged_limit=unjudged_limit,
        second_person_above=second_person_above,
        counting_tolerance=counting_tolerance,
        cash_float=cash_float,
    )
    rules = CheckSettings.given(
        review_share=review_share, calibration_days=calibration_days, coverage=coverage
    )
    days, checker = CheckedDays(day=day, since=since), _saved(model, model_class)
    if checker:
        _refuse_without_effect(
            settings=settings,
            model_settings=model_settings or None,
            pooled=pooled,
            calibration_days=calibration_days,
            review_share=None if review_share == checker.review_share else review_share,
        )
    fitter = checker or unfitted_model(str(model) if model else None, settings, model_settings, pooled)
    ledger = as_panel(data, **reading)
    with opened_book(book) as pages:
        if (given := _given(decisions, data, reading)) or decisions is not None:
            known = {
                *pages.stores,
                *(checker.accounts.roster.stores.index if checker and checker.accounts else ()),
            }
            pages.take_in(FILE, checked(given, ledger, known), *signature())
        pages.limits = pages.limits.updated(limits)
        result = check_with_book(fitter, ledger, days, pages, rules, signature(), bool(book and checker))
        if not isinstance(book, Book):  # whoever holds the book tells when the payments are written
            pages.journal.unsent.clear()
        return result


def check_with_book(
    model: Checker | Model,
    ledger: Panel,
    days: CheckedDays,
    book: Book,
    rules: CheckSettings,
    signed: tuple[str, str],
    keep_snapshot: bool = False,
) -> Check:
    """The book is brought up to date, in memory. Its payments are `signed` with who and when."""
    numbers = new_numbers(ledger)
    if book.stores and not {*ledger.stores.index, *numbers} & {*book.stores}:
        raise InputError(
            "The book in that folder is of other stores than this ledger's. Choose another folder."
        )
    panel, first = _through_last_checked(with_numbers_joined(ledger), days, model)
    forget_empty_days(book, day_number(panel.days[-1]))
    if isinstance(model, Model):
        before = with_features(panel).between(0, panel.position(date_of(first_to_judge(book, panel, first))))
        model = Checker.fit(model, before, Decisions(book.decisions, numbers), rules.updated(book.limits))
    seen_through, journal = book.through, book.journal
    result = Run(model, panel, first, book, numbers).check(rules.coverage, keep_snapshot)
    Payout(result, day_number(panel.days[0]), seen_through).record(*signed)
    last = result.listing.day
    book.sheets, book.last_shown = result.sheets(), last if last >= (book.through or 0) else book.last_shown
    book.series = {day: partial(result.series, day) for day in range(last + 1 - RECENT_DAYS, last)}
    return replace(result, batches=[journal.batches[number - 1] for number in journal.unsent])


def unfitted_model(
    name: str | None,
    settings: str | Path | None,
    model_settings: dict[str, Any] | None,
    pooled: PooledSettings | None,
) -> Model:
    choice = chosen(settings, name, for_check=True).overridden(pooled, model_settings)
    return make_model(choice.model, choice.pooled, **choice.of_model)


def _saved(model: Checker | str | Path | None, model_class: type[Model] | str | None) -> Checker | None:
    """The checker that `model` is or names as a file, or None if one is to be fitted."""
    if isinstance(model, str | Path) and Path(model).is_file():
        model = load_model(model, model_class)
    elif model_class:
        raise InputError("--model-class is for a saved model. To fit your own now, give it as --model.")
    elif model is None or (isinstance(model, str | Path) and (str(model) in MODELS or is_own(str(model)))):
        return None
    elif isinstance(model, str | Path):
        raise InputError(f"There is no file or model '{model}'. {did_you_mean(str(model), MODELS)}")
    if not isinstance(model, Checker):
        raise InputError("This model has no threshold for flags. Make one with `econflow deposits train`.")
    return model


def _refuse_without_effect(**options: Any) -> None:
    if given := [name.replace("_", " ") for name, value in options.items() if value is not None]:
        raise InputError(
            f"A saved model is fitted and calibrated already, so the {' and '.join(given)} given would "
            "have no effect. Leave that out, or train the model again with it."
        )


def _through_last_checked(panel: Panel, days: CheckedDays, model: Checker | Model) -> tuple[Panel, int]:
    """The panel up to the last day to check, and the number of the first.

    By default, a last day that is still open is checked together with the last complete one.
    """
    last = pd.Timestamp(days.day or panel.days[-1])
    first = pd.Timestamp(days.since or last)
    known_through = model.calibrated_through if isinstance(model, Checker) else panel.days[:FEWEST_DAYS][-1]
    if not (days.day or days.since) and last > panel.complete_through >= max(
        panel.days[0], known_through + _DAY
    ):
        first = panel.complete_through
    if not panel.days[0] <= first <= last <= panel.days[-1] + LONGEST_WAIT:
        raise InputError(
            f"The ledger runs from {panel.days[0].date()} to {panel.days[-1].date()}, so the days from "
            f"{first.date()} to {last.date()} cannot be checked. "
            "Correct --day or --since, or add the exports."
        )
    panel = reaching(panel, last)
    return panel.between(0, panel.position(last) + 1), day_number(first)


def _given(decisions: Data | None, data: Input, reading: Reading) -> list[Decision]:
    return decisions_in(given_decisions(decisions, data, rules_of(data, **reading)))
