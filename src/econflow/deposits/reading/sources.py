"""Find the files behind paths, folders and archives, and refuse those that are too large."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from econflow.errors import InputError

MAX_BYTES = 2 * 2**30
RULES = "reading.yaml"
TAKINGS = "takings"  # among the exports, the files and folders whose names start so are the tills'
TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".txt", ".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
# In a folder of exports, files with these names are the tables beside the ledger.
SIDE_TABLES = {
    "stores": ("stores", "filialen"),
    "calendar": ("calendar", "kalender"),
    "rates": ("rates", "kurse"),
    "decisions": ("decisions", "entscheidungen"),
}
_DEFLATE_BEST_RATIO = 1032


@dataclass(frozen=True)
class Origin:
    """Where a table comes from."""

    name: str  # for messages
    within: str  # its path from the folder that was given, as a rule names it
    folder: Path | None = None
    sheet: str = ""  # if its workbook has several

    @property
    def is_takings(self) -> bool:
        return self.within.casefold().startswith(TAKINGS)

    def of_sheet(self, sheet: str) -> "Origin":
        return replace(self, name=f"{self.name}, sheet {sheet}", sheet=sheet)


@dataclass(frozen=True)
class Source:
    origin: Origin
    ending: str
    read: Callable[[], bytes]

    @property
    def name(self) -> str:
        return self.origin.name


def find_sources(path: Path) -> Iterator[Source]:
    """Those of a folder or a zip archive in the order of their names, whatever their endings."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check its name.")
    if not path.is_dir():
        yield from sources_of(path, path.parent)
    for file in files_in(path) if path.is_dir() else ():
        if file.name != RULES and not (file.parent == path and _side_kind(file.name)):
            yield from sources_of(file, path)


def sources_of(file: Path, folder: Path) -> Iterator[Source]:
    origin, ending = Origin(str(file), file.relative_to(folder).as_posix(), folder), file.suffix.lower()
    if ending == ".zip":
        with _unpacking(file), zipfile.ZipFile(file) as archive:
            sizes = {each.filename: each.file_size for each in archive.infolist() if not each.is_dir()}
        refuse_large(str(file), sum(sizes.values()))
        for name in _in_order(sizes):
            member = Origin(f"{file}/{name}", f"{origin.within}/{name}", folder)
            yield Source(member, Path(name).suffix.lower(), partial(_unzip, file, name))
    elif ending == ".gz":
        yield Source(origin, Path(file.stem).suffix.lower(), partial(_gunzip, file))
    else:
        refuse_large(str(file), file.stat().st_size)
        yield Source(origin, ending, file.read_bytes)


def files_in(folder: Path) -> list[Path]:
    inside = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    return [folder / name for name in _in_order(inside)]


def side_table(data: Any, kind: str) -> list[Path] | None:
    """The files of this kind that lie directly in the folders among `data`."""
    folders = [path for path in _paths(data) if path.is_dir()]
    return [
        file for folder in folders for file in sorted(folder.iterdir()) if _side_kind(file.name) == kind
    ] or None


def rule_files(data: Any) -> list[Path]:
    """Those in the folders among `data`, the outer ones first, and those beside its files."""
    found = [
        file
        for path in _paths(data)
        for file in (
            sorted(path.rglob(RULES), key=lambda file: len(file.parts))
            if path.is_dir()
            else [path.parent / RULES]
        )
    ]
    return [file for file in dict.fromkeys(found) if file.is_file()]


def _paths(data: Any) -> list[Path]:
    items = data if isinstance(data, list | tuple) else [data]
    return [Path(item) for item in items if isinstance(item, str | Path)]


def _side_kind(name: str) -> str | None:
    stem, _, ending = name.casefold().partition(".")
    return next(
        (kind for kind, stems in SIDE_TABLES.items() if stem in stems and f".{ending}" in TABLE_ENDINGS), None
    )


def refuse_large(name: str, size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"{name} holds more than {limit // 2**20:,} MB once unpacked, which is the limit. "
            "Split it by year."
        )


def _in_order(names: Iterable[str]) -> list[str]:
    """Without hidden files, and what Excel, Windows and macOS leave behind."""

    def is_leftover(name: str) -> bool:
        parts = PurePosixPath(name.casefold()).parts
        return any(part.startswith((".", "~$", "__macosx", "thumbs.db", "desktop.ini")) for part in parts)

    return sorted((name for name in names if not is_leftover(name)), key=_name_order)


def _name_order(name: str) -> tuple[list[str | int], str]:
    """export-2 comes before export-10, and `day.csv` before `day corrected.csv`."""
    stem = re.sub(r"(\.[a-z]+)+$", "", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", stem))], name


def _unzip(path: Path, member: str) -> bytes:
    with _unpacking(path), zipfile.ZipFile(path) as archive:
        return archive.read(member)


def _gunzip(path: Path) -> bytes:
    with _unpacking(path), gzip.open(path) as stream:
        # gzip does not state its size, so count before keeping anything.
        if path.stat().st_size * _DEFLATE_BEST_RATIO > MAX_BYTES:
            while stream.read(2**24):
                refuse_large(str(path), stream.tell())
            stream.seek(0)
        return stream.read()


@contextmanager
def _unpacking(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} cannot be unpacked ({error}). Export or copy it again.") from None
