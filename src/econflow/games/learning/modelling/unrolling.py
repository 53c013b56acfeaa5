"""Plan against the predictor, by unrolling it into a table with a few of its states for each round.

A planner exploits every error that merging states makes, and those errors add up over a game. So
states merge only if they have seen equally many defections from us, likely states stay exact, and
the plan is then written onto a second table that spends all its states where that plan goes.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from econflow.games.game import Game
from econflow.games.learning.modelling.predictor import Predictor
from econflow.games.planning import best_plan
from econflow.games.side import trembled
from econflow.games.table import Table

# The chance of leaving the guiding policy, in the weights of the states.
_STRAY_TO_PLAN, _STRAY_TO_FOLLOW = 0.15, 0.002
_NEGLIGIBLE = 1e-5  # a weighted squared distance that is not worth a state


class _Layer(NamedTuple):
    states: np.ndarray
    chances: np.ndarray  # [state, action]
    places: np.ndarray  # close if the states go on to act alike
    weights: np.ndarray
    defections: np.ndarray  # ours, as seen
    guide: np.ndarray  # the guiding policy's states


def answer_predictor(predictor: Predictor, guide: Table, game: Game, rounds: int, width: int) -> Table:
    """The best answer found with `width` states for each of the first `rounds` rounds, near `guide`."""
    model, layers = _unroll(predictor, guide, game, rounds, width)
    plan = model.answered_by(best_plan(model, game).chances)
    model, layers = _unroll(predictor, plan, game, rounds, 2 * width, [layer.places for layer in layers])
    return model.answered_by(plan.chances[..., np.concatenate([layer.guide for layer in layers])])


def _unroll(
    predictor: Predictor,
    guide: Table,
    game: Game,
    rounds: int,
    width: int,
    anchors: list[np.ndarray] | None = None,
) -> tuple[Table, list[_Layer]]:
    """With `anchors`, the places of the guide's states by round, each state finds its guide anew."""
    chances, states = predictor.step(predictor.blank(1), np.array([predictor.start]))
    first = np.zeros(1, np.intp)
    layers = [_Layer(states, chances.T, _places(predictor, states, chances), np.ones(1), first, first)]
    after, starts = [], [0, 1]
    stray = _STRAY_TO_FOLLOW if anchors else _STRAY_TO_PLAN
    for turn in range(rounds):
        ours = trembled(np.atleast_2d(guide.act(layers[-1].guide, turn)), stray)
        children = _children(layers[-1], ours, predictor, guide, game)
        if turn == rounds - 1:
            # For longer games, the last round leads back to the most similar states of an earlier one.
            earlier = 2 * rounds // 3
            after.append(starts[earlier] + _nearest(children.places, layers[earlier].places))
            break
        kept, nearest = _representatives(children.places, children.defections, children.weights**0.5, width)
        layer = _Layer(*(part[kept] for part in children))._replace(
            weights=np.bincount(nearest, children.weights)
        )
        if anchors:
            skipped = sum(map(len, anchors[: turn + 1]))
            layer = layer._replace(guide=skipped + _nearest(layer.places, anchors[turn + 1]))
        layers.append(layer)
        after.append(starts[-1] + nearest)
        starts.append(starts[-1] + len(kept))
    chances = np.concatenate([layer.chances for layer in layers]).T
    return Table(chances[None], np.concatenate(after).reshape(-1, game.sights)), layers


def _children(layer: _Layer, ours: np.ndarray, predictor: Predictor, guide: Table, game: Game) -> _Layer:
    parents, sights = np.divmod(np.arange(game.sights * len(layer.states)), game.sights)
    chances, states = predictor.step(layer.states[parents], sights)
    theirs, mine = np.divmod(sights, game.own.count)
    flows = layer.weights[parents] * game.other.shown(layer.chances.T)[theirs, parents]
    flows = flows.clip(0) * game.own.shown(ours)[mine, parents]
    defections = layer.defections[parents] + (mine != game.own.cooperation)
    guided = guide.after_swapped[layer.guide[parents], sights]
    return _Layer(states, chances.T, _places(predictor, states, chances), flows, defections, guided)


def _places(predictor: Predictor, states: np.ndarray, chances: np.ndarray) -> np.ndarray:
    return np.column_stack([2 * chances.T, predictor.places(states)])


def _nearest(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return ((those**2).sum(axis=1) / 2 - these @ those.T).argmin(axis=1)


@njit(cache=True, fastmath=True)
def _representatives(
    places: np.ndarray, groups: np.ndarray, weights: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Keep the point whose weighted distance from those kept is largest, until `width` are kept.

    Returns them, and for each point the nearest of them. Points of other groups count as far away.
    """
    distances, nearest = np.full(len(places), 1e9), np.zeros(len(places), np.intp)
    kept = np.empty(width, np.intp)
    for count in range(width):
        urgency = weights * distances
        kept[count] = chosen = urgency.argmax()
        if count and urgency[chosen] < _NEGLIGIBLE:
            return kept[:count], nearest
        for point in range(len(places)):
            distance = 1e3 * abs(groups[point] - groups[chosen])
            if distance < distances[point]:
                for axis in range(places.shape[1]):
                    distance += (places[point, axis] - places[chosen, axis]) ** 2
                if distance < distances[point]:
                    distances[point], nearest[point] = distance, count
    return kept, nearest
