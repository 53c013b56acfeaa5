"""Save and load a policy."""

from pathlib import Path
from typing import Any

import numpy as np

from econflow.games.archives import Arrays, read_archive, unreadable, write_archive
from econflow.games.game import LETTERS, Game
from econflow.games.players import Player
from econflow.games.strategy import WrongSeatError
from econflow.games.table import Table, plan_for


def save_policy(path: Path, policy: Any, game: Game) -> None:
    """Save a table, or a learned policy that describes itself through `stored()`.

    `game` is told from the policy's own side.
    """
    if isinstance(policy, Table):
        header, arrays = (
            {"kind": "table"},
            {"chances": policy.chances, "after": policy.after.astype(np.int32)},
        )
    else:
        header, arrays = policy.stored()
    write_archive(path, header | {"actions": _actions(game)}, arrays)


def load_policy(path: Path, game: Game) -> Player:
    """`game` is told from the policy's own side."""
    header, arrays = read_archive(path)
    if "actions" not in header:  # it is from before there were other games than the dilemma
        header["actions"] = [list(LETTERS)] * 2
        arrays = {"chances" if name == "defect" else name: part for name, part in arrays.items()}
    try:
        own, other = (", ".join(actions) for actions in header["actions"])
        policy = _restored(header, arrays, game) if header["actions"] == _actions(game) else None
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise unreadable(path) from None
    if policy is None:
        raise WrongSeatError(
            f"{path} plays {own} against {other}. Those are not this player's actions and its opponent's. "
            "Give the --game and the --seat for which it was made."
        )
    return policy


def _actions(game: Game) -> list[list[str]]:
    return [list(game.actions), list(game.other.actions)]


def _restored(header: dict[str, Any], arrays: Arrays, game: Game) -> Player:
    if header["kind"] != "table":
        from econflow.games.learning.stored import restore_policy

        return restore_policy(header, arrays)
    table = Table(arrays["chances"], arrays["after"].astype(np.intp))
    chances, after = table.chances, table.after
    fits = chances.shape[1] == game.own.count - 1 and after.shape[1:] == (game.sights,)
    are_chances = chances.min() >= 0 and chances.sum(axis=1, dtype=np.float32).max() <= 1 + 1e-5
    if not (fits and are_chances and 0 <= after.min() <= after.max() < len(after)):
        raise ValueError
    return Table(plan_for(chances, game), after)
