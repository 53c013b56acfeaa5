"""The stationary law of a chain that may stay in one regime for an astronomical time.

Power iteration settles within each regime and then seems converged, with the regimes' weights still
those of its start. So we keep one law for each regime: that of play which was last in the regime's
*core*. Each step moves these laws, measures the small flows between them, and takes the weights from
those flows by elimination. The fixed point is the exact stationary law for any disjoint cores. Good
cores only make it quick, and a second start from every state shows that no regime was overlooked.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from econflow.errors import InputError
from econflow.markov.chain import Chain
from econflow.markov.cores import find_cores
from econflow.markov.elimination import eliminate, only_closed_class
from econflow.markov.learners import Array

TOLERANCE = 1e-10
REGIME_TOLERANCE = 1e-5  # for a regime's own law and flows, however small its weight
RAREST = 1e-280  # smaller flows have lost digits to underflow
MOVING = 0.9  # staying put now and then damps cycles, and leaves the stationary law as it is
PERIOD = 2  # memory spans between checks
PATIENCE = 40  # periods without progress
RIPPLE = 10
UNSTABLE = 1e6  # mass that grows to this much comes from too coarse a grid
MAX_ELIMINATED = 1100


class Unsettled(InputError):
    """The long run exists, if at all, on a time scale that we cannot resolve."""


@dataclass(frozen=True)
class Regime:
    """A pattern of play that lasts much longer than the players remember."""

    shares: Array  # of each outcome, while it lasts
    weight: float  # its share of all time
    stay: float  # expected rounds until play switches to another regime; inf beyond 1e280
    core: Array  # marks the states on reaching which play has switched to this regime


@dataclass(frozen=True)
class LongRun:
    law: Array
    shares: Array
    regimes: tuple[Regime, ...]  # empty unless there are at least two


def long_run(chain: Chain) -> LongRun:
    """The stationary law of `chain`, and its regimes."""
    cores, centres = find_cores(chain)
    laws, flows = _settle(chain, cores, centres)
    if only_closed_class(flows > RAREST) is None:
        raise Unsettled("Play locks into one of several regimes and, within 1e280 rounds, never switches.")
    weights = _weights(flows)
    law = weights @ laws
    exits = flows.sum(axis=1)
    regimes = [
        Regime(
            own @ chain.chances,
            float(weight),
            MOVING * chain.stride / exit if exit > RAREST else math.inf,
            core,
        )
        for own, weight, exit, core in zip(laws, weights, exits.tolist(), cores, strict=True)
    ]
    regimes.sort(key=lambda regime: tuple(-regime.shares.round(3)))
    return LongRun(law, law @ chain.chances, tuple(regimes) if len(regimes) > 1 else ())


def exact_long_run(chain: Chain) -> LongRun:
    """As `long_run`; a small chain with more regimes or cycles than that can follow is eliminated whole."""
    try:
        return long_run(chain)
    except Unsettled:
        if chain.size > MAX_ELIMINATED:
            raise
        matrix = chain.matrix()
        closed = only_closed_class(matrix > RAREST)
        if closed is None:
            raise Unsettled("Play never leaves several sets of states, so its start decides.") from None
        law = np.zeros(chain.size)
        law[closed] = eliminate(matrix[np.ix_(closed, closed)])
        return LongRun(law, law @ chain.chances, ())


def _settle(chain: Chain, cores: Array, centres: Array) -> tuple[Array, Array]:
    """Each regime's law, as [regime, state], and the flows between regimes in a step."""
    # Not from a whole core: mass at its rim would swamp a tiny flow for long.
    laws = (np.arange(chain.size) == centres[:, None]).astype(float)
    flows, changes = np.zeros((len(cores),) * 2), [math.inf]
    for new_laws, new_flows in _iterate(chain, cores, laws):
        weights, exits = _weights(new_flows), np.maximum(new_flows.sum(axis=1, keepdims=True), RAREST)
        floor = TOLERANCE / REGIME_TOLERANCE
        change = max(
            np.maximum(weights, floor) @ np.abs(new_laws - laws).sum(axis=1),
            np.abs(weights - _weights(flows)).sum(),
            floor * (np.abs(new_flows - flows) / exits).max(),
        )
        laws, flows = new_laws, new_flows
        # Changes that shrink by a ratio r add up to change / (1 - r). Near rounding, r means nothing.
        if len(changes) > 3 and change < TOLERANCE * max(0.01, 1 - change / max(changes[-1], RAREST)):
            break
        changes.append(change)
        if len(changes) > PATIENCE and not change < max(changes[-PATIENCE:][: PATIENCE // 4]) / 3:
            raise Unsettled("Play does not settle: it cycles, or drifts between too many regimes.")
    if not _nothing_overlooked(chain, cores, laws, 5 * len(changes) + 50):
        raise Unsettled("Play has more long-lasting regimes than can be told apart.")
    return laws, flows


def _nothing_overlooked(chain: Chain, cores: Array, laws: Array, periods: int) -> bool:
    """Start from all states at once, and keep taking out the known regimes. Nothing may remain."""
    inside = cores.astype(float)
    # Uneven, or regimes that mirror each other would hold equal mass and pass as one.
    rest = np.random.default_rng(0).uniform(0.5, 1.5, chain.size) / chain.size
    for _ in range(periods):
        for _ in range(chain.steps(PERIOD)):
            rest = _step(chain, rest)
        rest -= np.linalg.lstsq(inside @ laws.T, inside @ rest)[0] @ laws
        if (left := np.abs(rest).sum()) < min(1e-6, 0.1 / chain.size):
            return True
        if left > UNSTABLE:
            break
    return False


def _step(chain: Chain, law: Array) -> Array:
    """It uses `law` up, since a new array takes as long as the arithmetic."""
    moved = chain.forward(law)
    moved *= MOVING
    law *= 1 - MOVING
    moved += law
    return moved


def _weights(flows: Array) -> Array:
    return eliminate(np.maximum(flows, RAREST * 1e-20)) if len(flows) > 1 else np.ones(1)


def _iterate(chain: Chain, cores: Array, first_laws: Array) -> Iterator[tuple[Array, Array]]:
    """Step all regimes' laws for ever, and yield them with their flows once a period."""
    pairs = list(itertools.permutations(range(len(cores)), 2))
    # Mass enters a core only at its rim. Uneven, so that no chances on a grid cancel out.
    uneven = np.random.default_rng(0).uniform(0.5, 1.5, chain.size)
    rims = [np.flatnonzero(core & (chain.forward(uneven * ~core) != 0)) for core in cores]
    laws = list(first_laws.copy())
    for step in itertools.count(1):
        laws = [_step(chain, law) for law in laws]
        arrivals, flows = {}, np.zeros((len(cores),) * 2)
        for source, target in pairs:
            mass = laws[source][rims[target]]
            laws[source][rims[target]] = 0
            net, gross = mass.sum(), np.abs(mass).sum()
            # A flow too small for a grid is interpolation's ripple. It must not feed back.
            flows[source, target] = max(net, gross / RIPPLE)
            if net > gross / RIPPLE:
                arrivals[source, target] = mass
        weights = np.maximum(_weights(flows), RAREST)
        for (source, target), mass in arrivals.items():
            if (inflow := weights @ flows[:, target]) > RAREST:
                mass *= weights[source] * flows[target].sum() / inflow
                laws[target][rims[target]] += mass
        if step % chain.steps(PERIOD) == 0:
            laws = [law / law.sum() for law in laws]
            yield np.array(laws), flows
