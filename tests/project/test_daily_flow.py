"""The daily flow, with a real Prefect server and real DVC."""

import http.server
import json
import resource
import shutil
import subprocess
import sys
import threading

import httpx
import pandas as pd
import pytest

FLOW = (sys.executable, "-m", "pipelines.deposits")
DAYS = ["2023-11-10", "2023-11-11", "2023-11-12", "2023-11-13"]  # Friday to Monday
THROUGH = ("--through", DAYS[-1])
# Runs the flow, and kills it when a function is called or has returned.
KILLER = """
import os, pkgutil, signal, sys
owner, name, when = sys.argv[1:4]
del sys.argv[1:4]
import pipelines.deposits
owner = pkgutil.resolve_name(owner)
work = getattr(owner, name)
def killed(*arguments, **options):
    if when == "after":
        work(*arguments, **options)
    os.kill(os.getpid(), signal.SIGKILL)
setattr(owner, name, killed)
pipelines.deposits.main()
"""


@pytest.fixture(scope="module")
def receiver():
    """A local server that collects notifications, and answers requests for rates with an error."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def do_GET(self):
            server.requests += 1
            self.send_error(503)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.requests, server.url = [], 0, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def make_project(new_project, chain, tmp_path_factory):
    """An export of the history and one for each later day. On the first, one store is half short."""
    ledger = chain(stores=8, days=71).assign(
        currency=lambda rows: rows["store"].map({"S07": "CHF"}).fillna("EUR")
    )
    ledger.loc[(ledger["date"] == DAYS[0]) & (ledger["store"] == "S01"), "amount"] //= 2

    def make(dataset=None, **daily):
        folder = new_project(
            tmp_path_factory.mktemp("daily"),
            dataset,
            **{"first_day": DAYS[0], "refit_after_days": 3, **daily},
        )
        for day, rows in ledger.groupby(ledger["date"].clip(lower=pd.Timestamp("2023-11-09"))):
            rows.to_csv(folder / f"exports/{day.date()}.csv", index=False)
        return folder

    return make


@pytest.fixture(scope="module")
def undisturbed(make_project, shell, with_server):
    shell(folder := make_project(forecast=True), *FLOW, *THROUGH, env=with_server)
    return folder


def published(folder):
    files = [*folder.glob("archive/mine/2*/*"), *folder.glob("data/daily/*.dvc")]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def record(folder, name):
    return json.loads((folder / "archive/mine" / name / "record.json").read_bytes())


def save_block(shell, folder, receiver, environment):
    code = f"""
