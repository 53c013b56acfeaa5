"""A simulated chain's mornings through the daily flow, with a real Prefect server, DVC and a Slack block.

Each morning brings an export, and some bring an event: a theft, a late file, a new store, an alert that
fails, a restore from the remote. Each day must be published, and no alert or open case may be lost.
"""

import argparse
import contextlib
import datetime
import http.server
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import holidays
import httpx
import numpy as np
import pandas as pd
import yaml

from benchmarks.panels import print_table, verdict
from econflow.project.making import init_project

FLOW = (sys.executable, "-m", "pipelines.deposits")
BACKUPS = ("data/daily/shop.dvc", "data/daily/abroad.dvc")
HISTORY_DAYS = 120
TIMED = 5  # mornings through the tenth, and through the last, of which the median counts
MENDED_DAYS = 4  # those of the bad row, the new store, the late file and the missing rate
NEW_YEAR = datetime.date(2026, 1, 1)  # on which Bulgaria takes the euro
# A Slack block whose messages go to a local server, through Apprise as a real one's do.
BLOCK = """
import sys
from prefect.blocks.notifications import SlackWebhook
SlackWebhook(url=f"json://127.0.0.1:{sys.argv[1]}").save(f"desk-{sys.argv[1]}", overwrite=True)
"""
# The flow's own process, which runs the mornings that it is told. A new one for each would double the time.
WORKER = """
import datetime, sys
from pipelines.environment import prepare
prepare()
from pipelines.deposits import daily_check
for line in sys.stdin:
    state = daily_check(datetime.date.fromisoformat(line.strip()), return_state=True)
    print("MORNING", state.is_completed(), repr(state.message), file=sys.__stdout__, flush=True)
"""


