"""Find a chain's regimes: patterns of play that last much longer than the players remember.

Forecast the outcomes some memory spans ahead, from every state. Each forecast is a mixture of the
regimes' own, weighted by the chance of falling into each. So the corners of that cloud are the regimes.
"""

import numpy as np

from econflow.markov.chain import Chain
from econflow.markov.learners import Array

HORIZON = 5  # memory spans
DISTINCT = 0.02  # forecasts this far apart belong to different regimes
COMMITTED = 0.98  # a core's states are this far along the way from the other regimes


def find_cores(chain: Chain) -> tuple[Array, Array]:
    """Each regime's core, as a mask [regime, state], and the likeliest state of each."""
    forecasts = _forecasts(chain)
    # A corner may be a freak state, such as a history that play never writes. Let play settle from it.
    laws = np.array([_played_from(chain, corner) for corner in _corners(forecasts)])
    laws = laws[_corners(forecasts @ laws.T)]
    if len(laws) == 1:
        return np.ones((1, chain.size), dtype=bool), laws.argmax(axis=1)
    mixtures = np.linalg.pinv(forecasts @ laws.T) @ forecasts
    cores = (mixtures >= COMMITTED) & (mixtures.argmax(axis=0) == np.arange(len(laws))[:, None])
    found = cores.any(axis=1)
    return cores[found], np.where(cores, laws, -np.inf).argmax(axis=1)[found]


def _forecasts(chain: Chain) -> Array:
    """[outcome, state], averaged over a stretch of rounds, so that a cycle's phases look alike."""
    steps = chain.steps(HORIZON)
    forecasts = np.zeros(chain.chances.shape[::-1])
    for outcome, forecast in enumerate(forecasts[:-1]):
        if outcome and np.array_equal(chain.chances[:, outcome], chain.chances[:, outcome - 1]):
            forecast[:] = forecasts[outcome - 1]  # as for CD and DC between equal players
            continue
        values = np.ascontiguousarray(chain.chances[:, outcome])
        for step in range(2 * steps):
            values = chain.backward(values)
            if step >= steps:
                forecast += values
    forecasts /= steps
    forecasts[-1] = 1 - forecasts.sum(axis=0)
    return forecasts


def _corners(points: Array) -> list[int]:
    """Pick columns, each the furthest from the flat through those before, while that is far."""
    corners = [int(np.linalg.norm(points - points.mean(axis=1, keepdims=True), axis=0).argmax())]
    rest = points - points[:, corners]
    while (lengths := np.linalg.norm(rest, axis=0)).max() > DISTINCT:
        corners.append(int(lengths.argmax()))
        direction = rest[:, corners[-1]] / lengths.max()
        rest -= np.outer(direction, direction @ rest)
    return corners


def _played_from(chain: Chain, state: int) -> Array:
    law = np.zeros(chain.size)
    law[state] = 1
    for _ in range(chain.steps(HORIZON)):
        law = chain.forward(law)
    return law
