"""Play a batch of games, refit the models, answer the one that has predicted best, and repeat.

Models are compared on each new batch before they have seen it. Automata are exact where they fit, and
cheap; the network handles counters, beliefs and pools, and is trained only while no automaton is right.
"""

from typing import TYPE_CHECKING

import numpy as np

from econflow.games.archives import Arrays, prefixed, section
from econflow.games.game import Game
from econflow.games.learning.arena import Arena, Experience
from econflow.games.learning.modelling.annealing import anneal_automaton
from econflow.games.learning.modelling.automaton import fit_automaton, is_deterministic
from econflow.games.learning.modelling.explorer import Explorer
from econflow.games.planning import best_plan
from econflow.games.side import pure, whole
from econflow.games.table import Table

if TYPE_CHECKING:
    from econflow.games.learning.modelling.predictor import Predictor

_FIRST_SHARE, _RECORDED_SHARE, _BATCHES = 0.2, 0.03, 8
_FIRST_RATES, _LATER_RATES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8), (0.0, 0.0, 0.0, 0.02, 0.05, 0.15)
_STEPS, _FINAL_STEPS = 120, 1100
_WIDTH, _FINAL_WIDTH = 70, 500
_RIGHT = 2e-4  # a mean squared error of prediction below which a model is as good as right
CERTAIN, RANDOM, NETWORK = range(3)


