"""Check the dataset's last days, with a model fitted before them."""

from pathlib import Path

from econflow.deposits.jobs import check
from econflow.deposits.panel_file import load_features, load_panel
from econflow.deposits.reading.sources import side_table
from econflow.deposits.reports.check_files import check_summary, write_check
from econflow.files import staged, write_metrics
from stages.deposits.dataset import Dataset, run


def stage(dataset: Dataset) -> None:
    params = dataset.params
    panel = load_features(load_panel(dataset.folder / "panel.parquet"), dataset.folder / "features.parquet")
    since = panel.days[-params.checked_days :][0].date()
    decisions = side_table(dataset.entry.path, "decisions")
    result = check(panel, since=since, decisions=decisions, pooled=params.pooled, **dict(params.check))
    with staged(Path(f"reports/deposits/{dataset.name}-check")) as folder:
        write_check(result, folder, title=dataset.name)
    write_metrics(Path(f"metrics/deposits/{dataset.name}-check.json"), check_summary(result), digits=5)


run(stage)
