"""Rows as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from econflow.files import SIGNIFICANT_DIGITS


def csv_text(rows: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)])
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{round(value, 12):z.{SIGNIFICANT_DIGITS + 2}g}"
    # A spreadsheet would run a name that begins like a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value
