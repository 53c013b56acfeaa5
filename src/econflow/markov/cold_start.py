"""What play does over a given number of rounds, when the players start with no experience."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from econflow.errors import InputError
from econflow.markov.chain import Chain
from econflow.markov.learners import Array
from econflow.markov.stationary import LongRun

TAIL_ERROR = 1e-7  # a bound, which is seldom approached
TINY = 1e-200
MAX_ROUNDS = 10**15
MAX_SQUARED = 2000  # states
MAX_WORK = 2e10  # states times rounds


@dataclass(frozen=True)
class ColdStart:
    rounds: int
    mean: Array  # the expected share of each outcome over all the rounds
    last: Array  # the chance of each outcome in the last round


def cold_start(
    chain: Chain, opening: Sequence[Array], law: Array, rounds: int, limit: LongRun | None
) -> ColdStart:
    """Play `rounds` rounds: first those of the `opening`, given by their chances, then on from `law`."""
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"rounds: Give a number from 1 to {MAX_ROUNDS:,}.")
    opening = opening[:rounds]
    left = rounds - len(opening)
    if left == 0:
        return ColdStart(rounds, np.mean(opening, axis=0), opening[-1])
    if chain.size <= MAX_SQUARED and left > chain.size + chain.size**3 / 40_000:
        total, last = _by_squaring(chain, law, left)
    else:
        total, last = _by_steps(chain, law, left, limit)
    return ColdStart(rounds, ((sum(opening) + total) / rounds).clip(0, 1), last.clip(0, 1))


def _by_steps(chain: Chain, law: Array, rounds: int, limit: LongRun | None) -> tuple[Array, Array]:
    most = int(MAX_WORK / chain.size)
    settles = limit and min((regime.stay for regime in limit.regimes), default=0) < most / 100
    if rounds > most and not settles:
        raise InputError(
            f"A cold start on this chain of {chain.size:,} states can be followed for {most:,} rounds. "
            "Lower --rounds, or use `econflow markov simulate`."
        )
    visits = np.zeros(chain.size)
    for left in range(rounds - 1, -1, -1):
        visits += law
        if left == 0:
            break
        previous, law = law, chain.forward(law)
        if left % 32:
            continue
        # Once only the switching between two regimes is left, the gap to the stationary law shrinks at
        # one rate. What that rate misses of this step, it misses of no later step by more.
        rest = limit.law if limit else previous
        gap, step = previous - rest, law - previous
        rate = float(np.clip(-(step @ gap) / max(gap @ gap, TINY), TINY, 0.5))
        if min(np.abs(step + rate * gap).sum() * left, np.abs(gap).sum() if limit else 1) < TAIL_ERROR:
            decay = math.log1p(-rate)
            visits += left * rest - math.expm1(left * decay) / rate * (law - rest)
            law = rest + math.exp((left - 1) * decay) * (law - rest)
            break
    return visits @ chain.chances, law @ chain.chances


def _by_squaring(chain: Chain, law: Array, rounds: int) -> tuple[Array, Array]:
    power, block = chain.matrix(), chain.chances  # P^n, and the outcomes expected in n rounds
    total = np.zeros(block.shape[1])
    for bit in reversed(f"{rounds - 1:b}"):
        if bit == "1":
            total, law = total + law @ block, law @ power
        block, power = block + power @ block, power @ power
        power /= power.sum(axis=1, keepdims=True)
    last = law @ chain.chances
    return total + last, last
