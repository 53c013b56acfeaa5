"""Each store's error with one method on one feature set."""

from econflow.deposits.thesis import Run, scored_stores, store_errors
from stages.deposits.thesis.params import Params, result_path, run, save


def stage(params: Params, dataset: str, method: str, features: str) -> None:
    data, this = params.prepared(dataset), Run(method, features)
    profile = params.tuned_profile(dataset, data)
    errors = store_errors(data, this, scored_stores(data, profile), profile.settings_of(this))
    save(errors, result_path(dataset, method, features))


run(stage, "dataset", "method", "features")
