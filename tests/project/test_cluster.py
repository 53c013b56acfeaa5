"""Parallel work on a real Dask scheduler with worker processes."""

import importlib
import os
import signal
import sys
from contextlib import ExitStack

import pytest

from econflow.errors import InputError
from econflow.parallel import parallel_map

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(running, free_port, monkeypatch):
    """Start workers, each as a Python command with its options."""
    address = f"tcp://127.0.0.1:{free_port()}"
    with ExitStack() as processes:
        scheduler = ("--host", address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        processes.enter_context(running(sys.executable, "-m", "distributed.cli.dask_scheduler", *scheduler))

        def start(workers, **options):
            for _ in range(workers):
                worker = (address, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", "--no-dashboard")
                processes.enter_context(
                    running(sys.executable, "-m", "distributed.cli.dask_worker", *worker, **options)
                )
            with distributed.Client(address, timeout=60) as client:
                client.wait_for_workers(workers, timeout=60)
            monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", address)

        yield start


def test_two_workers_give_the_results_of_one_core_and_survive_the_loss_of_one(
    two_cores, cluster, econflow, chain, tmp_path, monkeypatch
):
    chain(stores=6, days=90).to_csv(tmp_path / "ledger.csv", index=False)
    (tmp_path / "forest.yaml").write_text("deposits: {model: forest, settings: {forest: {trees: 10}}}")

    def backtest(name, **environment):
        options = ("--settings", "forest.yaml", "--no-baselines", "--out", name)
        econflow(
            "deposits",
            "backtest",
            "ledger.csv",
            *options,
            cwd=tmp_path,
            env=os.environ | environment,
            timeout=300,
        )
        return (tmp_path / name / "predictions.parquet").read_bytes()

    alone = backtest("one")
    assert backtest("two", **two_cores) == alone
    cluster(2)
    assert backtest("cluster") == alone

    def square(number):
        if number == 7 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2, os.getpid()

    for _ in range(2):  # the second time, on the one worker that is left
        squares, processes = zip(*parallel_map(square, range(20), ""), strict=True)
        assert squares == tuple(number**2 for number in range(20))
        assert os.getpid() not in processes
    assert (tmp_path / "killed").exists()

    (tmp_path / "only_here.py").write_text("def same(number):\n    return number\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="No module named 'only_here'"):
        parallel_map(importlib.import_module("only_here").same, [1, 2], "")


def test_a_worker_without_the_package_is_named(cluster, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['econflow'] = None\n")
    cluster(1, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    with pytest.raises(InputError, match="has no econflow"):
        parallel_map(abs, [1, 2], "")


def test_an_unreachable_cluster_is_named(monkeypatch, free_port):
    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", f"tcp://127.0.0.1:{free_port()}")
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        parallel_map(abs, [1, 2], "")
