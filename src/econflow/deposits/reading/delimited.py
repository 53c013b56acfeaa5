"""Read CSV and its relatives, with every cell as text."""

import csv
import io
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import CharsetMatch, from_bytes

from econflow.deposits.reading.questions import AmbiguousFormatError
from econflow.deposits.reading.rules import FileSettings
from econflow.deposits.reading.sources import Origin
from econflow.deposits.reading.table import (
    HEADER_WITHIN,
    IsKnownName,
    Table,
    find_header,
    header_score,
    refuse_long,
)
from econflow.errors import InputError

NARROW, WIDE = ["utf_8", "cp1252", "cp1250"], ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
DELIMITERS = ";\t|,"  # the comma last, since it also stands within values
SAMPLE_BYTES = 2**23
TOO_MANY_CELLS = "the row has more cells than the header. Is a separator inside a value without quotes?"
CUT_OFF = "the file ends in the middle of this row"
_THREE_LETTERS = re.compile(r"(?=[^\W\d_²³¹¼½¾]{3})")


def read_delimited(origin: Origin, data: bytes, is_known: IsKnownName, settings: FileSettings) -> Table:
    data = as_utf8(origin.name, data, settings.encoding).removeprefix(b"\xef\xbb\xbf")
    lines = [
        line.decode(errors="ignore") for line in data[:SAMPLE_BYTES].splitlines(keepends=True)[:HEADER_WITHIN]
    ]
    if not "".join(lines).strip():
        return Table(origin, [], [])
    try:
        delimiter = {"tab": "\t"}.get(settings.delimiter or "", settings.delimiter) or max(
            DELIMITERS, key=lambda delimiter: _fit(lines, delimiter, is_known)
        )
        # Line by line, so that a stray quote in a title does not swallow the header.
        rows = [_split(line, delimiter) for line in lines]
        top = find_header(rows, is_known)
        reader = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=True)
        header, titles = next(reader), rows[:top]
        top += reader.line_num
        width = max(len(header), int(np.median([len(row) for row in rows[top:]] or [0])))
        while header and not header[-1].strip():
            header.pop()
        body = pa.py_buffer(data)[len("".join(lines[:top]).encode()) :]
        quoted = settings.quotes and b'"' in data
        columns, malformed = _read_body(body, delimiter, width, quoted, len(header))
    except (pa.ArrowInvalid, csv.Error) as error:
        raise InputError(
            f"{origin.name} cannot be read as CSV ({str(error).splitlines()[0][:120]}). "
            "Look for a quote that is not closed, or export it again."
        ) from None
    refuse_long(origin.name, len(columns[0]))
    if quoted and data.count(b"\n") > top + len(columns[0]) - (data[-1:] != b"\n"):
        _refuse_swallowed_rows(columns, delimiter, len(header), top)
    for surplus in columns[len(header) :]:
        filled = pc.not_equal(pc.utf8_trim_whitespace(surplus), "").to_numpy()
        malformed |= dict.fromkeys(np.flatnonzero(filled).tolist(), TOO_MANY_CELLS)
    ends_open = data[-1:] not in b'\r\n"'
    return Table(
        origin, header, columns[: len(header)], top + 1, malformed, titles=titles, ends_open=ends_open
    )


def as_utf8(name: str, data: bytes, encoding: str | None) -> bytes:
    # On short files the library's ranking is a guess. But a wide header has zeros, valid UTF-8 is no
    # accident, and the wrong code page puts signs into words.
    candidates = [encoding] if encoding else WIDE if 0 in data[:8] else NARROW
    matches = from_bytes(data, cp_isolation=candidates, threshold=9, preemptive_behaviour=False)
    decoded = max(matches, key=_plausibility, default=None)
    if decoded is None or (decoded.encoding in NARROW and 0 in data[:SAMPLE_BYTES]):
        raise InputError(f"{name} is no text in {encoding or 'a usual encoding'}. Save it as CSV in UTF-8.")
    return data if decoded.encoding == "utf_8" else decoded.output()


def _plausibility(match: CharsetMatch) -> tuple[float, bool]:
    if match.encoding not in NARROW[1:]:
        return np.inf, False
    return len(_THREE_LETTERS.findall(str(match)[: 2**17])), match.encoding == "cp1252"


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader(io.StringIO(line, newline=""), delimiter=delimiter, skipinitialspace=True), [])


def _fit(lines: list[str], delimiter: str, is_known: IsKnownName) -> tuple[int, int, int]:
    """The right delimiter shows the most known names, and gives the most rows the header's width."""
    if not any(delimiter in line for line in lines):
        return -1, 0, 0
    rows = [_split(line[:2000], delimiter) for line in lines]
    header = rows[find_header(rows, is_known)]
    alike = sum(len(row) == len(header) > 1 for row in rows)
    return header_score(header, is_known)[0] * (len(header) > 1), alike, len(header)


def _refuse_swallowed_rows(columns: list[pa.ChunkedArray], delimiter: str, width: int, top: int) -> None:
    """A value may have several lines, but none that looks like a row of its own."""
    a_row = (
        rf"\n(?:[^\n{re.escape(delimiter)}]*{re.escape(delimiter)}){{{min(max(width - 2, 1), 100)}}}[^\n]*\d"
    )
    for column in columns:
        if (row := pc.index(pc.match_substring_regex(column, a_row), True).as_py()) >= 0:
            raise AmbiguousFormatError(
                f"a quote that opens on line {top + row + 1} takes in further rows: "
                f"{column[row].as_py()[:80]!r}. Close it, or have quotes read as plain text.",
                "quotes",
                ["false"],
            )


def _read_body(
    body: pa.Buffer, delimiter: str, width: int, quoted: bool, named: int
) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    """`named` of the columns have a header."""
    names = [str(index) for index in range(max(width, 1))]
    if not body.size:
        return [pa.chunked_array([], pa.string()) for _ in names], {}
    uneven: list[tuple[int, str]] = []

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append((row.number, row.text))
        return "skip"

    def read(threads: bool) -> pa.Table:
        uneven.clear()
        return pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=threads, block_size=SAMPLE_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char=quoted and '"',
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=keep,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )

    table = read(threads=True)
    if not uneven:
        return table.columns, {}
    table = read(threads=False)  # only one thread knows the rows' numbers
    places = np.array([number - 1 for number, _ in uneven])
    rows = [_whole_row(_split(text, delimiter), named) for _, text in uneven]
    malformed = {
        int(place): TOO_MANY_CELLS
        for place, row in zip(places, rows, strict=True)
        if "".join(row[width:]).strip()
    }
    if places[-1] == len(table) + len(places) - 1 and len(rows[-1]) < named and body[-1] not in b"\r\n":
        malformed[int(places[-1])] = CUT_OFF
    padded = [[row[column] if column < len(row) else "" for row in rows] for column in range(width)]
    order = np.insert(
        np.arange(len(table)), places - np.arange(len(places)), len(table) + np.arange(len(places))
    )
    return pa.concat_tables([table, pa.table(padded, names)]).take(order).columns, malformed


def _whole_row(cells: list[str], width: int) -> list[str]:
    """A row that was quoted as a whole, or added with another delimiter, has come as one cell."""
    splits = (_split(cells[0], delimiter) for delimiter in DELIMITERS) if len(cells) == 1 else ()
    return next((split for split in splits if len(split) == width), cells)