class ModelLearner:
    def __init__(self, arena: Arena, seed: int) -> None:
        self.arena, self.seed, own, sights = arena, seed, arena.game.own, arena.game.sights
        self.games = Experience.none(arena.rounds)
        self.answer = Table(
            pure(np.array([own.cooperation]), own.count)[None], np.zeros((1, sights), np.intp)
        )
        self.automata: dict[int, Table] = {}
        self.network: Predictor | None = None
        self.errors: list[np.ndarray] = []  # each batch's [game, model], with NaN for a model not fitted
        weights = arena.game.weights[: arena.rounds]
        self.weights = weights / weights.sum()
        # Rounds beyond those played weigh next to nothing, so a very long game is planned as a shorter one.
        # The models predict what the opponent plays, so they hold its trembles already.
        self.game = arena.game.but(rounds=arena.game.rounds and arena.rounds, other_tremble=0)
        self.opponents_game = self.game.swapped()

    def policy(self) -> Table:
        return self.answer

    def advance(self, rng: np.random.Generator) -> None:
        batch = self._play(rng)
        if len(self.games.seen):
            self.errors.append(self._errors_on(batch))
        self.games = self.games.joined(batch)
        seen, actions = opponents_side(self.games, self.game)
        is_last = not self.arena.left
        if is_last and self._leader() == CERTAIN:
            self.answer = self._answer_to(self.automata[CERTAIN])  # as tested: a refit could go astray
            return
        self._fit_automata(seen, actions, rng)
        leader = self._leader()
        if leader == NETWORK or not (is_last or self._is_right(batches=1)):
            from econflow.games.learning.modelling.predictor import Predictor

            self.network = self.network or Predictor(self.opponents_game, self.seed)
            self.network.fit(seen, actions, self.weights, _FINAL_STEPS if is_last else _STEPS, rng)
        if leader == NETWORK and self.network:
            from econflow.games.learning.modelling.unrolling import answer_predictor

            # A state has a successor for each sight, so fewer are affordable with more actions.
            width = round((_FINAL_WIDTH if is_last else _WIDTH) * 2 / self.game.sights**0.5)
            self.answer = answer_predictor(self.network, self.answer, self.game, self.arena.rounds, width)
        else:
            self.answer = self._answer_to(self.automata[leader])

    def _play(self, rng: np.random.Generator) -> Experience:
        arena = self.arena
        first = max(1, round(_FIRST_SHARE * arena.budget))
        if arena.used:
            games = min(arena.left, -(-(arena.budget - first) // _BATCHES))
            return arena.play(Explorer(self.answer, _LATER_RATES, arena.rounds), games, rng)
        # Recordings of self-play reveal a secret handshake that random play would never hit on.
        recorded = int(_RECORDED_SHARE * arena.budget) * arena.game.is_symmetric
        played = arena.play(Explorer(self.answer, _FIRST_RATES, arena.rounds), first - recorded, rng)
        return played.joined(arena.watch(recorded, rng)) if recorded else played

    def _fit_automata(self, seen: np.ndarray, actions: np.ndarray, rng: np.random.Generator) -> None:
        if self.errors and not self.errors[-1][:, CERTAIN].any():
            return
        self.automata.pop(CERTAIN, None)
        if found := fit_automaton(seen, actions, self.opponents_game):
            self.automata[CERTAIN] = found
        elif not is_deterministic(seen, actions, self.game):
            self.automata[RANDOM] = anneal_automaton(
                seen, actions, self.automata.get(RANDOM), self.opponents_game, rng
            )

    def _errors_on(self, batch: Experience) -> np.ndarray:
        seen, actions = opponents_side(batch, self.game)
        predictions = {kind: table.row(0)[:, table.visits(seen)] for kind, table in self.automata.items()}
        if self.network:
            predictions[NETWORK] = self.network.predict(seen)
        errors = np.full((len(seen), 3), np.nan)
        for kind, chances in predictions.items():
            misses = whole(chances) - whole(pure(actions, self.game.other.count))
            errors[:, kind] = (misses**2).sum(axis=0) / 2 @ self.weights
        return errors

    def _is_right(self, batches: int) -> bool:
        """Whether the deterministic automaton has foreseen the last batches."""
        recent = [errors[:, CERTAIN].mean() for errors in self.errors[-batches:]]
        return CERTAIN in self.automata and all(error < _RIGHT for error in recent)

    def _leader(self) -> int:
        if not self.errors:
            return min(self.automata, default=NETWORK) if self.arena.left else NETWORK
        if self._is_right(batches=1 if self.arena.left else 2):
            return CERTAIN
        recent = np.concatenate(self.errors[-2:]).mean(axis=0)
        if CERTAIN in self.automata and recent[CERTAIN] < recent[NETWORK] / 2:
            return CERTAIN
        # A planner exploits the noise that a network fits in random play, so it must win beyond doubt.
        compared = np.concatenate(self.errors[-3:])
        lead = compared[:, RANDOM] - compared[:, NETWORK]
        lead = lead[~np.isnan(lead)]
        return RANDOM if len(lead) and lead.mean() <= 2 * lead.std() / len(lead) ** 0.5 else NETWORK

    def _answer_to(self, model: Table) -> Table:
        return model.answered_by(best_plan(model, self.game).chances)

    def state(self) -> Arrays:
        state = prefixed("games", self.games._asdict())
        state |= prefixed("errors", {str(number): errors for number, errors in enumerate(self.errors)})
        for name, table in [("answer", self.answer), *self.automata.items()]:
            state |= prefixed(f"table/{name}", {"chances": table.chances, "after": table.after})
        return state | prefixed("network", self.network.state() if self.network else {})

    def restore(self, state: Arrays) -> None:
        self.errors = list(section("errors", state).values())
        self.games = Experience(**section("games", state))
        self.answer = Table(**section("table/answer", state))
        saved = {kind: section(f"table/{kind}", state) for kind in (CERTAIN, RANDOM)}
        self.automata = {kind: Table(**arrays) for kind, arrays in saved.items() if arrays}
        if arrays := section("network", state):
            from econflow.games.learning.modelling.predictor import Predictor

            self.network = Predictor(self.opponents_game, self.seed)
            self.network.restore(arrays)


def opponents_side(games: Experience, game: Game) -> tuple[np.ndarray, np.ndarray]:
    """What the opponent saw, and what it did: the rewards tell, and among equal ones the signal."""
    mine, theirs = np.divmod(games.seen, game.other.count)
    fits = game.payoffs[games.played.astype(int)] == games.rewards[..., None]
    likelihood = (1 + game.other.signals.T + np.eye(game.other.count))[theirs]
    return theirs * game.own.count + mine, (fits * likelihood).argmax(axis=2).astype(np.uint8)
