"""Read one sheet of a workbook."""

import datetime
import io
import re
import zipfile
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from econflow.deposits.reading.sources import refuse_large
from econflow.deposits.reading.table import HEADER_WITHIN, IsKnownName, Table, find_header
from econflow.errors import InputError, did_you_mean

MAX_UNPACKED_BYTES = 2**29
MAX_CELLS = 30_000_000


def read_workbook(name: str, data: bytes, is_known: IsKnownName, sheet: str | None) -> Table:
    try:
        _refuse_oversized(name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{name} has no sheet '{sheet}'. {did_you_mean(sheet, book.sheet_names)}")
        visible = [entry.name for entry in book.sheets_metadata if entry.visible == SheetVisibleEnum.Visible]
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False)
            for title in ([sheet] if sheet else visible)
        }
        tops = {
            title: _texts(cells.to_python(skip_empty_area=False, nrows=HEADER_WITHIN))
            for title, cells in sheets.items()
        }
        title = _choose_sheet(name, tops, is_known)
        rows = sheets[title].to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save it again, without a password."
        ) from None
    top = find_header(name, tops[title], is_known)
    columns = [column[1:] for column in zip(*rows[top:], strict=True)]
    numbers = {
        index: np.array([cell if type(cell) in (float, int) else np.nan for cell in column], dtype=float)
        for index, column in enumerate(columns)
    }
    return Table(name, tops[title][top], list(map(_text_column, columns)), top + 2, numbers=numbers)


def _choose_sheet(name: str, tops: dict[str, list[list[str]]], is_known: IsKnownName) -> str:
    known = {
        title: max((sum(map(is_known, row)) for row in rows), default=-1) for title, rows in tops.items()
    }
    # Three known names make a table, even if another sheet has more.
    tables = [title for title, count in known.items() if count >= min(3, max(known.values()))]
    if len(tables) > 1 and max(known.values()) >= 0:
        raise InputError(
            f"{name} has several sheets that may hold the table: {', '.join(tables)}. Choose with --sheet."
        )
    return tables[0]


def _texts(rows: list[list[Any]]) -> list[list[str]]:
    return [list(map(_text, row)) for row in rows]


def _text(cell: Any) -> str:
    return str(int(cell)) if type(cell) is float and cell.is_integer() else str(cell)


def _text_column(cells: tuple[Any, ...]) -> pa.ChunkedArray:
    # A time of midnight comes as a bare date.
    midnight = " 00:00" if any(type(cell) is datetime.datetime for cell in cells) else ""
    texts = [f"{cell}{midnight}" if type(cell) is datetime.date else _text(cell) for cell in cells]
    return pa.chunked_array([texts], pa.string())


def _refuse_oversized(name: str, data: bytes) -> None:
    """The library holds every cell up to the farthest one, so look at the stated extent first."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        refuse_large(name, sum(member.file_size for member in archive.infolist()), MAX_UNPACKED_BYTES)
        for member in archive.namelist():
            extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', archive.open(member).read(4096))
            if extent:
                columns = sum((letter - 64) * 26**power for power, letter in enumerate(extent[1][::-1]))
                if columns * int(extent[2]) > MAX_CELLS:
                    raise InputError(
                        f"{name} has a sheet that reaches to {extent[1].decode()}{extent[2].decode()}, "
                        "past the limit "
                        f"of {MAX_CELLS:,} cells. Delete stray cells, or save the sheet as CSV."
                    )
