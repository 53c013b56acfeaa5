"""Play the game with random draws, from the paper's definition. It shares no step with the solvers."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from econflow.errors import InputError
from econflow.markov.learners import Array, Learners
from econflow.progress import track
from econflow.settings import Settings

MAX_DRAWS = 10**10
MAX_REMEMBERED = 5 * 10**7  # plays times order


class Simulation(Settings):
    rounds: int = Field(1000, ge=1, le=10**7)
    plays: int = Field(2000, ge=2, le=10**6)
    order: int | None = Field(None, ge=1)  # rounds recalled; all of them by default
    burn_in: int = Field(0, ge=0, le=10**7)  # rounds played first, and not counted
    seed: int = Field(0, ge=0)


@dataclass(frozen=True)
class Simulated:
    mean: Array  # the share of each outcome over all counted rounds
    standard_error: Array  # of that mean, from its spread across independent plays
    last: Array  # the share of plays with each outcome in the last round


def simulate(learners: Learners, settings: Simulation | None = None) -> Simulated:
    """Independent plays from a cold start."""
    settings = settings or Simulation()
    plays, total = settings.plays, settings.burn_in + settings.rounds
    window = settings.order if settings.order and settings.order < total else 0
    if plays * total > MAX_DRAWS or plays * window > MAX_REMEMBERED:
        raise InputError(
            f"Plays times rounds is limited to {MAX_DRAWS:.0e}, and plays times order to "
            f"{MAX_REMEMBERED:.0e}. Lower --plays."
        )
    random = np.random.default_rng(settings.seed)
    memory, sensitivity = np.array([learners.memory, learners.sensitivity])[:, :, None]
    payoffs = np.array([learners.payoffs, learners.second_payoffs or learners.payoffs]).ravel()
    players = np.array([[0], [4]])
    lead = np.zeros((2, plays))  # each player's weighted payoffs from C, less those from D
    recalled = np.zeros((window, 2, plays))
    counts, firsts = np.zeros(4 * plays), 4 * np.arange(plays)
    for played in track(range(total), "Playing"):
        defects = 2 * random.random((2, plays)) - 1 >= np.tanh(sensitivity / 2 * lead)
        gain = payoffs[players + 2 * defects + defects[::-1]] * (1 - 2 * defects)
        if window:
            lead -= memory**window * recalled[played % window]
            recalled[played % window] = gain
        lead = memory * (lead + gain)
        outcomes = 2 * defects[0] + defects[1]
        if played >= settings.burn_in:
            counts[firsts + outcomes] += 1
    shares = counts.reshape(plays, 4) / settings.rounds
    error = shares.std(axis=0, ddof=1) / np.sqrt(plays)
    return Simulated(shares.mean(axis=0), error, np.bincount(outcomes, minlength=4) / plays)
