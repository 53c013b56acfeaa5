"""The loop of appendix C: play a block, remember it, choose the best model, refit, adjust exploration.

It makes all of an arena's runs in step. They share their calls, and nothing that they learn.
"""

import numpy as np

from econflow.games.archives import Arrays, prefixed, section
from econflow.games.learning.arena import Arena, Experience
from econflow.games.learning.q.approximators import Approximator, new_approximator
from econflow.games.learning.q.exploration import Path
from econflow.games.learning.q.features import feature_count
from econflow.games.learning.q.policy import BlockPlayer, Greedy
from econflow.games.learning.q.replay import Batch, Memory, taken, targets
from econflow.games.learning.q.settings import QSettings

# The thesis's payoffs span 3. Other payoffs are scaled to that, so that its settings keep their meaning.
_PAYOFF_SPAN = 3
# Fits on the recorded games, after which the values have reached 1 - (1 - rate) ** 20 of their level.
_FIRST_FITS = 20


class QLearner:
    def __init__(self, arena: Arena, settings: QSettings, seed: int) -> None:
        self.arena, self.settings, self.seed = arena, settings, seed
        self.recorded = settings.recorded_games(arena.budget)
        self.memory = Memory(settings, arena.game, arena.rounds, arena.runs)
        self.path = Path(settings, -(-(arena.budget - self.recorded) // settings.block_games), arena.runs)
        self.current = self._new_model(settings)
        self.best = self._new_model(settings) if settings.persistence else None
        small = settings.model_copy(update={"trees": 30, "depth": 3})  # appendix G.3
        kinds = [kind for kind in settings.shares if kind in ("surprise", "familiarity")]
        self.helpers: dict[str, Approximator] = {kind: self._new_model(small) for kind in kinds}

    def policy(self) -> Greedy:
        return Greedy(self.settings, self.arena.game, self.current, self.arena.runs)

    def advance(self, rng: np.random.Generator) -> None:
        if self.arena.used < self.recorded:
            self._initialise_memory(rng)
            return
        settings, games = self.settings, min(self.settings.block_games, self.arena.left)
        block = (self.arena.used - self.recorded) // settings.block_games
        # Games of best effort serve only to steer the path and to choose the best model.
        compares = (settings.pathing or settings.persistence) and games == settings.block_games
        exploring = games // 2 if compares else games
        best = self.best if compares else None
        game, runs, strengths = self.arena.game, self.arena.runs, self.path.strengths
        player = BlockPlayer(settings, game, self.current, runs, exploring, strengths, self.helpers, best)
        played = self._remember(self.arena.play(player, games, rng))
        self.memory.forget_some(rng)
        weights = game.weights[: self.arena.rounds]
        scores = (played.rewards @ weights / weights.sum()).reshape(runs, games)
        if best:
            self._keep_as_best(scores[:, exploring:-1].mean(axis=1) > scores[:, -1])
        self._fit(self.memory.sample(rng), settings.q_switching * settings.switching_decay**block, rng)
        if not settings.pathing:
            self.path.decay()
        elif compares:
            self.path.steer(
                scores[:, exploring:].mean(axis=1), scores[:, :exploring].mean(axis=1), player.blame
            )

    def _initialise_memory(self, rng: np.random.Generator) -> None:
        self._remember(self.arena.watch(self.recorded, rng))
        for _ in range(min(_FIRST_FITS, self.recorded)):
            self._fit(self.memory.sample(rng), self.settings.q_switching, rng)
        self._keep_as_best(np.ones(self.arena.runs, bool))

    def _keep_as_best(self, runs: np.ndarray) -> None:
        if self.best:
            for run in np.flatnonzero(runs).tolist():
                self.best.restore(run, self.current.state(run))

    def _remember(self, games: Experience) -> Experience:
        span = np.ptp(self.arena.game.payoffs) or _PAYOFF_SPAN
        games = games._replace(rewards=games.rewards * (_PAYOFF_SPAN / span))
        self.memory.add(games)
        return games

    def _fit(self, batch: Batch, monte_carlo: float, rng: np.random.Generator) -> None:
        before, _ = self.current.values(batch.features)
        features, actions = batch.features.each(lambda part: part[:, :, :-1]), batch.actions
        aims = targets(batch, before, self.arena.game.discount, self.settings.learning_rate, monte_carlo)
        self.current.fit(features, actions, aims, rng)
        if "surprise" in self.helpers:
            change = taken(self.current.values(features)[0] - before[:, :, :-1], actions)
            self.helpers["surprise"].fit(features, actions, change**2, rng)
        if "familiarity" in self.helpers:
            chosen = np.hstack([np.ones(actions.shape), np.zeros(actions.shape)])
            twice = features.each(lambda part: np.hstack([part, part]))
            self.helpers["familiarity"].fit(twice, np.hstack([actions, ~actions]), chosen, rng)

    def _new_model(self, settings: QSettings) -> Approximator:
        return new_approximator(
            settings, feature_count(settings, self.arena.game), self.arena.runs, self.seed
        )

    def _models(self) -> dict[str, tuple[Approximator, int]]:
        models = {"current": self.current, **({"best": self.best} if self.best else {}), **self.helpers}
        return {
            f"{name}/{run}": (model, run) for name, model in models.items() for run in range(self.arena.runs)
        }

    def state(self) -> Arrays:
        path = self.path
        state = prefixed("memory", self.memory.pieces._asdict())
        state |= {"levels": path.levels, "best_efforts": path.best_efforts, "errors": path.errors}
        for name, (model, run) in self._models().items():
            state |= prefixed(name, model.state(run))
        return state

    def restore(self, state: Arrays) -> None:
        path = self.path
        self.memory.add_pieces(Batch(**section("memory", state)))
        path.levels, path.best_efforts, path.errors = state["levels"], state["best_efforts"], state["errors"]
        for name, (model, run) in self._models().items():
            model.restore(run, section(name, state))
