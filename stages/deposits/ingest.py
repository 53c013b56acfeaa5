"""Read a dataset's exports into a panel, each store in its own currency."""

from econflow.deposits.ingesting.exports import ingest_exports
from econflow.deposits.panel_file import save_panel
from econflow.deposits.reports.tables import write_csv
from econflow.files import staged, write_text
from stages.deposits.dataset import Dataset, run


def stage(dataset: Dataset) -> None:
    ingested = ingest_exports(dataset.entry.path, dataset.entry)
    with staged(dataset.folder / "ingested") as folder:
        save_panel(ingested.panel, folder / "panel.parquet")
        write_csv(ingested.quarantine, folder / "quarantine.csv")
        write_text(folder / "summary.txt", f"{ingested.summary}\n")
    print(ingested.summary)


run(stage)
