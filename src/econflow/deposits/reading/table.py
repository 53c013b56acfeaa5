"""A file's cells under their column names, before they are given any meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from econflow.deposits.panel import Array
from econflow.errors import InputError

HEADER_WITHIN = 60
MAX_ROWS = 50_000_000

IsKnownName = Callable[[str], bool]


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    columns: list[pa.ChunkedArray]  # text, or typed if the format has types
    first_line: int = 1  # of the first row
    malformed: dict[int, str] = field(default_factory=dict)  # row: what is wrong with it as a whole
    numbers: dict[int, Array] = field(default_factory=dict)  # column: a workbook's numeric cells, else NaN
    origin: Array | None = None  # each row's row in the file, if the table was reshaped

    def __len__(self) -> int:
        return len(self.columns[0])

    def lines(self, rows: Array) -> Array:
        return self.first_line + (rows if self.origin is None else self.origin[rows])

    def text(self, column: int) -> pa.ChunkedArray:
        try:
            return pc.fill_null(self.columns[column].cast(pa.string()), "")
        except pa.ArrowException:
            kind = self.columns[column].type
            raise InputError(
                f"{self.name}: column '{self.header[column]}' holds {kind}, not plain values."
            ) from None

    def cell(self, row: int, column: int) -> str:
        value = self.columns[column][int(row)].as_py()
        return "" if value is None else str(value)

    def filled_cells(self, rows: Array) -> Array:
        """For each of these rows, how many of its cells are not blank."""
        count = np.zeros(len(rows), dtype=int)
        for column in self.columns:
            cells = column.take(rows)
            filled = (
                pc.not_equal(pc.utf8_trim_whitespace(cells), "")
                if cells.type == pa.string()
                else cells.is_valid()
            )
            count += pc.fill_null(filled, False).to_numpy()
        return count


def find_header(name: str, rows: Sequence[Sequence[str]], is_known: IsKnownName) -> int:
    """The first of the rows with the most known column names, and among those with the most cells."""
    rows = rows[:HEADER_WITHIN]
    scores = [(sum(map(is_known, row)), sum(bool(cell.strip()) for cell in row)) for row in rows]
    if not any(filled for _, filled in scores):
        raise InputError(f"{name} is empty. Export it again, with a header row and at least one row below.")
    return scores.index(max(scores))


def refuse_long(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"{name} has {rows:,} rows, and the limit is {MAX_ROWS:,}. Split it, or sum it by day."
        )
