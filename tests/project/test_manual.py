"""Run the manual's commands and Python examples, on the last months of the bakery and with small budgets."""

import re
import shlex
import shutil
import sys
import textwrap
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs/deposits/tutorial.md"  # which the tests of the desk follow to the letter
BUDGETS = {
    "econflow games learn": "--games 12 --rounds 8",
    "econflow deposits tune": "--trials 4",
    "econflow games duel": "--runs 2",
    "econflow games tournament": "--games 50",
    "econflow markov report": (
        "--memory 0.5 --map-memory 0.5,0.6,2 --map-sensitivity 0.1,0.2,2 --longest-order 3 --long-window 8"
    ),
}
# These run the graph or a server, as test_graph.py, test_daily_flow.py and the desk's tests do; or they run
# the tests or benchmarks.
ELSEWHERE = re.compile(r"make |dvc |git |python -m benchmarks|.* --cron |.* desk ")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page) and page != TUTORIAL], ids=lambda page: page.name
)
def test_the_examples_run(page, shell, tmp_path, request):
    if page.name == "daily.md":
        shell(tmp_path, "econflow", "init", ".", "--no-studies")
    environment = request.getfixturevalue("with_server") if page.name == "daily.md" else None
    shutil.copytree(ROOT / "data/examples", tmp_path / "data/examples", dirs_exist_ok=True)
    ledger = pd.read_parquet(path := tmp_path / "data/examples/bakery/ledger.parquet")
    ledger[
        (pd.to_datetime(ledger["date"]) >= "2018-10-01") & ledger["store"].isin(["2", "3", "17", "19"])
    ].to_parquet(path)
    own = [
        code for kind, code in blocks(ROOT / "docs/games/strategies.md") + blocks(page) if kind == "python"
    ]
    (tmp_path / "mine.py").write_text(
        "\n".join(code for code in own if re.search("^class ", code, re.MULTILINE))
    )
    for kind, code in blocks(page):
        if kind == "yaml" and (named := re.match(r"# (\w+\.yaml)\n", code)):
            (tmp_path / named[1]).write_text(code)
        if kind == "python":
            shell(tmp_path, sys.executable, "-c", textwrap.dedent(code))
        for line in code.splitlines() if kind in ("", "sh") else ():
            if line.startswith(("econflow ", "python ")) and not ELSEWHERE.match(line):
                budget = next((more for start, more in BUDGETS.items() if line.startswith(start)), "")
                shell(tmp_path, *shlex.split(line, comments=True), *budget.split(), env=environment)
