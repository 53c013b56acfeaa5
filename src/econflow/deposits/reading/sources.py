"""Find the files behind paths, folders and archives, and refuse those that are too large."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from econflow.errors import InputError

MAX_BYTES = 2 * 2**30
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".txt", ".parquet", ".pq", *WORKBOOK_ENDINGS)
# In a folder of exports, files with these names are no exports.
SIDE_TABLES = {
    "stores": ("stores", "filialen"),
    "calendar": ("calendar", "kalender"),
    "rates": ("rates", "kurse"),
    "decisions": ("decisions", "entscheidungen"),
}
_DEFLATE_BEST_RATIO = 1032


@dataclass(frozen=True)
class Source:
    name: str
    ending: str
    read: Callable[[], bytes]


def find_sources(paths: Iterable[str | Path]) -> Iterator[Source]:
    """The tables in the order given; those of a folder or a zip archive in the order of their names."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from find_sources(exports_in(path))
        elif not path.exists():
            raise InputError(f"There is no file or folder {path}. Check its name.")
        elif path.suffix.lower() == ".zip":
            with _unpacking(path), zipfile.ZipFile(path) as archive:
                sizes = {member.filename: member.file_size for member in archive.infolist()}
            refuse_large(str(path), sum(sizes.values()))
            for name in _tables_among(sizes, path):
                yield Source(f"{path}/{name}", Path(name).suffix.lower(), partial(_unzip, path, name))
        elif path.suffix.lower() == ".gz":
            yield Source(str(path), Path(path.stem).suffix.lower(), partial(_gunzip, path))
        else:
            refuse_large(str(path), path.stat().st_size)
            yield Source(str(path), path.suffix.lower(), path.read_bytes)


def exports_in(folder: Path) -> list[Path]:
    inside = [file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()]
    exports = [name for name in inside if _side_kind(name) is None]
    return [folder / name for name in _tables_among(exports, folder, ".gz", ".zip")]


def side_table(data: Any, kind: str) -> list[Path] | None:
    """The files of this kind that lie directly in the folders among `data`."""
    items = data if isinstance(data, list | tuple) else [data]
    folders = [Path(item) for item in items if isinstance(item, str | Path) and Path(item).is_dir()]
    return [
        file for folder in folders for file in sorted(folder.iterdir()) if _side_kind(file.name) == kind
    ] or None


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


def _tables_among(names: Iterable[str], place: Path, *more_endings: str) -> list[str]:
    def is_table(name: str) -> bool:
        # Hidden files, and what Excel and macOS leave behind.
        stray = any(part.startswith((".", "~$", "__MACOSX")) for part in PurePosixPath(name).parts)
        return not stray and name.lower().endswith(TABLE_ENDINGS + more_endings)

    tables = sorted(filter(is_table, names), key=_name_order)
    if not tables:
        raise InputError(f"{place} holds no CSV, Excel or Parquet file. Put the exports there.")
    return tables


def _name_order(name: str) -> list[str | int]:
    """export-2 comes before export-10, and `day.csv` before `day corrected.csv`."""
    stem = re.sub(r"(\.[a-z]+)+$", "", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", stem))]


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
