"""Add the rates to the reporting currency."""

from econflow.deposits.inputs import converted
from econflow.deposits.panel_file import load_panel, save_panel
from econflow.deposits.reading.sources import side_table
from stages.deposits.dataset import Dataset, run


def stage(dataset: Dataset) -> None:
    entry = dataset.entry
    panel = load_panel(dataset.folder / "ingested/panel.parquet")
    save_panel(
        converted(panel, entry.report_in, entry, side_table(entry.path, "rates")),
        dataset.folder / "panel.parquet",
    )


run(stage)
