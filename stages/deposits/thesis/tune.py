"""Each method's tuned settings and its times. The stage is frozen, and its result is kept in git."""

from threadpoolctl import threadpool_limits

from econflow import write_metrics
from econflow.deposits.thesis import tune_study
from stages.deposits.thesis.params import Params, run, tuned_path
from stages.origin import origin


def stage(params: Params) -> None:
    made_by = origin()
    for dataset in params.datasets:
        with threadpool_limits(1):  # so that the times are those of one core
            tuned = tune_study(params.prepared(dataset), params.runs, params.tuning)
        write_metrics(tuned_path(dataset), tuned.model_dump(mode="json") | {"origin": made_by}, digits=4)


run(stage)
