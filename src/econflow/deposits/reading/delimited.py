"""Read CSV and its relatives, with every cell as text."""

import csv
import io
import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes
from clevercsv import Detector
from clevercsv.exceptions import Error as SniffError

from econflow.deposits.reading.table import HEADER_WITHIN, IsKnownName, Table, find_header, refuse_long
from econflow.errors import InputError

NARROW, WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
DELIMITERS = ",;\t|"
SAMPLE_BYTES = 2**23
TOO_MANY_CELLS = "the row has more cells than the header. Is a separator inside a value without quotes?"
CUT_OFF = "the file ends in the middle of this row"


def read_delimited(name: str, data: bytes, is_known: IsKnownName) -> Table:
    # On short files the library's ranking is a guess. But a wide header has zeros, and valid UTF-8 is no
    # accident.
    matches = from_bytes(
        data, cp_isolation=WIDE if 0 in data[:8] else NARROW, threshold=9, preemptive_behaviour=False
    )
    decoded = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if decoded is None:
        raise InputError(f"{name} is no text in a usual encoding. Save it as CSV in UTF-8.")
    data = data if decoded.encoding == "utf_8" else decoded.output()
    del decoded, matches
    data = data.removeprefix(b"\xef\xbb\xbf")
    lines = [
        line.decode(errors="ignore") for line in data[:SAMPLE_BYTES].splitlines(keepends=True)[:HEADER_WITHIN]
    ]
    try:
        delimiter = _sniff(lines)
        # Line by line, so that a stray quote in a title does not swallow the header.
        rows = [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in lines]
        top = find_header(name, rows, is_known)
        reader = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=True)
        header = next(reader)
        top += reader.line_num
        while not header[-1].strip():
            header.pop()
        width = max(len(header), int(np.median([len(row) for row in rows[top:]] or [0])))
        body = pa.py_buffer(data)[len("".join(lines[:top]).encode()) :]
        columns, malformed = _read_body(body, delimiter, width, quoted=b'"' in data)
    except (pa.ArrowInvalid, csv.Error, SniffError) as error:
        reason = str(error).splitlines()[0][:120]
        raise InputError(
            f"{name} cannot be read as CSV ({reason}). Look for a quote that is not closed, "
            "or export it again."
        ) from None
    refuse_long(name, len(columns[0]))
    for surplus in columns[len(header) :]:
        filled = pc.not_equal(pc.utf8_trim_whitespace(surplus), "").to_numpy()
        malformed |= dict.fromkeys(np.flatnonzero(filled).tolist(), TOO_MANY_CELLS)
    return Table(name, header, columns[: len(header)], top + 1, malformed)


def _sniff(lines: list[str]) -> str:
    sample = "".join(line[:500].rstrip("\r\n") + "\n" for line in lines[:25] if line.strip())
    dialect = Detector().detect(sample, delimiters=list(DELIMITERS)) if sample else None
    return dialect.delimiter if dialect and dialect.delimiter else max(DELIMITERS, key=sample.count)


def _read_body(
    body: pa.Buffer, delimiter: str, width: int, quoted: bool
) -> tuple[list[pa.ChunkedArray], dict[int, str]]:
    names = [str(index) for index in range(width)]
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
    rows = [
        next(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True), [])
        for _, text in uneven
    ]
    malformed = {
        int(place): TOO_MANY_CELLS
        for place, row in zip(places, rows, strict=True)
        if "".join(row[width:]).strip()
    }
    if places[-1] == len(table) + len(places) - 1 and len(rows[-1]) < width and body[-1] not in b"\r\n":
        malformed[int(places[-1])] = CUT_OFF
    padded = list(
        zip(
            *(itertools.islice(itertools.chain(row, itertools.repeat("")), width) for row in rows),
            strict=True,
        )
    )
    order = np.insert(
        np.arange(len(table)), places - np.arange(len(places)), len(table) + np.arange(len(places))
    )
    return pa.concat_tables([table, pa.table(list(map(list, padded)), names)]).take(order).columns, malformed
