"""A folder that only grows: every input, model, book and record of the daily check.

DVC tracks it as a whole. A file is kept under its SHA-256, whole or as its differences from an earlier one.
"""

import hashlib
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from econflow.deposits.checking.book import Book
from econflow.deposits.daily.deltas import applied, delta
from econflow.deposits.storage.book_text import book_from_text, book_text
from econflow.errors import InputError
from econflow.files import write_bytes

WORTH_A_DELTA = 0.25  # the most that it may have of the content's size
_HASH_DIGITS = 64


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Backup:
    folder: Path
    _used: set[str] = field(default_factory=set, compare=False)

    @property
    def cache(self) -> Path:
        """What spares a run work, such as whole copies of the latest differences. It can be deleted."""
        return self.folder.with_name(f".{self.folder.name}-cache")

    def keep(self, content: bytes, like: str | None = None) -> str:
        """Returns its hash. It may be much `like` the file with that one."""
        name = hashlib.sha256(content).hexdigest()
        self._used.add(name)
        if self._whole(name).exists() or self._delta(name).exists():
            return name
        is_text = like and 0 not in content[:4096]
        changes = delta(self.file(like).read_bytes(), content) if like and is_text else content
        if like and len(changes) < WORTH_A_DELTA * len(content):
            write_bytes(self._delta(name), like.encode() + changes)
            write_bytes(self.cache / name, content)
        else:
            write_bytes(self._whole(name), content)
        return name

    def file(self, name: str) -> Path:
        self._used.add(name)
        changes, base = [], name
        while not (path := next(filter(Path.exists, (self._whole(base), self.cache / base)), None)):
            if not self._delta(base).exists():
                raise InputError(f"{self._whole(base)} is missing. {self._remedy}")
            changes.append(self._delta(base).read_bytes())
            base = changes[-1][:_HASH_DIGITS].decode(errors="replace")
        if not changes:
            return path
        lines = path.read_bytes().splitlines(keepends=True)
        with suppress(zlib.error):  # the hash tells
            for each in reversed(changes):
                lines = applied(lines, each[_HASH_DIGITS:])
        if hashlib.sha256(content := b"".join(lines)).hexdigest() != name:
            raise InputError(f"{self._delta(name)} is damaged, or a file that it rests on. {self._remedy}")
        write_bytes(self.cache / name, content)
        return self.cache / name

    def trim_cache(self) -> None:
        for file in list(self.cache.glob("[0-9a-f]*")):
            if file.name not in self._used:
                file.unlink()

    @contextmanager
    def laid_out(self, files: dict[str, str]) -> Iterator[Path]:
        """A temporary folder with the kept files under their own names. Its path is the same in each run."""
        shutil.rmtree(scratch := self.folder / ".partial-exports", ignore_errors=True)
        scratch.mkdir(parents=True)
        try:
            for name, kept in files.items():
                if not (path := scratch / name).resolve().is_relative_to(scratch.resolve()):
                    raise InputError(f"A record names the file {name}, which is outside the exports' folder.")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.hardlink_to(self.file(kept))
            yield scratch
        finally:
            shutil.rmtree(scratch)

    def add_records(self, paths: dict[str, Path]) -> None:
        for name, published in paths.items():
            if not (path := self.folder / f"records/{name}.json").exists():
                write_bytes(path, published.read_bytes())

    def keep_book(self, book: Book, like: str | None = None) -> str:
        return self.keep(book_text(book), like)

    def book(self, name: str | None) -> Book:
        return book_from_text(self.file(name)) if name else Book()

    def record_paths(self) -> dict[str, Path]:
        return {path.stem: path for path in self.folder.glob("records/*.json")}

    @property
    def _remedy(self) -> str:
        return f"Restore it with `dvc pull {self.folder}.dvc`."

    def _whole(self, name: str) -> Path:
        return self.folder / "files" / name

    def _delta(self, name: str) -> Path:
        return self.folder / "files" / f"{name}.delta"
