"""Multi-exploration (section 3.5), and the PID controller of exploration pathing (section 3.6)."""

import numpy as np

from econflow.games.learning.q.settings import Exploration, QSettings

ByKind = dict[Exploration, np.ndarray]

# Proportional, integral and derivative gains, from appendix G.1. Epsilon acts much more strongly.
_GAINS, _EPSILON_GAINS = np.array([0.025, 0.0025, 0.01]), np.array([0.0025, 0.00025, 0.0001])
# The blocks that the controller looks back on, and each one's weight against the next, also from there.
_RECENT, _RECENT_WEIGHT, _INTEGRATED, _INTEGRATED_WEIGHT = 10, 0.9, 100, 0.98


def explore(
    values: np.ndarray, hints: ByKind, strengths: ByKind, boltzmann: bool, rng: np.random.Generator
) -> tuple[np.ndarray, ByKind]:
    """Choose defects[run, game] from values[run, game, action], and blame each kind for what each run lost.

    `hints` holds the predicted surprise and familiarity of each action, and `strengths` one for each run.
    """
    pulls: ByKind = {}
    if "noisy" in strengths:
        pulls["noisy"] = (rng.gumbel if boltzmann else rng.normal)(size=values.shape)
    if "surprise" in strengths:
        pulls["surprise"] = hints["surprise"]
    if "familiarity" in strengths:
        pulls["familiarity"] = -hints["familiarity"]
    # With two actions, all that counts is how far each part favours defecting.
    lead = values[..., 1] - values[..., 0]
    shocks = {kind: strengths[kind][:, None] * (pull[..., 1] - pull[..., 0]) for kind, pull in pulls.items()}
    luck, coin = rng.random((2, *lead.shape))
    at_random = luck < (strengths["epsilon"][:, None] if "epsilon" in strengths else 0)
    defects = np.where(at_random, coin < 0.5, lead + sum(shocks.values()) > 0)
    strays = defects.astype(float) - (lead > 0)
    blame = {kind: (shock * strays * ~at_random).sum(axis=1) for kind, shock in shocks.items()}
    if "epsilon" in strengths:
        blame["epsilon"] = -(lead * strays * at_random).sum(axis=1)
    return defects, blame


class Path:
    """Sets the strength of each kind in each run, block by block."""

    def __init__(self, settings: QSettings, blocks: int, runs: int) -> None:
        self.settings, self.blocks = settings, blocks
        self.kinds = list(settings.shares)
        self.levels = np.full((runs, len(self.kinds)), settings.first_strength if settings.pathing else 1.0)
        if settings.first_noise is not None:
            self.levels[:, [kind == "noisy" for kind in self.kinds]] = settings.first_noise
        self.best_efforts = np.zeros((0, runs))
        self.errors = np.zeros((0, *self.levels.shape))

    @property
    def strengths(self) -> ByKind:
        return dict(zip(self.kinds, self.levels.T, strict=True))

    def decay(self) -> None:
        self.levels = self.levels * self.settings.exploration_decay

    def steer(self, best_effort: np.ndarray, exploring: np.ndarray, blame: ByKind) -> None:
        """Weaken each kind that cost more than its share of the planned loss, and strengthen the others."""
        settings = self.settings
        progress = len(self.best_efforts) / max(self.blocks - 1, 1)
        fraction = settings.path_start + progress * (settings.path_end - settings.path_start)
        self.best_efforts = np.vstack([self.best_efforts, best_effort])
        ceiling = _recent_mean(self.best_efforts)[:, None]
        goal = np.where(ceiling >= 0, ceiling * fraction, ceiling / fraction)
        planned = np.array(list(settings.shares.values()))
        blamed = np.maximum([blame[kind] for kind in self.kinds], 0).T
        blamed[blamed.sum(axis=1) == 0] = planned
        actual = blamed / blamed.sum(axis=1, keepdims=True)
        error = (ceiling - exploring[:, None]) * actual - (ceiling - goal) * planned
        self.errors = errors = np.concatenate([self.errors, [error]])[-_INTEGRATED:]

        integral = np.tensordot(_INTEGRATED_WEIGHT ** np.arange(len(errors))[::-1], errors, 1)
        slope = _recent_mean(np.diff(errors[-_RECENT:], axis=0)) if len(errors) > 1 else 0 * error
        is_epsilon = np.array([kind == "epsilon" for kind in self.kinds])
        gains = np.where(is_epsilon, _EPSILON_GAINS[:, None], _GAINS[:, None])
        change = (gains[:, None] * [_recent_mean(errors), integral, slope]).sum(axis=0)
        self.levels = np.clip(self.levels - change, 0, np.where(is_epsilon, 1, np.inf))


def _recent_mean(series: np.ndarray) -> np.ndarray:
    recent = series[-_RECENT:]
    return np.average(recent, axis=0, weights=_RECENT_WEIGHT ** np.arange(len(recent))[::-1])
