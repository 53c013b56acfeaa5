import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from tests.forking import run_forked

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
# Two tests run at once, so neither gains by more workers or threads. Tests of those ask for `two_cores`.
CORES = ("LOKY_MAX_CPU_COUNT", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")
os.environ |= dict.fromkeys(CORES, "1")


def pytest_collection_modifyitems(items):
    """The longest files come first, so that no core is left idle at the end."""
    items.sort(key=lambda item: item.path.parent.name != "project")


@pytest.fixture(scope="session")
def two_cores():
    return dict.fromkeys(CORES, "2")


@pytest.fixture(scope="session")
def econflow():
    """Run the installed command, and assert that it ends as expected and without a traceback."""

    def run(*arguments, fails=False, **options):
        command = ["econflow", *map(str, arguments)]
        if options.keys() <= {"cwd"}:
            done = run_forked(command, **options)
        else:
            done = subprocess.run(command, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("ECONFLOW_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium, or ECONFLOW_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser):
    """Open an HTML file offline. A script error or a request for another file fails the test."""
    context = browser.new_context(offline=True)
    problems = []

    def open_file(path):
        page, address = context.new_page(), Path(path).resolve().as_uri()
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url == address or problems.append(request.url))
        page.goto(address)
        return page

    yield open_file
    context.close()
    assert not problems


@pytest.fixture(scope="session")
def chain():
    """A simulated ledger in which the stores share each day's swing of 15%, and add 3% of their own."""

    def ledger(stores=12, days=200, seed=0, sundays=False):
        random, dates = np.random.default_rng(seed), pd.date_range("2023-09-04", periods=days, name="date")
        week = np.array([1, 0.9, 0.9, 1, 1.2, 1.4, 0.8 * sundays])[dates.day_of_week, None]
        swing = random.normal(0, 0.15, (days, 1)) + random.normal(0, 0.03, (days, stores))
        amounts = (random.uniform(2000, 8000, stores) * week * np.exp(swing)).round(2)
        names = pd.Index([f"S{number:02d}" for number in range(stores)], name="store")
        rows = pd.DataFrame(amounts, dates, names).stack().rename("amount").reset_index()
        return rows[rows["amount"] != 0].reset_index(drop=True)

    return ledger
