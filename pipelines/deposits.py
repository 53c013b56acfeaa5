"""Check each day's deposits and publish the result, once or on a schedule."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pipelines.environment import prepare

if __name__ == "__main__":
    prepare()

import httpx
from filelock import BaseFileLock, FileLock
from prefect import flow, get_run_logger, task
from prefect.blocks.abstract import NotificationError
from prefect.cache_policies import NO_CACHE
from pydantic import PositiveInt

from econflow import InputError, Settings, load_params, plain_errors
from econflow.deposits import (
    UnreachableError,
    forecast,
    last_complete_day,
    read_rates,
    refresh_rates,
    write_forecast,
)
from econflow.deposits.daily import Archive, Backup, Inputs, Intake, Routine, Setup, take_exports
from pipelines import graph
from pipelines.announcing import announce, notify
from pipelines.scheduling import schedule_arguments, serve
from stages.deposits.dataset import Params

ARCHIVE, BACKUPS = Path("archive"), Path("data/daily")
FETCHED_RATES = Path("data/derived/ecb-rates.csv")


class Daily(Settings):
    dataset: str | list[str] | None
    first_day: datetime.date | None
    refit_after_days: PositiveInt
    rates_url: str | None
    notify: str | None
    forecast: bool = False


def step(work: Any, **options: Any) -> Any:
    """As a task. Its arguments are whole panels, which Prefect need neither hash nor store."""
    return task(work, cache_policy=NO_CACHE, persist_result=False, **options)


@flow(name="deposits", log_prints=True)
def daily_check(through: datetime.date | None = None, timezone: str | None = None) -> None:
    """Publish every day that is due, up to `through`: by default the last that is past."""
    prepare()
    daily, failures = load_params("daily", Daily), []
    with one_run_at_a_time():
        for routine in _reporting(daily, "", routines_of, daily):
            try:
                _reporting(daily, routine.name, _publish_due_days, routine, daily, through, timezone)
            except Exception as error:  # the other datasets are still checked
                failures.append(error)
    if failures:
        raise failures[0]


def _reporting(daily: Daily, name: str, work: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return work(*arguments)
    except Exception as error:
        if daily.notify:
            notify(
                daily.notify, f"The daily check of {name or 'deposits'} failed", str(error), return_state=True
            )
        raise


def _publish_due_days(
    routine: Routine, daily: Daily, through: datetime.date | None, timezone: str | None
) -> None:
    dataset, backup = routine.setup.dataset, routine.backup
    now = datetime.datetime.now(ZoneInfo(timezone) if timezone else None)
    through = min(through or last_complete_day(now, dataset.day_ends), dataset.complete_through)
    routine.clear_leftovers()
    try:
        last = routine.last_inputs
        intake = step(Intake.read)(
            backup, step(take_exports)(backup, dataset.path, through, last, dataset.takings), dataset
        )
        print(*intake.remarks, sep="\n")
        intake = _with_fresh_rates(intake, daily.rates_url, last)
        for day in (days := routine.due_days(intake, daily.first_day)):
            model = step(routine.model_for)(day, intake, intake.panel(), daily.refit_after_days)
            step(routine.publish)(day, intake, intake.panel(), model)
        if not days:
            print(f"No new or corrected day through {through}.")
    finally:  # also for the days published before a failure, in this run or in one that was killed
        try:
            if routine.records:
                routine.back_up()
                step(graph.track)(backup.folder)
        finally:
            _announce(routine, daily.notify)
    routine.refuse_short_exports(intake)
    if daily.forecast and (days or not routine.archive.forecast.exists()):
        step(_renew_forecast)(routine, intake)


def _renew_forecast(routine: Routine, intake: Intake) -> None:
    """It comes last, so that it can delay no alert, and is not made from a cut export."""
    wanted = load_params("deposits", Params).forecast
    write_forecast(forecast(intake.panel(), **dict(wanted)), routine.archive.forecast, routine.name)
    routine.archive.write_index(routine.records)


def _announce(routine: Routine, block: str | None) -> None:
    archive = routine.archive
    for record in routine.records:
        if archive.place(record).exists() and not archive.is_announced(record):
            try:
                step(announce)(routine.name, record, archive.place(record), block)
            except (NotificationError, httpx.HTTPError) as error:
                cause = getattr(error, "log", "").strip() or type(error).__name__
                raise InputError(
                    f"The alert for {record.day} could not be sent ({cause}). The next run sends it."
                ) from None
            archive.mark_announced(record)


def _with_fresh_rates(intake: Intake, url: str | None, last: Inputs | None) -> Intake:
    if len(intake.currencies) == 1 or not url:
        return intake
    fetch = step(
        refresh_rates,
        retries=2,
        retry_delay_seconds=[1, 5],
        retry_condition_fn=lambda _task, _run, state: isinstance(state.data, UnreachableError),
    )
    try:
        return intake.with_rates(fetch(FETCHED_RATES, url), last)
    except InputError as error:  # what has no recent rate becomes a case
        get_run_logger().warning("Going on with the known rates. %s", error)
    return intake.with_rates(read_rates(FETCHED_RATES), last) if FETCHED_RATES.exists() else intake


def routines_of(daily: Daily) -> list[Routine]:
    params = load_params("deposits", Params)
    names = [daily.dataset] if isinstance(daily.dataset, str) else daily.dataset or list(params.datasets)
    if not daily.dataset and len(names) != 1:
        raise InputError(
            f"Name the datasets to check in daily.dataset of params.yaml. Choose from: {', '.join(names)}."
        )
    own = params.settings.get(params.check.model, {})
    return [
        Routine(
            name,
            Setup(dataset=params.dataset(name), pooled=params.pooled, model_settings=own, check=params.check),
            Archive(ARCHIVE / name),
            Backup(BACKUPS / name),
        )
        for name in names
    ]


def one_run_at_a_time() -> BaseFileLock:
    """A second run waits. The lock ends with its process, however that ends."""
    ARCHIVE.mkdir(exist_ok=True)
    return FileLock(ARCHIVE / ".lock", thread_local=False, is_singleton=True)


def main() -> None:
    parser = schedule_arguments(__doc__)
    parser.add_argument(
        "--through", type=datetime.date.fromisoformat, metavar="DATE", help="default: yesterday"
    )
    parser.add_argument("--rebuild", metavar="DAY", help="make a published day again, in reports/rebuilt")
    arguments = parser.parse_args()
    routines = routines_of(load_params("daily", Daily))
    if arguments.rebuild:
        for routine in routines:
            folder = Path("reports/rebuilt", routine.name if len(routines) > 1 else "", arguments.rebuild)
            with one_run_at_a_time():
                record = routine.rebuild(arguments.rebuild, folder)
            print(f"Wrote {folder}, with the same bytes as {record.name} had when it was published.")
    elif arguments.cron:
        serve(daily_check, arguments, through=arguments.through, timezone=arguments.timezone)
    else:
        with one_run_at_a_time():  # here too, so that two temporary servers never set up one database at once
            daily_check(arguments.through, arguments.timezone)


if __name__ == "__main__":
    with plain_errors():
        main()
