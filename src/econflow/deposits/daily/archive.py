"""The published results: a folder for each day and revision, which appears whole and never changes."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from econflow.deposits.daily.record import Record
from econflow.files import flush, write_text
from econflow.pages import render_page

RECORD = "record.json"


@dataclass(frozen=True)
class Archive:
    folder: Path

    def record_paths(self) -> dict[str, Path]:
        return {path.parent.name: path for path in self.folder.glob(f"[0-9]*/{RECORD}")}

    @property
    def forecast(self) -> Path:
        """The one folder that is replaced."""
        return self.folder / "forecast"

    def place(self, record: Record) -> Path:
        return self.folder / record.name

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder to fill and then to `publish`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".partial-") as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            yield draft

    def publish(self, draft: Path, record: Record) -> None:
        write_text(draft / RECORD, record.as_text())
        flush(draft)
        draft.rename(self.place(record))

    def write_index(self, records: list[Record]) -> None:
        """Of those that are in this folder, the newest first."""
        if present := [record for record in reversed(records) if self.place(record).exists()]:
            write_text(
                self.folder / "index.html",
                render_page(
                    __package__,
                    "archive.html",
                    name=self.folder.name,
                    records=present,
                    has_forecast=self.forecast.exists(),
                ),
            )

    def is_announced(self, record: Record) -> bool:
        return (self.folder / ".announced" / record.name).exists()

    def mark_announced(self, record: Record) -> None:
        write_text(self.folder / ".announced" / record.name, "")
