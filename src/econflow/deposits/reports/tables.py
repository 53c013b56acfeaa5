"""Write CSV in which users' text stays text."""

from pathlib import Path

import pandas as pd

DECIMALS = {"chance": 4, "rate": 6, "coverage": 4, "smallest_shortfall": 3, "share": 4, "transit_age": 0}


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    """Money to the cent. Payments are exact as they are."""
    if "release" in table:
        return table
    return table.round({name: DECIMALS.get(name, 2) for name in table.select_dtypes(float)})


def write_csv(table: pd.DataFrame, path: Path) -> None:
    Path(path).write_bytes(csv_text(table).encode())


def csv_text(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which our reader removes."""
    text = table.infer_objects().select_dtypes("str")
    safe = {
        name: column.str.replace(r"^('*[=+\-@]|'\d+$)", r"'\1", regex=True) for name, column in text.items()
    }
    return rounded(table).assign(**safe).to_csv(index=False, lineterminator="\n", date_format="%Y-%m-%d")
