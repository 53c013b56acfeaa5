"""The settings of the deposits job. Each default is stated here and nowhere else."""

import codecs
import datetime
import re
import zoneinfo
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator

from econflow.settings import Settings

COVERAGE = 0.95
COUNTING_TOLERANCE = 0.01  # five times a usual error of counting
Coverage = Annotated[float, Field(ge=0.5, le=0.998)]
Lead = Annotated[int, Field(ge=1, le=366)]
Capacity = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class PooledSettings(Settings):
    factors: int = Field(80, ge=1, le=1000)  # common movements that the regression on the peers keeps
    ridge: float = Field(3.0, gt=0)  # its penalty, relative to a typical store's noise
    folds: int = Field(4, ge=2, le=20)  # blocks of training days, each predicted from the others
    rounds: int = Field(90, ge=3)
    learning_rate: float = Field(0.07, gt=0, le=1)
    depth: int = Field(5, ge=1, le=12)
    leaf_size: float = Field(30, ge=0)
    max_rows: int = Field(100_000, ge=1000)  # store-days that the trees learn from
    seed: int = Field(0, ge=0)


class ReadSettings(Settings):
    """How to read the exports. What is not set is found from the files."""

    store_column: str | None = None  # "none" for one shop
    date_column: str | None = None
    amount_column: str | None = None  # "each" for a column a store
    currency_column: str | None = None
    id_column: str | None = None  # "none" ignores the deposit ids
    store: str | None = None  # of files that have no column for it; may hold {file}, {sheet} or {folder}
    where: tuple[str, ...] = ()  # each COLUMN=VALUE; only the rows that match are read
    facts: tuple[str, ...] = ()  # further columns that are known before the day
    sheet: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ",", "both"] | None = None
    delimiter: str | None = Field(None, pattern=r"^([ -~\t]|tab)$")
    encoding: str | None = None
    year: int | None = Field(None, ge=1970, le=2200)  # of the last day, for dates that have none
    time_zone: str | None = None  # the stores'; timestamps that state another are moved to it
    overlap: Literal["add", "replace"] | None = None  # for a later file's rows that may do either
    day_ends: str | None = None  # HH:MM; earlier deposits belong to the day before
    country: str = ""  # of stores that state none
    currency: str = ""  # of amounts that state none
    complete_through: datetime.date | None = None
    quarantine: bool = False

    @field_validator("where", "facts", mode="before")
    @classmethod
    def _as_list(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("where")
    @classmethod
    def _are_conditions(cls, conditions: tuple[str, ...]) -> tuple[str, ...]:
        if not all("=" in each for each in conditions):
            raise ValueError("Write COLUMN=VALUE, such as status=booked.")
        return conditions

    @field_validator("encoding")
    @classmethod
    def _is_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name.replace("-", "_").removesuffix("_sig")
        except LookupError:
            raise ValueError(f"{name!r} is no encoding. Write such as cp1250 or utf-8.") from None

    @field_validator("time_zone")
    @classmethod
    def _is_time_zone(cls, name: str | None) -> str | None:
        if name and name not in zoneinfo.available_timezones():
            raise ValueError(f"{name!r} is no time zone. Write such as Europe/Berlin.")
        return name

    @field_validator("day_ends", mode="before")
    @classmethod
    def _is_time_of_day(cls, value: object) -> object:
        if value is not None and not (
            isinstance(value, str) and re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", value)
        ):
            raise ValueError(
                f"{value!r} is no time of day. Write HH:MM, such as 04:00, and in YAML put it in quotes."
            )
        return value


class DatasetSettings(ReadSettings):
    path: Path  # a ledger, or a folder of exports that may also hold stores, calendar, rates and decisions
    takings: Path | None = None  # the tills' figures, if they are not in that folder under this name
    report_in: str | None = None
    complete_through: datetime.date = datetime.date(2200, 1, 1)  # a stage never reads the clock


class BacktestSettings(Settings):
    test_days: int | None = Field(None, ge=1)  # by default a year, or half of a shorter history
    gap_days: int = Field(7, ge=0)
    coverage: Coverage = COVERAGE


class Limits(Settings):
    """Sums in the reporting currency. None sets no limit."""

    least_case: float | None = Field(None, ge=0)  # a case of less is not listed, and holds nothing
    unjudged_limit: float | None = Field(None, ge=0)  # the most to release of a deposit that is not judged
    second_person_above: float | None = Field(None, ge=0)  # such a hold is released by two people only
    counting_tolerance: float | None = Field(
        None, ge=0, le=0.2
    )  # a share, by which a deposit may miss the tills
    cash_float: float | None = Field(None, ge=0)  # what a store may keep back of its takings, in all

    @property
    def tolerance(self) -> float:
        return COUNTING_TOLERANCE if self.counting_tolerance is None else self.counting_tolerance

    def updated(self, other: "Limits") -> Self:
        """With the limits that the other has."""
        return self.model_copy(update=other.model_dump(include={*Limits.model_fields}, exclude_none=True))


class CheckSettings(Limits):
    model: str = "pooled"
    review_share: float = Field(0.01, ge=0.0005, le=0.2)  # of store-days flagged when nothing unusual happens
    calibration_days: int = Field(84, ge=7)
    coverage: Coverage = COVERAGE


class CheckedDays(Settings):
    day: datetime.date | None = None
    since: datetime.date | None = None


class SimulationSettings(Settings):
    stores: int = Field(60, ge=1)
    days: int = Field(400, ge=1)
    first_day: datetime.date = datetime.date(2016, 6, 20)
    seed: int = Field(0, ge=0)
    tills: float = Field(0.3, ge=0, le=1)  # the share of stores that declare their takings


class ForecastSettings(Settings):
    days: Lead = 28
    coverage: Coverage = COVERAGE
    spans: tuple[tuple[datetime.date, datetime.date], ...] = ()  # first and last days, which get a sum
    capacity: Capacity | None = None  # of every store's safe, in the reporting currency
    capacities: dict[str, Capacity] = Field(default_factory=dict)  # of some stores' safes


class TrialSettings(Settings):
    days_ahead: Lead
    every: int = Field(8, ge=1)  # days between two origins, so that each weekday gets its turn
