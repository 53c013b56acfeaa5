"""The limit of infinite order: refine the grid of scores until two grids agree."""

import math
from dataclasses import dataclass

import numpy as np

from econflow.errors import InputError
from econflow.markov.chain import Chain
from econflow.markov.learners import Array, Learners
from econflow.markov.scores import ScoreGrid
from econflow.markov.stationary import LongRun, Unsettled, long_run

FIRST_SPACING = 0.6
REFINEMENT = 1.5
ROUNDING = 1e-10  # no estimate of the error is smaller
WORST_ERROR = 1e-3
SAME_STAY = 1.25  # two grids within this factor have resolved a time to switch
FLEETING = 100  # memory spans
MAX_LINE = 60_000  # nodes on one axis
MAX_PLANE_WORK = 4.5e6  # nodes on two axes, times the memory span
MAX_PLANE = 250_000
SWEEP_SHARE = 0.1  # of those two


@dataclass(frozen=True)
class Limit:
    long_run: LongRun
    error: float  # the largest change of a share between the last two grids
    resolved: tuple[bool, ...]  # for each regime, whether they agree on its time to switch
    chain: Chain
    start: Array


def infinite_order(learners: Learners, tolerance: float, *, sweep: bool = False) -> Limit:
    """In a `sweep` of many games, grids stay smaller and the times to switch are only rough."""
    if max(learners.memory) == 1:
        raise InputError(
            "Memory 1 never forgets, so play has no limit of infinite order. Give a memory below 1, or "
            "choose a finite method: --order K (exact), --counts K (long windows) or --shift M."
        )
    if not _fits(second := ScoreGrid(learners, FIRST_SPACING / REFINEMENT), sweep):
        raise InputError(
            f"The limit of infinite order needs a grid of over {float(second.size):.2g} scores, which is too "
            "many at this memory. Use `econflow markov simulate`, or the exact chain with --order K."
        )
    coarse, best, spacing = None, None, FIRST_SPACING
    problem = "Play switches between regimes too rarely for the finest grid to weigh them."
    while _fits(grid := ScoreGrid(learners, spacing), sweep):
        # Long leaps miss short visits to a regime, and so overstate the times to switch.
        chain, quick = grid.chains(leap=2 if sweep else 0.25)
        try:
            fine = long_run(quick)
        except Unsettled as error:
            if spacing < FIRST_SPACING / REFINEMENT**2:
                problem = str(error)
                break
            fine = None
        if coarse is not None and fine is not None:
            best = Limit(fine, _error(coarse, fine, grid.span), _resolved(coarse, fine), chain, grid.start())
            # On one axis a finer grid is cheap, so go on until the times to switch are known too.
            if best.error <= max(tolerance, ROUNDING) and (
                all(best.resolved) or sweep or len(grid.shape) > 1
            ):
                break
        coarse, spacing = fine, spacing / REFINEMENT
    if best is None or best.error > WORST_ERROR:
        raise Unsettled(problem)
    return best


def _fits(grid: ScoreGrid, sweep: bool) -> bool:
    if len(grid.shape) == 1:
        return grid.size <= MAX_LINE
    return grid.size <= (SWEEP_SHARE if sweep else 1) * min(MAX_PLANE, MAX_PLANE_WORK / grid.span)


def _resolved(coarse: LongRun, fine: LongRun) -> tuple[bool, ...]:
    def agrees(shares: Array, stay: float) -> bool:
        return any(
            np.abs(other.shares - shares).max() < 0.05 and stay / SAME_STAY <= other.stay <= stay * SAME_STAY
            for other in coarse.regimes
        )

    return tuple(agrees(regime.shares, regime.stay) for regime in fine.regimes)


def _error(coarse: LongRun, fine: LongRun, span: float) -> float:
    # A grid too coarse for a regime leaks from it. If that regime has next to no weight, its true
    # weight may still be all, however well the two grids agree.
    for regime, known in zip(fine.regimes, _resolved(coarse, fine), strict=True):
        if not known and regime.weight < 0.5 and regime.stay > FLEETING * span:
            return math.inf
    return max(float(np.abs(fine.shares - coarse.shares).max()), ROUNDING)
