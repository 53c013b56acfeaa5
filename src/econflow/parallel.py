"""Run independent jobs on all cores, with the same results as on one."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from econflow.progress import track

Job = TypeVar("Job")
Result = TypeVar("Result")


def parallel_map(work: Callable[[Job], Result], jobs: Sequence[Job], description: str) -> list[Result]:
    """`work(job)` for each job, in order. LOKY_MAX_CPU_COUNT limits the number of processes."""
    workers = Parallel(n_jobs=-1 if len(jobs) > 1 else 1, return_as="generator")
    results = workers(delayed(_on_one_thread)(work, job) for job in jobs)
    return list(track(results, description, total=len(jobs)))


def _on_one_thread(work: Callable[[Job], Result], job: Job) -> Result:
    # Threaded sums add in an order that depends on the number of threads.
    with threadpool_limits(1):
        return work(job)
