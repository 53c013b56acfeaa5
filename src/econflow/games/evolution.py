"""Replicator dynamics (Taylor and Jonker, "Evolutionarily Stable Strategies and Game Dynamics")."""

import numpy as np

_STEPS_A_GENERATION = 10


def replicator(scores: np.ndarray, generations: int) -> np.ndarray:
    """shares[generation, entry] from equal shares, under d log(share) / dt = score - mean score.

    A generation is one unit of time, with scores measured in their range, so neither the level nor
    the unit of the payoffs matters.
    """
    fitness = scores / (np.ptp(scores) or 1) / _STEPS_A_GENERATION
    logs = np.zeros(len(scores))
    path = [_shares(logs)]
    for _ in range(generations):
        for _ in range(_STEPS_A_GENERATION):
            midpoint = logs + fitness @ _shares(logs) / 2
            logs = logs + fitness @ _shares(midpoint)
        path.append(_shares(logs))
    return np.array(path)


def _shares(logs: np.ndarray) -> np.ndarray:
    sizes = np.exp(logs - logs.max())
    return sizes / sizes.sum()
