"""A study in a few figures."""

from dataclasses import asdict
from typing import Any

from econflow.deposits.thesis.design import Run
from econflow.deposits.thesis.findings import verdicts
from econflow.deposits.thesis.study import ERRORS, Study


def ranked(study: Study) -> list[Run]:
    return sorted(study.errors, key=lambda run: study.test_errors(run).mean())


def failures(study: Study) -> dict[str, dict[str, str]]:
    """For each run that failed somewhere, the stores and the reasons."""
    tables = {run.label: errors for run, errors in study.errors.items()} | {
        f"{method}, {peers} peers": errors
        for method, curve in study.curves.items()
        for peers, errors in curve.groupby("peers")
    }
    failed = {
        label: errors.loc[errors["failure"] != "", "failure"].to_dict() for label, errors in tables.items()
    }
    return {label: stores for label, stores in failed.items() if stores}


def study_metrics(study: Study) -> dict[str, Any]:
    return {
        "stores": len(study.data.panel.stores),
        "scored_stores": len(next(iter(study.errors.values()))),
        "findings": {name: asdict(verdict) for name, verdict in verdicts(study).items()},
        "rmse": {
            run.label: {
                f"{statistic}_{column}": float(errors[column].agg(statistic))
                for column in ERRORS
                for statistic in ("mean", "median")
            }
            for run, errors in study.errors.items()
        },
        "failed_stores": failures(study),
    }
