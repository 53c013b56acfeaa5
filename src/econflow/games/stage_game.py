"""What two players may do in one round, what that pays, and how it is seen."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from econflow.errors import did_you_mean
from econflow.settings import Settings

MAX_ACTIONS = 100

Probability = Annotated[float, Field(ge=0, le=1)]
Payoff = Annotated[float, Field(ge=-1e12, le=1e12)]


def _listed(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value


def _as_triples(signals: Any) -> Any:
    """A frozen setting must be hashable, which a mapping is not."""
    if not isinstance(signals, dict):
        return signals
    if not all(isinstance(row, dict) for row in signals.values()):
        raise ValueError("For each action, give the chances of what it is seen as, such as C: {D: 0.15}.")
    return [(played, seen, chance) for played, row in signals.items() for seen, chance in row.items()]


Actions = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Payoffs = Annotated[tuple[tuple[Payoff, ...], ...], BeforeValidator(_listed)]
Signals = Annotated[tuple[tuple[str, str, Probability], ...], BeforeValidator(_as_triples)]
Pair = Annotated[tuple[str, str], BeforeValidator(lambda pair: [pair] * 2 if np.isscalar(pair) else pair)]


class StageGame(Settings):
    """Both tables of payoffs have a row for each of the first player's actions, and a column for each of the
    second's. What is left out for the second player is as for the first."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = "your own"
    actions: Actions
    payoffs: Payoffs
    signals: Signals = ()  # played, seen and the chance of that. Otherwise an action is seen as itself
    second_actions: Actions | None = None
    second_payoffs: Payoffs | None = None
    second_signals: Signals | None = None
    tremble: Probability = 0.0
    # The pairs of actions that built-in strategies play for C and for D.
    cooperation: Pair | None = None
    defection: Pair | None = None
    # The mean payoffs at which the profit gain is 0 and 1, if not those of defection and cooperation.
    profit_range: tuple[Payoff, Payoff] | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for actions in self.both_actions:
            if not 2 <= len(actions) <= MAX_ACTIONS:
                raise ValueError(f"A player needs from 2 to {MAX_ACTIONS} actions, not {len(actions):,}.")
            if len(set(actions)) < len(actions):
                raise ValueError(f"Give each action its own name, unlike in {', '.join(actions)}.")
        rows, columns = map(len, self.both_actions)
        for name, table in (("payoffs", self.payoffs), ("second_payoffs", self.second_payoffs)):
            if table is not None and [len(row) for row in table] != [columns] * rows:
                raise ValueError(
                    f"{name} needs {rows} rows of {columns} numbers: a row for each of the first player's "
                    "actions, and a column for each of the second's."
                )
        if self.second_payoffs is None and len(set(self.both_actions)) > 1:
            raise ValueError("The players have different actions, so give second_payoffs too.")
        self.signal_tables()
        self.roles()
        return self

    @property
    def both_actions(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self.actions, self.actions if self.second_actions is None else self.second_actions

    def payoff_tables(self) -> tuple[np.ndarray, np.ndarray]:
        """Each player's, as [own action, other's action]."""
        first = np.array(self.payoffs, float)
        return first, first if self.second_payoffs is None else np.array(self.second_payoffs, float).T

    def signal_tables(self) -> list[np.ndarray]:
        """Each player's, as [played, seen]."""
        is_alike = self.second_signals is None and len(set(self.both_actions)) == 1
        both = self.signals, self.signals if is_alike else self.second_signals or ()
        return [_signal_table(*side) for side in zip(self.both_actions, both, strict=True)]

    def roles(self) -> list[tuple[int, ...]]:
        """The pairs of actions for C and D. Unless they are named, or actions have these names, those are the
        pair that pays most together, and the equilibrium of one round that pays least."""
        first, second = self.payoff_tables()
        is_alike = len(set(self.both_actions)) == 1 and np.array_equal(first, second)
        total = first + second.T
        allowed = np.eye(len(first), dtype=bool) if is_alike else np.ones(total.shape, bool)
        stable = allowed & (first == first.max(axis=0)) & (second == second.max(axis=0)).T
        best = np.unravel_index(np.where(allowed, total, -np.inf).argmax(), total.shape)
        worst = np.unravel_index(np.where(stable, total, np.inf).argmin(), total.shape)
        # With no such equilibrium, each holds the other's best payoff lowest.
        harshest = second.max(axis=0).argmin(), first.max(axis=0).argmin()
        has_letters = all({"C", "D"} <= set(actions) for actions in self.both_actions)
        named = self.cooperation or ("C", "C") * has_letters, self.defection or ("D", "D") * has_letters
        return [
            tuple(map(_place, names, self.both_actions) if names else map(int, found))
            for names, found in zip(named, (best, worst if stable.any() else harshest), strict=True)
        ]


def _place(action: str, actions: Sequence[str]) -> int:
    if action not in actions:
        raise ValueError(f"'{action}' is not one of that player's actions. {did_you_mean(action, actions)}")
    return actions.index(action)


def _signal_table(actions: Sequence[str], signals: Sequence[tuple[str, str, float]]) -> np.ndarray:
    table, is_whole = np.zeros((len(actions), len(actions))), np.zeros(len(actions), bool)
    for played, seen, chance in signals:
        table[_place(played, actions), _place(seen, actions)] = chance
        is_whole[actions.index(played)] |= played == seen
    rest = 1 - table.sum(axis=1)
    for wrong in np.flatnonzero((rest < -1e-9) | (is_whole & (rest > 1e-9))).tolist():
        raise ValueError(f"The signals of '{actions[wrong]}' sum to {1 - rest[wrong]:.10g}. Make that 1.")
    return table + np.diag(np.where(rest > 1e-9, rest, 0))
