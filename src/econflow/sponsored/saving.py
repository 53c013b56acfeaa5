"""Save the study's tables."""

from pathlib import Path

from econflow.sponsored.study import Tables


def save_tables(tables: Tables, folder: Path) -> None:
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, float_format="%.10g", lineterminator="\n")
