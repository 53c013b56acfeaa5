"""reading.yaml: a list of rules, each with the files that it is for and how to read them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, field_validator

from econflow.deposits.reading.questions import UNANSWERED, kind_of
from econflow.deposits.reading.sources import Origin, rule_files
from econflow.deposits.reading.words import CASH, plain
from econflow.deposits.settings import ReadSettings
from econflow.errors import InputError
from econflow.files import refuse_newer, write_bytes

VERSION = 1
_OF_THE_RUN = ("quarantine", "complete_through")


class FileSettings(ReadSettings):
    """With the settings that have no option."""

    skip: bool | None = None  # false reads a hidden sheet
    titles: Literal["check", "skip"] = "check"  # the totals and balances above the header
    quotes: bool = True
    order: Literal["first", "last"] | None = None  # among the files that overlap
    rename: dict[str, str] = Field(default_factory=dict)  # a column's header: another, or "skip"
    # By column and value: what becomes of such rows.
    meanings: dict[str, dict[str, Literal["add", "subtract", "skip"]]] = Field(default_factory=dict)
    usual_decimal: Literal[".", ","] | None = None  # in the other files of its kind
    alike_ids: Literal["same", "different"] | None = None  # stores whose ids differ in zeros, case or spaces
    symbols: dict[str, str] = Field(default_factory=dict)  # such as $: the currency
    same_stores: dict[str, str] = Field(default_factory=dict)  # an id: the store's true one
    # For bank statements: the store of an account, of a text in the reference, or a pattern's group in that.
    accounts: dict[str, str] = Field(default_factory=dict)
    references: dict[str, str] = Field(default_factory=dict)
    store_pattern: str | None = None
    debits: Literal["subtract", "skip"] | None = None  # on a store's account, other than reversals

    @field_validator("store_pattern")
    @classmethod
    def _is_pattern(cls, pattern: str | None) -> str | None:
        try:
            return pattern and re.compile(pattern).pattern
        except re.error as error:
            raise ValueError(f"{pattern!r} is no regular expression: {error}.") from None


class _Rule(FileSettings):
    files: str = "*"
    sheets: str = "*"
    columns: tuple[str, ...] = ()
    format_version: int = VERSION

    def holds_for(self, origin: Origin, header: list[str]) -> bool:
        names = (origin.within, origin.within.rpartition("/")[2])
        return (
            any(fnmatchcase(name, self.files) for name in names)
            and fnmatchcase(origin.sheet, self.sheets)
            and (not self.columns or {*map(plain, kind_of(self.columns))} == {*map(plain, kind_of(header))})
        )

    def without(self, *names: str) -> Self:
        return type(self)(**self.model_dump(exclude={*names}, exclude_unset=True))

    @property
    def is_general(self) -> bool:
        return not self.model_fields_set & {"files", "sheets", "columns"}


@dataclass(frozen=True)
class Rules:
    """A later rule overrides an earlier one, and the options override them all."""

    options: ReadSettings
    rules: list[tuple[Path | None, _Rule]]  # each with the folder that it is confined to
    of_tills: bool = False

    @classmethod
    def of(cls, data: Any, options: ReadSettings, given: str | Path | None = None) -> Self:
        """Those that lie with the exports, and then those `given`."""
        found: list[tuple[Path | None, _Rule]] = [
            (path.parent, rule) for path in rule_files(data) for rule in _read(path)
        ]
        return cls(options, found + [(None, rule) for rule in (_read(Path(given)) if given else ())])

    @property
    def general(self) -> FileSettings:
        """What holds for all files, and for the tables beside them."""
        return self._merged(rule for _, rule in self.rules if rule.is_general)

    @cached_property
    def column_names(self) -> list[str]:
        """Those that the user has named, by which a header is known."""
        settings = [self.options, *(rule for _, rule in self.rules)]
        chosen = [
            name
            for each in settings
            for name in (each.store_column, each.date_column, each.amount_column, *each.facts)
        ]
        return [name for name in chosen if name] + sorted(CASH) * self.of_tills

    def for_table(self, origin: Origin, header: list[str] | None = None) -> FileSettings:
        """Without its `header`, a file is known only by its name."""
        settings = self._merged(
            rule
            for folder, rule in self.rules
            if (folder is None or Path(origin.name).is_relative_to(folder))
            and rule.holds_for(origin, header or [])
        )
        cash = [name.strip() for name in header or () if self.of_tills and plain(name) in CASH]
        is_plain = len(cash) == 1 and not settings.amount_column
        return settings.model_copy(update={"amount_column": cash[0]}) if is_plain else settings

    def _merged(self, rules: Iterable[_Rule]) -> FileSettings:
        values: dict[str, Any] = {}
        for rule in rules:
            _update(values, rule.model_dump(include={*FileSettings.model_fields}, exclude_unset=True))
        options = {name: getattr(self.options, name) for name in ReadSettings.model_fields}
        given = {
            name: each for name, each in options.items() if each != ReadSettings.model_fields[name].default
        }
        return FileSettings.model_construct(**values | given)


def _update(values: dict[str, Any], later: dict[str, Any]) -> None:
    for key, value in later.items():
        if isinstance(value, dict):
            _update(values.setdefault(key, {}), value)
        else:
            values[key] = value


def add_rule(path: Path, rule: str) -> None:
    """Below the file's own text, and only if the result is valid."""
    before = path.read_bytes() if path.exists() else f"- format_version: {VERSION}".encode()
    _parse(path, after := before.rstrip() + f"\n{rule}\n".encode())
    write_bytes(path, after)


def _read(path: Path) -> list[_Rule]:
    return _parse(path, path.read_bytes())


def _parse(path: Path, text: bytes) -> list[_Rule]:
    """Every value is taken as text, so that 007, NO and 22:00 need no quotes."""
    try:
        content = yaml.load(text, yaml.BaseLoader) or []
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    rules = []
    for number, values in enumerate(content if isinstance(content, list) else [content], 1):
        if not isinstance(values, dict):
            raise InputError(f"{path}, rule {number}: write a setting and its value, as in `- decimal: ','`.")
        if str(version := values.get("format_version", "")).isdigit():
            refuse_newer(path, int(version), VERSION)
        for name in values.keys() & _OF_THE_RUN:
            raise InputError(f"{path}, rule {number}: `{name}` is an option of the run. Give it there.")
        try:
            rules.append(_Rule(**_answered(values)))
        except InputError as error:
            raise InputError(f"{path}, rule {number}: {error}") from None
    return rules


def _answered(values: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _answered(value) if isinstance(value, dict) else value
        for key, value in values.items()
        if value != UNANSWERED
    }
