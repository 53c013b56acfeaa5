"""Everything that one published day was made from."""

import datetime
import hashlib
import json
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from econflow.deposits.settings import CheckSettings, DatasetSettings, PooledSettings
from econflow.errors import InputError
from econflow.files import refuse_newer
from econflow.settings import Settings

VERSION = 2  # which added the book and the listing


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


class Setup(Settings):
    dataset: DatasetSettings
    pooled: PooledSettings
    check: CheckSettings
    model_settings: dict[str, Any] = Field(default_factory=dict)  # of a model other than pooled


class Inputs(Settings):
    """Files by the SHA-256 of their content, under which the backup keeps them."""

    # By their names within the dataset's folder. From version 2 on, that list is itself a kept file.
    exports: dict[str, str] = Field(default_factory=dict)
    listing: str | None = None
    rates: str | None = None  # as fetched
    complete_through: datetime.date


class Record(Settings):
    version: int = VERSION
    econflow: str
    day: datetime.date
    revision: int
    day_hash: str  # of the day's own deposits; if it changes, the day is checked again
    takings_hash: str = ""  # likewise of the tills' figures, while the day is recent
    data_hash: str
    model_hash: str
    settings_hash: str
    inputs: Inputs
    setup: Setup
    calibrated_through: datetime.date
    summary: dict[str, Any]
    short_exports: dict[str, str]  # the chain or region whose export seems missing or cut, and why
    sequence: int = 0  # the order in which the records were published; each goes on from the last one's book
    book_before: str | None = None  # its hash
    book: str | None = None
    currency_hash: str = ""  # of each store's; a model of other currencies does not serve
    doubts: list[str] = Field(default_factory=list)  # why some deposits were not checked
    without_rates: list[str] = Field(default_factory=list)  # currencies
    outputs: dict[str, str]  # the hash of each published file

    @property
    def name(self) -> str:
        return f"{self.day}-r{self.revision}"

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            values = json.loads(path.read_bytes())
            refuse_newer(path, values["version"], VERSION)
        except (json.JSONDecodeError, KeyError, TypeError):
            raise InputError(f"{path} is damaged. Restore it from its copy in data/daily.") from None
        return cls(**values)

    def as_text(self) -> str:
        return self.model_dump_json(indent=2) + "\n"
