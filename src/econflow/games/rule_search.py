"""Find short rules that score well: imitate recorded play, and then change one thing at a time.

Imitating is not enough. One wrong move in a hundred may be the one that the opponent never forgives.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, islice

import numpy as np

from econflow.games.short_rules import FACTS, Condition, Rule, ShortRules, Tally
from econflow.games.simulation import Moves

_MAX_LEAVES, _MAX_RULES, _MAX_CONDITIONS = 5, 4, 8
_MIN_GAIN = 0.005  # in weighted Gini impurity
_SHIFTS = (1, -1, 3, -3, 8, -8)  # of a limit: the larger ones are for percentages
_QUANTILES = (0.02, 0.15, 0.5, 0.85, 0.98)  # of a fact, at which new conditions are tried


def best_rules(
    moves: Moves,
    weights: np.ndarray,
    score: Callable[[ShortRules], float],
    enough: float,
    price: float,
    trials: int,
) -> ShortRules:
    """Stop at a score that is `enough`, or after so many trials. Each condition must earn its `price`."""
    tallies = list(
        accumulate(
            (2 * moves.own_seen + moves.other_seen).T[:-1], Tally.after, initial=Tally.first(len(moves.own))
        )
    )
    played = Tally(*np.stack(tallies, axis=2).reshape(len(Tally._fields), -1))
    facts = {name: fact(played) for name, fact in FACTS.items()}
    new_conditions = [
        Condition(name, at_least, int(limit) + at_least)
        for name, values in facts.items()
        for limit in np.unique(
            np.quantile(values, _QUANTILES, weights=weights.ravel(), method="inverted_cdf")
        )
        for at_least in (True, False)
    ]

    @cache
    def merit(rules: ShortRules) -> float:
        return score(rules) - price * _size(rules)

    def is_enough(rules: ShortRules) -> bool:
        return merit(rules) + price * _size(rules) >= enough

    def climb(rules: ShortRules) -> ShortRules:
        while (left := trials - merit.cache_info().misses) > 0:
            options = list(_simpler(rules))
            if not is_enough(rules):
                options += _shifted(rules)
            better = max([rules, *options[:left]], key=merit)
            if better == rules and not is_enough(rules):
                better = max([rules, *islice(_richer(rules, new_conditions), left)], key=merit)
            if better == rules:
                break
            rules = better
        return rules

    # The simplest start climbs too, since the best imitation may sit on a hill of its own.
    imitations = list(_imitations(facts, weights.ravel(), (weights * moves.own).ravel()))
    best = climb(max(imitations, key=merit))
    return best if is_enough(best) else max(best, climb(imitations[0]), key=merit)


def _size(rules: ShortRules) -> int:
    return sum(map(len, rules.rules))


def _with(rules: ShortRules, old: list[Condition] | None, *new: Rule) -> ShortRules:
    return ShortRules(rules.rules - ({frozenset(old)} if old is not None else set()) | set(new))


def _simpler(rules: ShortRules) -> Iterator[ShortRules]:
    for rule in rules.ordered:
        yield _with(rules, rule)
        yield from (_with(rules, rule, frozenset(rule) - {condition}) for condition in rule)


def _shifted(rules: ShortRules) -> Iterator[ShortRules]:
    for rule in rules.ordered:
        for condition in rule:
            for shift in _SHIFTS:
                moved = condition._replace(limit=condition.limit + shift)
                yield _with(rules, rule, frozenset(rule) - {condition} | {moved})


def _richer(rules: ShortRules, conditions: list[Condition]) -> Iterator[ShortRules]:
    for condition in conditions if _size(rules) < _MAX_CONDITIONS else []:
        for rule in [*rules.ordered, *[None] * (len(rules.rules) < _MAX_RULES)]:
            yield _with(rules, rule, frozenset([*(rule or []), condition]))


def _imitations(
    facts: dict[str, np.ndarray], weight: np.ndarray, defecting: np.ndarray
) -> Iterator[ShortRules]:
    """The leaves that defect, of a decision tree at each size as it grows."""
    leaves: list[tuple[np.ndarray, Rule]] = [(np.arange(weight.size), frozenset())]
    for _ in range(_MAX_LEAVES):
        yield ShortRules(
            frozenset(rule for rows, rule in leaves if 2 * defecting[rows].sum() > weight[rows].sum())
        )
        splits = [
            (*_best_split(fact[rows], weight[rows], defecting[rows]), place, name)
            for place, (rows, _) in enumerate(leaves)
            for name, fact in facts.items()
        ]
        gain, limit, place, name = max(splits, key=lambda split: round(split[0], 9))
        if gain < _MIN_GAIN:
            return
        rows, rule = leaves[place]
        below = facts[name][rows] <= limit
        leaves[place : place + 1] = [
            (rows[below], rule | {Condition(name, False, limit)}),
            (rows[~below], rule | {Condition(name, True, limit + 1)}),
        ]


def _best_split(fact: np.ndarray, weight: np.ndarray, defecting: np.ndarray) -> tuple[float, int]:
    """The fall in impurity from the best test `fact <= limit`, and that limit."""
    total, hits = (np.bincount(fact - fact.min(), part).cumsum() for part in (weight, defecting))
    left = hits**2 / np.maximum(total, 1e-300)
    right = (hits[-1] - hits) ** 2 / np.maximum(total[-1] - total, 1e-300)
    gains = 2 * (left + right - left[-1])
    return float(gains.max()), int(gains.argmax() + fact.min())
