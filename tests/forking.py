"""Run the command in a process that has the heavy libraries already, which saves a second each time.

The tests of the manual, the flows and the imports start it from nothing.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from joblib.externals.loky import get_reusable_executor

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    [
        "pandas",
        "pyarrow.parquet",
        "xgboost",
        "matplotlib.figure",
        "holidays",
        "jinja2",
        "typer",
        "tests.forking",
    ]
)


def run_forked(command, cwd=None):
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = CONTEXT.Process(target=_run, args=(command, cwd or Path.cwd(), dict(os.environ), outputs))
        process.start()
        process.join()
        return subprocess.CompletedProcess(command, process.exitcode, *(file.read_text() for file in outputs))


def _run(command, cwd, env, outputs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for stream, file in zip((sys.stdout, sys.stderr), outputs, strict=True):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT), stream.fileno())
    sys.argv = command
    try:
        runpy.run_module(command[0], run_name="__main__")
    finally:
        if multiprocessing.active_children():  # or this process would wait until its idle workers give up
            get_reusable_executor().shutdown()
