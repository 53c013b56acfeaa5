"""Many seeded runs, in parallel, and their means."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean, stdev
from typing import Any

import numpy as np

from econflow.errors import InputError
from econflow.games.duel.learners import learn_together
from econflow.games.duel.outcome import Ending, ending, final_pair
from econflow.games.duel.settings import DuelSettings
from econflow.games.game import Game
from econflow.games.perfection import Pair
from econflow.games.side import Side
from econflow.parallel import parallel_map

MAX_SIGHTS = 2500  # pairs of actions, since an exact answer takes time and memory by their square
MAX_DUEL_ROUNDS = 10**12  # expected, over all runs: some CPU hours
_EXPLORING = 8  # a run takes about so many rounds, divided by the decay
_BATCH = 10  # runs a job


@dataclass(frozen=True)
class Duel:
    game: Game
    settings: DuelSettings
    endings: list[Ending]

    def policies(self, run: int) -> Pair:
        """Made anew from the run's seed, which is quicker than keeping them all."""
        return final_pair(learn_together(self.game, self.settings, run), self.game)

    def rows(self) -> list[dict[str, Any]]:
        low, high = profit_range(self.game)
        return [
            {
                "run": number,
                "rounds": end.rounds,
                "converged": end.converged,
                "first_profit": end.profits[0],
                "second_profit": end.profits[1],
                "profit_gain": (fmean(end.profits) - low) / (high - low) if high > low else None,
                "cycle_length": len(end.cycle),
                "cycle": " ".join(map(self._pair_of_actions, end.cycle)),
                "returns": end.returns,
                "one_deviation_gain": end.one_deviation_gain,
                "exploitability": end.exploitability,
                "exploitability_share": None if math.isnan(share := end.exploitability_share) else share,
            }
            for number, end in enumerate(self.endings)
        ]

    def summary(self) -> dict[str, Any]:
        rows = self.rows()

        def mean(name: str) -> float | None:
            return None if any(row[name] is None for row in rows) else fmean(row[name] for row in rows)

        gain, lengths = mean("profit_gain"), Counter(row["cycle_length"] for row in rows)
        spread = stdev(row["profit_gain"] for row in rows) if gain is not None and rows[1:] else None
        return {
            "runs": len(rows),
            "profit_gain": gain,
            "profit_gain_deviation": spread,
            "standard_error": spread and spread / len(rows) ** 0.5,
            "profits": [mean("first_profit"), mean("second_profit")],
            "constant": lengths[1] / len(rows),
            "cycles": {str(length): lengths[length] / len(rows) for length in sorted(lengths)},
            **{name: mean(name) for name in ("rounds", "converged", "returns")},
            "survives_one_deviation": fmean(not row["one_deviation_gain"] for row in rows),
            "survives_best_answer": fmean(not row["exploitability"] for row in rows),
            **{name: mean(name) for name in ("exploitability", "exploitability_share")},
            "response": self.response(),
        }

    def response(self) -> dict[str, list[list[float]]]:
        """Means [player][round] over the runs, from the round before a forced deviation on."""
        game = self.game
        own, other = np.divmod([end.response for end in self.endings], game.other.count)
        paths = {
            "actions": [levels(game.own)[own], levels(game.other)[other]],
            "profits": [game.payoffs[own, other], game.other.payoffs[other, own]],
        }
        return {name: np.mean(path, axis=1).tolist() for name, path in paths.items()}

    def _pair_of_actions(self, state: int) -> str:
        own, other = divmod(state, self.game.other.count)
        return f"{self.game.actions[own]}/{self.game.other.actions[other]}"


def has_numbers(side: Side) -> bool:
    return all(name.removeprefix("-").replace(".", "", 1).isdecimal() for name in side.actions)


def levels(side: Side) -> np.ndarray:
    """Each action's number, if they are prices or the like. Otherwise 1 for cooperation, or else 0."""
    return np.array(side.actions if has_numbers(side) else np.arange(side.count) == side.cooperation, float)


def profit_range(game: Game) -> tuple[float, float]:
    """The mean payoffs of the two at which the profit gain is 0 and 1."""
    if game.stage and game.stage.profit_range:
        return game.stage.profit_range
    own, other, means = game.own, game.other, (game.payoffs + game.other.payoffs.T) / 2
    return float(means[own.defection, other.defection]), float(means[own.cooperation, other.cooperation])


def run_duel(game: Game, settings: DuelSettings) -> Duel:
    """The game has no last round, whatever its `rounds` say."""
    return run_duels(game, [settings])[0]


def run_duels(game: Game, settings: Sequence[DuelSettings]) -> list[Duel]:
    game = game.but(rounds=None)
    _refuse_too_large(game, settings)
    jobs = [
        (each, range(each.runs)[first:][:_BATCH])
        for each in settings
        for first in range(0, each.runs, _BATCH)
    ]
    endings = (end for batch in parallel_map(partial(_endings, game), jobs, "Learning") for end in batch)
    return [Duel(game, each, [next(endings) for _ in range(each.runs)]) for each in settings]


def _endings(game: Game, job: tuple[DuelSettings, range]) -> list[Ending]:
    settings, numbers = job
    return [ending(learn_together(game, settings, number), game) for number in numbers]


def _refuse_too_large(game: Game, settings: Sequence[DuelSettings]) -> None:
    if game.sights > MAX_SIGHTS:
        raise InputError(f"A duel takes up to {MAX_SIGHTS:,} pairs of actions, not {game.sights:,}.")
    rounds = sum(
        each.runs * min(_EXPLORING / each.decay + each.stable_rounds, each.max_rounds) for each in settings
    )
    if rounds > MAX_DUEL_ROUNDS:
        raise InputError(
            f"These runs would take about {rounds:.0e} rounds, and the limit is {MAX_DUEL_ROUNDS:.0e}. "
            "Give fewer runs, or a higher decay."
        )