from prefect.blocks.notifications import CustomWebhookNotificationBlock as Block
template = {{"subject": "{{{{subject}}}}", "body": "{{{{body}}}}"}}
Block(name="desk", url="{receiver.url}", json_data=template).save("desk")
"""
    shell(folder, sys.executable, "-c", code, env=environment)


def test_it_catches_up_and_refits_an_old_model(undisturbed, with_server):
    records = [record(undisturbed, f"{day}-r1") for day in DAYS]
    assert [each["calibrated_through"] for each in records] == ["2023-11-09"] * 3 + ["2023-11-12"]
    assert [each["summary"]["status"]["ok"] for each in records] == [7, 8, 8, 8]
    artifacts = httpx.post(f"{with_server['PREFECT_API_URL']}/artifacts/filter", trust_env=False).json()
    assert any("S01, too low" in artifact["data"] for artifact in artifacts)


def test_the_forecast_starts_after_the_last_day_and_is_in_the_index(undisturbed):
    total = pd.read_csv(undisturbed / "archive/mine/forecast/total.csv")
    assert (total["date"].iloc[0], len(total)) == ("2023-11-14", 28)
    assert "forecast/report.html" in (undisturbed / "archive/mine/index.html").read_text()


def test_kills_a_full_disk_and_two_runs_at_once_end_as_an_undisturbed_run(
    make_project, undisturbed, shell, with_server
):
    folder, expected = make_project(), published(undisturbed)

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert "File too large" in shell(
        folder, *FLOW, *THROUGH, env=with_server, preexec_fn=full_disk, fails=True
    )
    steps = [
        ("econflow.deposits.daily.intake", "ingest_exports", "before"),
        ("econflow.deposits.checking.checker:Checker", "save", "after"),
        ("econflow.deposits.reports.check_files", "write_workbook", "before"),
        ("econflow.deposits.daily.archive:Archive", "publish", "after"),
        ("dvc.stage:Stage", "dump", "before"),
        ("pipelines.announcing", "create_markdown_artifact", "before"),
    ]
    before = {}
    for step in steps:
        done = subprocess.run([sys.executable, "-c", KILLER, *step, *THROUGH], cwd=folder, env=with_server)
        now = published(folder)
        assert done.returncode == -9, step
        assert before.items() <= now.items() <= expected.items(), step
        assert all(len(list(day.iterdir())) == 7 for day in folder.glob("archive/mine/2*"))
        before = now
    runs = [
        subprocess.Popen([*FLOW, *THROUGH], cwd=folder, env=with_server, stderr=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    logs = "".join(run.communicate()[1] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert logs.count(f"Deposits of {DAYS[0]}") == 1
    assert published(folder) == expected
    assert not list(folder.rglob(".partial-*"))


def test_short_exports_fail_until_mended_and_a_restored_archive_goes_on(
    make_project, shell, with_server, receiver, tmp_path
):
    folder = make_project(notify="custom-webhook/desk", rates_url=f"{receiver.url}/rates.zip")
    save_block(shell, folder, receiver, with_server)
    saturday, monday = (folder / f"exports/{day}.csv" for day in DAYS[1::2])
    whole = saturday.read_text()
    saturday.write_text("".join(whole.splitlines(keepends=True)[:4]))
    monday.unlink()
    log = shell(folder, *FLOW, *THROUGH, env=with_server, fails=True)
    assert "Going on with the known rates" in log
    assert receiver.requests == 3
    failure = receiver.messages[-1]
    assert "failed" in failure["subject"]
    assert "cut short" in failure["body"]
    assert "seems to be lost" in failure["body"]

    first = {name: content for name, content in published(folder).items() if name.startswith("archive")}
    (folder / "exports/2023-11-11 corrected.csv").write_text(whole)
    (folder / "exports/decisions.csv").write_text(f"store,date,decision\n(all stores),{DAYS[-1]},explained\n")
    shell(folder, *FLOW, *THROUGH, env=with_server)
    assert first.items() <= published(folder).items()
    assert [path.name for path in folder.glob("archive/mine/*-r2")] == [f"{DAYS[1]}-r2"]
    assert record(folder, f"{DAYS[1]}-r2")["summary"]["status"]["ok"] == 8

    shell(folder, "dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    shell(folder, "git", "add", "--", ".", ":!exports")
    shell(folder, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Keep")
    shell(folder, "dvc", "push", "data/daily/mine.dvc")
    shell(tmp_path, "git", "clone", folder, "clone")
    shell(tmp_path / "clone", "dvc", "pull", "data/daily/mine.dvc")
    name = f"{DAYS[1]}-r1"
    shell(tmp_path / "clone", *FLOW, "--rebuild", name, env=with_server)
    rebuilt = {
        f"archive/mine/{name}/{file.name}": file.read_bytes()
        for file in tmp_path.glob("clone/reports/rebuilt/*/*")
    }
    assert len(rebuilt) == 7
    assert rebuilt.items() <= first.items()

    shutil.copytree(folder / "exports", tmp_path / "clone/exports", dirs_exist_ok=True)
    tuesday = whole.replace(DAYS[1], "2023-11-14")
    lists = []
    for place in (folder, tmp_path / "clone"):
        (place / "exports/2023-11-14.csv").write_text(tuesday)
        shell(place, *FLOW, "--through", "2023-11-14", env=with_server)
        lists.append((place / "archive/mine/2023-11-14-r1/cases.csv").read_text())
    assert lists[0] == lists[1]
    assert f"S01,{DAYS[0]}" in lists[1]


def test_a_newer_archive_is_refused(undisturbed, shell, with_server, tmp_path):
    folder = shutil.copytree(undisturbed, tmp_path / "copy")
    (folder / f"archive/mine/{DAYS[0]}-r1/record.json").write_text('{"version": 99}')
    log = shell(folder, *FLOW, *THROUGH, env=with_server, fails=True)
    assert "format version 99" in log
    assert "Traceback" not in log


def test_a_schedule_fires_on_a_server_of_its_own(
    make_project, prefect_home, running, free_port, wait_until, shell, receiver
):
    folder, port, environment = (
        make_project({"complete_through": DAYS[0]}, notify="custom-webhook/desk"),
        free_port(),
        prefect_home(),
    )
    receiver.messages.clear()
    options = ("--cron", "* * * * *", "--timezone", "Europe/Berlin", "--port", port)
    with (
        (folder / "log").open("w") as log,
        running(
            *FLOW, *options, cwd=folder, env=environment | {"PYTHONUNBUFFERED": "1"}, stdout=log
        ) as service,
    ):
        wait_until(lambda: "being served" in (folder / "log").read_text() or service.poll() is not None)
        save_block(shell, folder, receiver, environment | {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api"})
        wait_until(lambda: receiver.messages)
    assert "S01, too low" in receiver.messages[0]["body"]
    assert record(folder, f"{DAYS[0]}-r1")["summary"]["status"]["flagged"] == 1
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"http://127.0.0.1:{port}/api/health", trust_env=False)
