"""The paper's chains on histories: the exact one of order k, and the m-shift estimate.

A step drops the oldest letters of a history and appends new ones. Histories that share the letters
which stay form one block (Theorem 1 of the paper), so a step is one small product for each block.
"""

import math

import numpy as np

from econflow.errors import InputError
from econflow.markov.chain import Chain
from econflow.markov.learners import Array
from econflow.markov.processes import Process
from econflow.markov.stationary import LongRun, exact_long_run

MAX_HISTORIES = 4**12


def longest_history(process: Process) -> int:
    return int(math.log(MAX_HISTORIES + 0.5, max(process.letters, 2)))


def exact_order(process: Process, order: int) -> LongRun:
    """The long run of the process when it recalls `order` rounds. `law` is over those histories."""
    return exact_long_run(history_chain(process, order))


def shift_estimate(process: Process, shift: int, base_order: int = 1) -> LongRun:
    """The paper's estimate of infinite order: the stationary law of its matrix F(base_order, shift)."""
    result = exact_long_run(history_chain(process, base_order, shift))
    return LongRun(result.law, result.shares, ())


def history_chain(process: Process, order: int, shift: int = 1) -> Chain:
    """From `order` letters, play `shift` rounds that forget nothing, then keep the last `order` letters."""
    if min(order, shift) < 1:
        raise InputError("The order and the shift must be 1 or more.")
    if order + shift - 1 > longest_history(process):
        raise InputError(
            f"This needs all histories of {order + shift - 1:,} rounds, and the limit for this process is "
            f"{longest_history(process)}. For learners, leave out --order and --shift to get the limit of "
            "infinite order, use --counts at memory 1, or use `econflow markov simulate --order`."
        )
    states, fresh = process.letters**order, process.letters ** min(order, shift)
    paths = np.ones(states)
    for length in range(order, order + shift - 1):
        paths = (paths[:, None] * (process.chances(length) @ process.spelling)).ravel()
    ends = process.chances(order + shift - 1)
    ends *= paths[:, None]
    chances = ends if shift == 1 else ends.reshape(states, -1, ends.shape[1]).sum(axis=1)
    moves = ends @ process.spelling
    if shift > order:
        moves = moves.reshape(states, -1, fresh).sum(axis=1)
    # [new letters, dropped letters, letters that stay]: the long axis is last, where NumPy is quick.
    blocks = np.ascontiguousarray(moves.reshape(fresh, -1, fresh).transpose(2, 0, 1))

    def forward(law: Array) -> Array:
        return np.einsum("nds,ds->ns", blocks, law.reshape(fresh, -1)).T.ravel()

    def backward(values: Array) -> Array:
        return np.einsum("nds,ns->ds", blocks, np.ascontiguousarray(values.reshape(-1, fresh).T)).ravel()

    return Chain(forward, backward, chances, span=max(1, order / shift))


def opening(process: Process, order: int) -> tuple[list[Array], Array]:
    """The chances of each round while an empty history fills, and the law of the full history."""
    law, rounds = np.ones(1), []
    for length in range(order):
        chances = process.chances(length)
        rounds.append(law @ chances)
        law = (law[:, None] * (chances @ process.spelling)).ravel()
    return rounds, law
