"""The graph in dvc.yaml. This is the only module that uses DVC's internal API."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.repo.reproduce import get_active_graph, plan_repro
from dvc.utils.serialize import load_yaml, modify_yaml

from econflow import InputError

LOCK = Path("dvc.lock")


@contextmanager
def _repository() -> Iterator[Repo]:
    try:
        with Repo(".", _wait_for_lock=True) as repository:
            repository.scm_context.quiet = True
            yield repository
    except DvcException as error:
        raise InputError(": ".join(str(part) for part in (error, error.__cause__) if part)) from None


def stages_to_run() -> dict[str, list[str]]:
    """Each stale stage and its descendants, in the order of `dvc repro`, with those that it must wait for."""
    with _repository() as repository:
        stale, graph = repository.status(), get_active_graph(repository.index.graph)
        plan: dict[str, list[str]] = {}
        for stage in plan_repro(graph, [stage for stage in repository.index.stages if stage.cmd]):
            upstream = [other.addressing for other in graph.successors(stage) if other.addressing in plan]
            if stage.cmd and (upstream or stage.addressing in stale):
                plan[stage.addressing] = upstream
        return plan


def reproduce(stage: str) -> bool:
    """Run one stage unless it is up to date, and say whether it ran. Threads may call this at once."""
    with _repository() as repository:
        return bool(repository.reproduce(stage, single_item=True))


@contextmanager
def lock_in_order(plan: list[str]) -> Iterator[None]:
    """Leave dvc.lock as `dvc repro` would, whichever stage finishes first."""
    order = [*(load_yaml(LOCK).get("stages", ()) if LOCK.exists() else ()), *plan]
    try:
        yield
    finally:
        if plan and LOCK.exists():
            with _repository() as repository, repository.lock, modify_yaml(LOCK) as lock:
                for name in dict.fromkeys(order):
                    if name in lock["stages"]:
                        lock["stages"].move_to_end(name)


def track(path: Path) -> None:
    """`dvc add` for a folder that only grows, leaving the files themselves untouched.

    DVC lists the whole folder anew each time. The last list leaves its cache unless a commit needs it.
    """
    pointer = path.with_name(f"{path.name}.dvc")
    with _repository() as repository:
        before = load_yaml(pointer)["outs"][0].get("md5") if pointer.exists() else None
        (stage,) = repository.add(str(path), relink=False)
        if before not in (None, stage.outs[0].hash_info.value) and _is_in_no_commit(before, pointer):
            repository.cache.local.delete(before)


def _is_in_no_commit(text: str, path: Path) -> bool:
    command = ["git", "log", "--all", "--format=%h", "-1", f"-S{text}", "--", str(path)]
    return bool(shutil.which("git")) and not subprocess.run(command, capture_output=True).stdout
