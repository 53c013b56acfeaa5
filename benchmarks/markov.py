"""The learners' solvers: the command's CPU time and memory at its sizes, and SciPy's eigensolver as a peer.

With --largest, also the largest sizes that each method accepts, which takes some minutes.
"""

import json
import os
import subprocess
import sys
import time

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigs

from econflow.markov import Learners, Process, Simulation, exact_order, simulate, solve

LIMIT_AT_09 = [0.0359666715, 0.1134651032, 0.1134651032, 0.7371031221]
DILEMMA = "--payoffs 3,0,5,1"
# Arguments, and the target in seconds where there is one.
SIZES = [
    ("--memory 0.9", 2),
    ("--memory 0.9 --shift 12", 10),
    (f"--memory 0.9 --shift 12 {DILEMMA}", 10),
    ("--memory 0.999", None),
    ("--memory 0.9,0.8", None),
    (f"--memory 0.9 {DILEMMA}", None),
    ("--memory 1 --order 12", None),
    ("--memory 1 --counts 1000", None),
]
LARGEST = [
    (f"--memory 0.95 {DILEMMA}", None),
    ("--memory 0.9 --shift 15", None),
    ("--memory 0.7 --order 12 --payoffs 1,-1,2,0", None),
    ("--memory 1 --counts 1500", None),
    ("--memory 1 --counts 100 --payoffs 1,-1,2,0", None),
]


def command(arguments):
    """The result of `econflow markov solve`, with its CPU seconds and peak gigabytes."""
    line = [sys.executable, "-m", "econflow", "markov", "solve", "--json", *arguments.split()]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    return json.loads(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def arpack(learners, order):
    """The leading eigenvector of the sparse transition matrix on the same states."""
    process = Process.from_learners(learners)
    chances, letters = process.chances(order), process.letters
    moves, size = (chances @ process.spelling).ravel(), len(chances)
    matrix = sparse.csr_array((moves, np.arange(moves.size) % size, letters * np.arange(size + 1)))
    law = eigs(matrix.T, k=1, v0=np.ones(size), tol=1e-10)[1][:, 0].real
    return law @ chances / law.sum()


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main():
    row("`econflow markov solve`", "States", "Error", "CPU s", "GB", "Target", "")
    row(*["---"] * 7)
    for arguments, target in SIZES + LARGEST * ("--largest" in sys.argv):
        result, seconds, gigabytes = command(arguments)
        error = result["error"]
        if arguments == "--memory 0.9":
            assert np.allclose([result[name] for name in ("cc", "cd", "dc", "dd")], LIMIT_AT_09, 0, 1e-7)
        verdict = (
            [f"{target} s, 2 GB", "met" if seconds <= target and gigabytes <= 2 else "missed"]
            if target
            else ["", ""]
        )
        row(
            f"`{arguments}`",
            f"{result['states']:,}",
            f"{error:.0e}" if error else "",
            f"{seconds:.1f}",
            f"{gigabytes:.2f}",
            *verdict,
        )

    print()
    row("Exact chain", "CPU s", "ARPACK, CPU s", "Ratio", "Largest gap", "Target", "")
    row(*["---"] * 7)
    for name, learners, order in [
        ("Paper's game, memory 0.9, order 12", Learners(memory=0.9), 12),
        ("Paper's game, memory 1, order 12", Learners(memory=1), 12),
        ("Stag hunt (4, 0, 3, 3), memory 1, order 9", Learners(memory=1, payoffs=(4, 0, 3, 3)), 9),
    ]:
        ours, seconds = timed(exact_order, Process.from_learners(learners), order)
        theirs, peer = timed(arpack, learners, order)
        gap = np.abs(ours.shares - theirs).max()
        verdict = "met" if peer >= 2 * seconds else "missed"
        row(name, f"{seconds:.1f}", f"{peer:.1f}", f"{peer / seconds:.1f}", f"{gap:.0e}", "ratio 2", verdict)

    print()
    limit, seconds = timed(solve, Learners(memory=0.9))
    played, peer = timed(simulate, Learners(memory=0.9), Simulation(rounds=20_000, burn_in=2000))
    ours, theirs = (np.abs(shares - LIMIT_AT_09).max() for shares in (limit.shares, played.mean))
    row("Limit at memory 0.9", "econflow", "Simulation", "Ratio", "Target", "")
    row(*["---"] * 6)
    for name, mine, other in ("CPU s", seconds, peer), ("Error", ours, theirs):
        row(
            name,
            f"{mine:.2g}",
            f"{other:.2g}",
            f"{other / mine:,.0f}",
            "ratio 2",
            "met" if other > 2 * mine else "missed",
        )


if __name__ == "__main__":
    main()
