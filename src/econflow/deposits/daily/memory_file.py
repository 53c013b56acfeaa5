"""Carry the reader's memory from one run to the next, in a local file that is never backed up."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from econflow.deposits import reading
from econflow.deposits.daily.record import digest
from econflow.deposits.reading.memory import Memory
from econflow.deposits.reading.rules import Rules
from econflow.files import atomic


@contextmanager
def remembering(path: Path, rules: Rules) -> Iterator[Memory]:
    """The file is void once it is damaged, or the rules or the reader have changed."""
    conditions = digest(
        [
            rules.options.model_dump(exclude={"complete_through"}),
            [(folder, rule.model_dump(exclude_unset=True)) for folder, rule in rules.rules],
            version("econflow"),
            [file.stat().st_mtime_ns for file in sorted(Path(reading.__file__).parent.rglob("*.py"))],
        ]
    )
    memory = Memory(rules, {})
    with suppress(OSError, pa.ArrowException):
        for row in pq.ParquetFile(path, page_checksum_verification=True).read().to_pylist():
            if row.get("conditions") == conditions:
                memory.earlier.setdefault(row["key"], []).append((row["about"], row["rows"]))
    yield memory
    if memory.used != memory.earlier:
        rows = [
            {"conditions": conditions, "key": key, "about": about, "rows": content}
            for key, ledgers in memory.used.items()
            for about, content in ledgers
        ]
        with atomic(path) as partial:
            pq.write_table(pa.Table.from_pylist(rows), partial, write_page_checksum=True)
