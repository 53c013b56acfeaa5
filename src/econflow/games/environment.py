"""The game as a Gymnasium environment. Importing this module registers `econflow/RepeatedGame-v0`.

An action is the number of one of the game's: in the dilemma, 0 cooperates and 1 defects. An observation holds
the share of the game that has been played, and then the last `memory` rounds, latest first: the agent's
action as seen, the opponent's as seen, and the agent's real action. Each has a place for every action but
the first, which holds -1 for that action, 1 for any other, and 0 before the first round.

The reward is the round's payoff. It betrays the opponent's real action, so a policy must not use it.
"""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from econflow.errors import InputError
from econflow.games.game import Game
from econflow.games.opponents import expand_groups, load_opponent
from econflow.games.players import Mixture
from econflow.games.side import pure
from econflow.games.simulation import Games

ENVIRONMENT_ID = "econflow/RepeatedGame-v0"


class RepeatedGameVectorEnv(VectorEnv):
    """`num_envs` games in step. Given several opponents, each game is against one of them at random."""

    def __init__(
        self,
        num_envs: int = 1,
        opponent: str | Sequence[str] = "tit.for.tat",
        game: Game | str | None = None,
        memory: int = 10,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise InputError("This environment draws nothing. Leave render_mode out.")
        names = expand_groups([opponent] if isinstance(opponent, str) else opponent)
        if min(num_envs, memory, len(names)) < 1:
            raise InputError("An environment needs at least one game, one opponent and one round of memory.")
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs, self.game = num_envs, game if isinstance(game, Game) else Game(stage=game)
        members = [load_opponent(name, self.game).player for name in names]
        self._opponent = members[0] if len(members) == 1 else Mixture(members)
        self._games: Games | None = None
        self.single_action_space = spaces.Discrete(self.game.own.count)
        size = 1 + memory * (2 * self.game.own.count + self.game.other.count - 3)
        self.single_observation_space = spaces.Box(-1, 1, (size,), np.float32)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._observations = np.zeros((num_envs, size), np.float32)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._games = Games(self._opponent, self.game, self.num_envs, self.np_random)
        self._observations[:] = 0
        return self._observations.copy(), {}

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if self._games is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        actions, names = np.asarray(actions), self.game.actions
        chances = pure(actions, len(names))
        if actions.shape != (self.num_envs,) or not (chances.any(axis=0) | (actions == 0)).all():
            choices = ", ".join(f"{number} for {name}" for number, name in enumerate(names))
            raise InputError(f"Give one action a game: {choices}.")
        if self._games.turn == self.game.horizon:
            return self.reset()[0], np.zeros(self.num_envs), self._all(False), self._all(False), {}
        moves = self._games.step(chances.astype(np.float32))
        observe(self._observations, moves.seen(self.game), moves.own, self._games.turn, self.game)
        over, has_end = self._games.turn == self.game.horizon, self.game.rounds is not None
        terminated, truncated = self._all(over and has_end), self._all(over and not has_end)
        return self._observations.copy(), moves.rewards(self.game), terminated, truncated, {}

    def _all(self, value: bool) -> np.ndarray:
        return np.full(self.num_envs, value)


def observe(observations: np.ndarray, seen: np.ndarray, played: np.ndarray, turns: int, game: Game) -> None:
    """Add the latest of `turns` rounds to observations[game], in place."""
    observations[:, 0] = turns / game.horizon
    own, other = game.own.count, game.other.count
    latest = np.concatenate([pure(seen // other, own), pure(seen % other, other), pure(played, own)])
    observations[:, 1 + len(latest) :] = observations[:, 1 : -len(latest)]
    observations[:, 1 : 1 + len(latest)] = np.where(latest.T, -1, 1)


class RepeatedGameEnv(gymnasium.Env):
    """One game at a time."""

    def __init__(
        self,
        opponent: str | Sequence[str] = "tit.for.tat",
        game: Game | str | None = None,
        memory: int = 10,
        render_mode: None = None,
    ) -> None:
        self._batch = RepeatedGameVectorEnv(1, opponent, game, memory, render_mode)
        self.game = self._batch.game
        self.action_space = self._batch.single_action_space
        self.observation_space = self._batch.single_observation_space

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._batch.np_random = self.np_random
        return self._batch.reset()[0][0], {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self._batch.step([action])
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info


gymnasium.register(
    ENVIRONMENT_ID,
    entry_point=f"{__name__}:RepeatedGameEnv",
    vector_entry_point=f"{__name__}:RepeatedGameVectorEnv",
)
