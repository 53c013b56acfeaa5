"""Run every benchmark, and write their tables to reports/benchmarks.md with the missed targets first."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from econflow.files import write_text

# Each with whether it takes the folder of public panels.
BENCHMARKS = {
    "deposits_nowcast": True,
    "deposits_banked": True,
    "deposits_check": True,
    "deposits_tills": True,
    "deposits_forecast": True,
    "deposits_young": True,
    "deposits_reading": True,
    "deposits_mornings": False,
    "deposits_desk": False,
    "deposits_speed": True,
    "thesis": True,
    "thesis_memory": False,
    "tuning": True,
    "games": False,
    "games_duel": False,
    "games_learning": False,
    "games_unseen": False,
    "markov": False,
    "sponsored": False,
}
TABLE = Path("reports/benchmarks.md")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="holds the public panels, as docs/reference/benchmarks.md describes"
    )
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    arguments = parser.parse_args()
    missed, sections = [], []
    for name in arguments.only:
        print(f"Running {name}", file=sys.stderr)
        command = [sys.executable, "-m", f"benchmarks.{name}", *[arguments.folder] * BENCHMARKS[name]]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        missed += [f"- {name} failed to run"] if done.returncode else []
        missed += [
            f"- {name}: {line}"
            for line in done.stdout.splitlines()
            if re.search(r"\bmissed\b", line, re.IGNORECASE)
        ]
        sections += [f"## {name}", done.stdout.strip()]
        write_text(
            TABLE,
            "\n\n".join(["# Benchmarks", "## Missed targets", "\n".join(missed) or "None.", *sections])
            + "\n",
        )
    print(f"Wrote {TABLE}, with {len(missed)} missed")


if __name__ == "__main__":
    main()
