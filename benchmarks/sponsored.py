"""The closed forms against numerical backward induction, in agreement and in CPU time."""

import time

import numpy as np

from benchmarks.sponsored_induction import Game
from econflow.sponsored import Market, allowed, compare


def points(size):
    random = np.random.default_rng(size)
    return (
        random.uniform(0.1, 10, size),
        *random.uniform(0.01, 0.99, (2, size)),
        random.uniform(0.01, 5, size),
    )


def timed(work):
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def main():
    few, many = points(10_000), points(1_000_000)
    searched, peer = timed(lambda: Game(*few).allowed())
    _, ours = timed(lambda: allowed(Market(*few)))
    exact = allowed(Market(*few)).columns()
    wrong = int((exact["regime"] != searched.pop("regime")).sum())
    gap = max(np.abs((exact[name] - values) / few[0]).max() for name, values in searched.items())
    _, one = timed(lambda: allowed(Market(*many)))
    _, three = timed(lambda: compare(Market(*many)))
    rows = [
        (
            "10,000 markets, CPU s",
            f"{ours:.4f}",
            f"{peer:.2f}",
            f"{peer / ours:,.0f}",
            "ratio 2",
            peer > 2 * ours,
        ),
        ("Markets in another regime", wrong, "", "", "0", wrong == 0),
        ("Largest gap, over affinity", f"{gap:.1e}", "", "", "1e-5", gap < 1e-5),
        ("A million markets, `allowed`, CPU s", f"{one:.2f}", "", "", "1", one <= 1),
        ("A million markets, `compare`, CPU s", f"{three:.2f}", "", "", "1", three <= 1),
    ]
    print("| Measure | econflow | Backward induction | Ratio | Target | |\n|---|---|---|---|---|---|")
    for *cells, met in rows:
        print("|", " | ".join(map(str, cells)), "|", "met" if met else "missed", "|")


if __name__ == "__main__":
    main()
