"""Replicator dynamics (Taylor and Jonker, "Evolutionarily Stable Strategies and Game Dynamics")."""

import numpy as np

_STEPS_A_GENERATION = 10


def replicator(scores: np.ndarray, generations: int, populations: np.ndarray | None = None) -> np.ndarray:
    """shares[generation, entry] from equal shares, under d log(share) / dt = score - mean score.

    A generation is one unit of time, with scores measured in their range, so neither the level nor
    the unit of the payoffs matters. Entries compete within their population, and a score is NaN for
    two that never meet.
    """
    together = np.equal.outer(*[np.zeros(len(scores)) if populations is None else populations] * 2)
    members = np.unique(together, axis=0)
    fitness = np.nan_to_num(scores) / (np.nanmax(scores) - np.nanmin(scores) or 1) / _STEPS_A_GENERATION

    def shares(logs: np.ndarray) -> np.ndarray:
        apart = np.where(members, logs, -np.inf)
        sizes = np.exp(apart - apart.max(axis=1, keepdims=True))
        return (sizes / sizes.sum(axis=1, keepdims=True)).sum(axis=0)

    logs = np.zeros(len(scores))
    path = [shares(logs)]
    for _ in range(generations):
        for _ in range(_STEPS_A_GENERATION):
            logs = logs + fitness @ shares(logs + fitness @ shares(logs) / 2)
        path.append(shares(logs))
    return np.array(path)
