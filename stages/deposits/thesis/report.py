"""The study's page and metrics for one dataset."""

from pathlib import Path

import pandas as pd

from econflow import write_metrics, write_text
from econflow.deposits.thesis import Study, study_metrics, study_page
from stages.deposits.thesis.params import Params, kept_tuning, result_path, run


def stage(params: Params, dataset: str) -> None:
    errors = {each: pd.read_parquet(result_path(dataset, *each)) for each in params.runs}
    curves = {
        method: pd.read_parquet(result_path(dataset, method, "peers")) for method in params.peer_methods
    }
    data = params.prepared(dataset)
    study = Study(data, params.chosen, errors, curves)
    write_metrics(Path(f"metrics/thesis/{dataset}.json"), study_metrics(study), digits=4)
    write_text(
        path := Path(f"reports/thesis-{dataset}.html"), study_page(study, dataset, kept_tuning(dataset, data))
    )
    print(f"Wrote {path}")


run(stage, "dataset")
