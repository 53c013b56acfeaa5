"""Compute the features that fit nothing."""

from econflow.deposits.features import with_features
from econflow.deposits.panel_file import load_panel, save_features
from stages.deposits.dataset import Dataset, run


def stage(dataset: Dataset) -> None:
    panel = load_panel(dataset.folder / "panel.parquet")
    save_features(with_features(panel), dataset.folder / "features.parquet")


run(stage)