class Receiver(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.messages += [] if self.server.is_down else [message]
        self.send_response(500 if self.server.is_down else 200)
        self.end_headers()

    def do_GET(self):
        """As a server of rates that is too busy, too slow, and then cut off."""
        self.server.asked += 1
        self.send_response([200, 429, 408][self.server.asked % 3])
        self.send_header("Content-Length", "1000")
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Chain:
    """German stores, of which the first is robbed for a week, and one in Bulgaria. They close on Sundays."""

    def __init__(self, folder, stores, first):
        self.folder, self.first, self.random = folder, first, np.random.default_rng(0)
        self.sizes = pd.Series(self.random.uniform(2000, 8000, stores), [f"S{n:03d}" for n in range(stores)])
        self.listed = pd.DataFrame({"country": "DE", "currency": "EUR"}, self.sizes.index.rename("store"))
        self.listed.iloc[-1] = ["BG", "BGN"]
        self.list_stores()
        days = [first - datetime.timedelta(back) for back in range(HISTORY_DAYS, 0, -1)]
        self.write("history", pd.concat(map(self.rows, days)))

    def list_stores(self):
        self.listed.to_csv(self.folder / "stores.csv")

    def rows(self, day):
        swing = self.random.normal(0, 0.1) + self.random.normal(0, 0.03, len(self.sizes))
        amounts = self.sizes * np.exp(swing)
        amounts["S000"] *= 0.5 if 0 <= (day - self.first).days < 7 else 1
        amounts[self.listed.index[self.listed["country"] == "BG"]] *= 1.95583 if day < NEW_YEAR else 1
        is_shut = day.weekday() == 6 or (day.month, day.day) in (
            (12, 24),
            (12, 25),
            (12, 26),
            (12, 31),
            (1, 1),
        )
        rows = pd.DataFrame({"store": amounts.index, "date": day, "amount": amounts.round(2).to_numpy()})
        return rows[: 0 if is_shut else None]

    def write(self, name, rows):
        rows.to_csv(self.folder / f"{name}.csv", index=False)


def abroad(first, days):
    """A small Swedish chain that rests on the banks' holidays too, such as Midsummer Eve."""
    dates = pd.date_range(first - datetime.timedelta(HISTORY_DAYS), periods=HISTORY_DAYS + days)
    shut = holidays.Sweden(years=set(dates.year), categories=("public", "de_facto"))
    rows = pd.MultiIndex.from_product(
        [dates[[day not in shut for day in dates]], list("ABCD")], names=["date", "store"]
    ).to_frame(index=False)
    return rows.assign(amount=np.random.default_rng(1).normal(9000, 300, len(rows)).round(2), country="SE")


class Mornings:
    def __init__(self, scratch, environment, receiver, stores, days, refit_after_days=28):
        self.scratch, self.environment, self.receiver, self.days = scratch, environment, receiver, days
        self.folder, self.worker, self.seconds, self.bytes = scratch / "project", None, {}, {}
        self.failed, self.mend = [], {}
        scratch.mkdir(exist_ok=True)
        init_project(self.folder, studies=False)
        first = datetime.date(2025, 12, 29) - datetime.timedelta(days // 2)
        params = yaml.safe_load((self.folder / "params.yaml").read_text())
        params["deposits"]["datasets"] = {
            "shop": {"path": "exports"},
            "abroad": {"path": "abroad.csv"},
            "other": {"path": "data/examples/bakery"},
        }
        params["daily"] = {
            "dataset": ["shop", "abroad"],
            "first_day": str(first),
            "refit_after_days": refit_after_days,
            "rates_url": None,
            "notify": f"slack-webhook/desk-{receiver.server_port}",
        }
        (self.folder / "params.yaml").write_text(yaml.safe_dump(params))
        (self.folder / "exports").mkdir()
        abroad(first, days).to_csv(self.folder / "abroad.csv", index=False)
        self.chain = Chain(self.folder / "exports", stores, first)
        self.run(sys.executable, "-c", BLOCK, receiver.server_port)
        self.run("dvc", "remote", "add", "--default", "store", scratch / "remote")

    def run(self, *command):
        return subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=True,
        )

    def live(self, timed=()):
        """Yields each morning's number when it is over. The events are spread over the working days."""
        days = [self.chain.first + datetime.timedelta(number) for number in range(self.days)]
        events = [
            self.alerts_fail,
            self.bad_row,
            self.new_store,
            self.late_file,
            self.no_rate,
            self.late_row,
            self.rates_fail,
            self.kill,
            self.restore,
        ]
        working = [
            day
            for day in days[:-1]
            if day.weekday() < 5
            and (day.month, day.day) not in ((12, 24), (12, 25), (12, 26), (12, 31), (1, 1))
        ]
        schedule = dict(
            zip(
                [working[n * (len(working) - 1) // len(events)] for n in range(len(events))],
                events,
                strict=True,
            )
        )
        for number, day in enumerate(days, 1):
            self.mend.pop(day, lambda: None)()
            if day == NEW_YEAR:
                self.changeover()
            self.chain.write(day, rows := self.chain.rows(day))
            self.mend[day + datetime.timedelta(1)] = schedule.get(day, lambda *_: None)(day, rows) or (
                lambda: None
            )
            self.morning(day, number, number in timed)
            if day.weekday() == 4:
                self.decide(day)
            yield number
        self.stop()

    def morning(self, day, number, is_timed):
        if is_timed:
            start = time.perf_counter()
            self.run(*FLOW, "--through", day)
            self.seconds[number] = time.perf_counter() - start
        else:
            options = {
                "cwd": self.folder,
                "env": self.environment,
                "text": True,
                "stderr": subprocess.DEVNULL,
            }
            self.worker = self.worker or subprocess.Popen(
                [sys.executable, "-c", WORKER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
            )
            print(day, file=self.worker.stdin, flush=True)
            answer = next(line for line in self.worker.stdout if line.startswith("MORNING"))
            self.failed += [] if answer.split()[1] == "True" else [(day, answer)]
        kept = [
            *self.folder.glob("data/daily/shop/**/*"),
            *self.folder.glob(".dvc/cache/**/*"),
            *self.scratch.glob("*/archive/shop/2*/*"),
        ]
        self.bytes[number] = sum(file.stat().st_size for file in kept if file.is_file())

    def stop(self):
        if self.worker:
            self.worker.communicate()
        self.worker = None

    def alerts_fail(self, day, rows):
        self.receiver.is_down = True
        return lambda: setattr(self.receiver, "is_down", False)

    def bad_row(self, day, rows):
        """With a plan for a store that is not known yet."""
        self.chain.write("calendar", pd.DataFrame({"store": ["NEW"], "date": day, "closed": "yes"}))
        self.chain.write(
            day, rows.assign(amount=rows["amount"].astype(str).mask(rows["store"] == "S001", "n/a"))
        )
        return lambda: self.chain.write(day, rows)

    def new_store(self, day, rows):
        self.chain.sizes["NEW"] = 3000
        self.chain.write(day, self.chain.rows(day))

        def list_it():
            self.chain.listed.loc["NEW", ["country", "currency"]] = ["DE", "EUR"]
            self.chain.list_stores()

        return list_it

    def late_file(self, day, rows):
        self.chain.write(day, rows[:0])
        return lambda: self.chain.write(day, rows)

    def no_rate(self, day, rows):
        self.chain.write(
            "Nairobi", pd.DataFrame({"store": ["KE1"], "date": day, "amount": 9000, "currency": "KES"})
        )
        return lambda: self.chain.write(
            "rates", pd.DataFrame({"date": [day], "currency": "KES", "rate": 150})
        )

    def late_row(self, day, rows):
        earlier = pd.read_csv(self.chain.folder / "history.csv").tail(2).head(1).assign(amount=12.5)
        self.chain.write(day, pd.concat([earlier, rows]))
        return lambda: (self.chain.folder / "reading.yaml").write_text("- overlap: add\n")

    def rates_fail(self, day, rows):
        params = self.folder / "params.yaml"
        text, url = params.read_text(), f"http://127.0.0.1:{self.receiver.server_port}/rates.zip"
        params.write_text(text.replace("rates_url: null", f"rates_url: {url}"))
        return lambda: params.write_text(text)

    def kill(self, day, rows):
        """Between publishing the day and announcing it."""
        command = [*FLOW, "--through", str(day)]
        with subprocess.Popen(
            command, cwd=self.folder, env=self.environment, stderr=subprocess.DEVNULL
        ) as run:
            while run.poll() is None and not (self.folder / f"archive/shop/{day}-r1").exists():
                time.sleep(0.01)
            run.kill()

    def changeover(self):
        is_bulgarian = self.chain.listed["country"] == "BG"
        self.chain.listed.loc[is_bulgarian, ["currency", "currency_before", "currency_since"]] = [
            "EUR",
            "BGN",
            str(NEW_YEAR),
        ]
        self.chain.list_stores()

    def restore(self, day, rows):
        self.stop()
        self.run("git", "add", "--", ".", ":!exports")
        self.run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Keep")
        self.run("dvc", "push", *BACKUPS)
        self.run("git", "clone", ".", restored := self.scratch / "restored")
        self.folder, self.chain.folder = restored, shutil.copytree(self.chain.folder, restored / "exports")
        self.run("dvc", "pull", *BACKUPS)

    def decide(self, day):
        """Each Friday a clerk settles the older cases, except the theft, which must stay open to the end."""
        cases = self.cases(day).query("store != 'S000' and age > 7")
        decided = cases[["store", "date", "until"]].assign(decision="confirmed")
        path = self.chain.folder / "decisions.csv"
        decided.to_csv(path, mode="a", header=not path.exists(), index=False)

    def cases(self, day):
        return pd.read_csv(
            max(self.scratch.glob(f"*/archive/shop/{day}-r*"), key=lambda path: path.name) / "cases.csv"
        )

    def losses(self):
        """The days not published, the alerts not received, and the days on which the theft is not listed."""
        days = [self.chain.first + datetime.timedelta(number) for number in range(self.days)]
        records = [
            json.loads(path.read_bytes()) for path in self.scratch.glob("*/archive/shop/2*/record.json")
        ]
        subjects = "\n".join(message["title"] for message in self.receiver.messages)
        alerts = [
            f"Deposits of {each['day']} (shop{f', revision {revision}' * (revision > 1)})"
            for each in records
            if (revision := each["revision"])
            and (each["summary"]["status"]["flagged"] or each["summary"]["new_cases"])
        ]
        return {
            "days not published": sorted({*map(str, days)} - {each["day"] for each in records}),
            "days of the second dataset not published": [
                str(day) for day in days if not any(self.scratch.glob(f"*/archive/abroad/{day}-r1"))
            ],
            f"alerts lost, of {len(alerts)}": [alert for alert in alerts if alert not in subjects],
            "days published again without a reason": [
                each["day"] for each in records if each["revision"] > 1
            ][MENDED_DAYS:],
            "days without the theft's case": [
                str(day) for day in days[1:] if "S000" not in self.cases(day)["store"].tolist()
            ],
        }


@contextlib.contextmanager
def receiving():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.messages, server.is_down, server.asked = [], False, 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@contextlib.contextmanager
def prefect_server(home):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    url = f"http://127.0.0.1:{port}/api"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    own = {"PREFECT_HOME": str(home), "PREFECT_API_URL": url, "PATH": path, "DO_NOT_TRACK": "1"}
    environment = os.environ | own | {"PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
    command = [
        sys.executable,
        "-m",
        "prefect",
        "server",
        "start",
        "--port",
        str(port),
        "--no-ui",
        "--no-services",
    ]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False).get(f"{url}/health")
            yield environment
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", type=int, default=200)
    parser.add_argument("--days", type=int, default=365)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        prefect_server(Path(scratch, "prefect")) as environment,
        receiving() as receiver,
        receiving() as other_receiver,
    ):
        last = arguments.days
        mornings = Mornings(Path(scratch, "old"), environment, receiver, arguments.stores, last)
        twin = Mornings(Path(scratch, "young"), environment, other_receiver, arguments.stores, last)
        # The tenth is timed in a twin of the project, in turn with the last, so that both meet the same load.
        young = twin.live(timed=range(10 - TIMED + 1, 11))
        for number in mornings.live(timed=range(last - TIMED + 1, last + 1)):
            if number > last - 10:
                next(young)
        twin.stop()
        table = [
            {"Figure": name, "Measured": f"{len(lost)}, {verdict(not lost)} {' '.join(lost[:3])}"}
            for name, lost in mornings.losses().items()
        ]
    (tenth, latest), size = (np.median([*each.seconds.values()]) for each in (twin, mornings)), mornings.bytes
    slower, growth = latest / tenth, (size[last] - size[last // 2]) / size[last // 2]
    table += [
        {
            "Figure": "mornings that failed",
            "Measured": "; ".join(f"{day}: {why[14:130].strip()}" for day, why in mornings.failed),
        },
        {
            "Figure": "the last morning over the tenth",
            "Measured": (f"{latest:.1f} s over {tenth:.1f} s: {slower:.2f}, {verdict(slower <= 1.5)}"),
        },
        {
            "Figure": "bytes of the second half over the first",
            "Measured": f"{growth:.2f}, of {size[last] / 1e6:.0f} MB in all, {verdict(growth <= 1.2)}",
        },
    ]
    print_table(table)


if __name__ == "__main__":
    main()
