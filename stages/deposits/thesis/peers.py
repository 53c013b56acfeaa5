"""One method's error against the number of peers."""

from econflow.deposits.thesis import peer_curve
from stages.deposits.thesis.params import Params, result_path, run, save


def stage(params: Params, dataset: str, method: str) -> None:
    data = params.prepared(dataset)
    save(peer_curve(data, method, params.tuned_profile(dataset, data)), result_path(dataset, method, "peers"))


run(stage, "dataset", "method")
