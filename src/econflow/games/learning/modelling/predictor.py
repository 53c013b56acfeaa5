"""A small recurrent network that predicts the opponent's next action from the public history."""

from typing import Any

import numpy as np
import torch
from torch import nn

from econflow.games.archives import Arrays, prefixed, section
from econflow.games.game import Game
from econflow.games.learning.modelling import soap
from econflow.games.learning.seeding import seeded

_MEMORY, _READOUT = 10, 32
_LEARNING_RATE, _WEIGHT_DECAY, _MAX_GRADIENT, _GAMES_A_STEP = 0.04, 0.01, 0.1, 32
_FITTED = 5e-5  # the log loss at which training stops
_PROBE_ROUNDS = 3


class _Layers(nn.Module):
    def __init__(self, sights: int, actions: int) -> None:
        super().__init__()
        self.memory = nn.LSTM(sights, _MEMORY, batch_first=True)
        self.readout = nn.Linear(_MEMORY, _READOUT)
        self.output = nn.Linear(_MEMORY + _READOUT, actions - 1)
        self.inputs = torch.eye(sights + 1, sights)  # the last, which is blank, comes before the first round
        # Cells that start by forgetting next to nothing learn exact counts and sums of evidence.
        with torch.no_grad():
            self.memory.get_parameter("bias_hh_l0")[_MEMORY : 2 * _MEMORY] = torch.linspace(4, 8, _MEMORY)

    def forward(self, sights: torch.Tensor, before: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Log-odds [game, turn, action] after each of sights[game, turn], and each game's state at the end.

        They are those of each action but the first, given that it is none of the later ones.
        """
        hidden, cell = (part.contiguous() for part in before[None].chunk(2, dim=2))
        outputs, after = self.memory(nn.functional.embedding(sights, self.inputs), (hidden, cell))
        odds = 3 * self.output(torch.cat([outputs, self.readout(outputs).relu()], dim=2))
        return odds, torch.cat(after, dim=2)[0]


class Predictor:
    """Sights and actions are arrays [game, turn]. They and the game are on the opponent's side."""

    def __init__(self, game: Game, seed: int) -> None:
        own, other = ([side.cooperation, side.defection] for side in (game.own, game.other))
        self.probes = torch.tensor([mine * game.other.count + theirs for mine in own for theirs in other])
        self.start = game.sights  # the sight before the first round
        with seeded(seed):
            self.layers = _Layers(game.sights, game.own.count)
        self.moments = [
            soap.first_moments(_joined(layer, gradients=False)) for layer in self.layers.children()
        ]

    def blank(self, games: int) -> np.ndarray:
        return np.zeros((games, 2 * _MEMORY), np.float32)

    def step(self, states: np.ndarray, sights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its chances [action, game] after one more sight, and the states then."""
        with torch.no_grad():
            odds, following = self.layers(torch.tensor(sights).long()[:, None], torch.from_numpy(states))
        return _chances(odds[:, 0]), following.numpy()

    def places(self, states: np.ndarray) -> np.ndarray:
        """Coordinates of states: mostly the log-odds that follow if one pair of C and D keeps recurring."""
        sights = self.probes.repeat(len(states))[:, None].expand(-1, _PROBE_ROUNDS)
        with torch.no_grad():
            odds, _ = self.layers(sights, torch.from_numpy(np.repeat(states, len(self.probes), axis=0)))
        return np.column_stack(
            [np.arcsinh(odds.numpy().reshape(len(states), -1) / 10), 0.1 * states[:, :_MEMORY]]
        )

    def predict(self, seen: np.ndarray) -> np.ndarray:
        """Its chances [action, game, turn] in whole games."""
        with torch.no_grad():
            return _chances(self._odds(seen))

    def fit(
        self, seen: np.ndarray, actions: np.ndarray, weights: np.ndarray, steps: int, rng: np.random.Generator
    ) -> None:
        """Train on from where it is. Badly predicted games are drawn more often, and weighted less."""
        for step in range(steps):
            if step % 50 == 0:
                with torch.no_grad():
                    losses = self._losses(seen, actions, weights).double().numpy()
                if losses.mean() < _FITTED:
                    return
                emphasis = (1 + losses / losses.mean()) / 2
            games = rng.choice(len(seen), _GAMES_A_STEP, p=emphasis / emphasis.sum())
            loss = self._losses(seen[games], actions[games], weights) / torch.tensor(emphasis[games]).float()
            self.layers.zero_grad()
            loss.mean().backward()
            self._descend(_LEARNING_RATE * min(1, 2 * (1 - step / steps)))

    def _descend(self, rate: float) -> None:
        gradients = [_joined(layer, gradients=True) for layer in self.layers.children()]
        scale = _MAX_GRADIENT / max(_MAX_GRADIENT, np.sqrt(sum((part**2).sum() for part in gradients)))
        for layer, moments, gradient in zip(self.layers.children(), self.moments, gradients, strict=True):
            weights = _matrices(layer, gradients=False)
            ends = np.cumsum([part.shape[1] for part in weights])[:-1]
            for part, change in zip(
                weights, np.hsplit(soap.direction(moments, scale * gradient), ends), strict=True
            ):
                part -= rate * (change + _WEIGHT_DECAY * part)

    def _odds(self, seen: np.ndarray) -> torch.Tensor:
        sights = torch.tensor(np.insert(seen[:, :-1].astype(int), 0, self.start, axis=1)).long()
        return self.layers(sights, torch.from_numpy(self.blank(len(seen))))[0]

    def _losses(self, seen: np.ndarray, actions: np.ndarray, weights: np.ndarray) -> torch.Tensor:
        """Each game's log loss, with these weights on the rounds."""
        odds = self._odds(seen)
        played, asked = torch.tensor(actions)[..., None], torch.arange(1, odds.shape[2] + 1)
        losses = nn.functional.binary_cross_entropy_with_logits(
            odds, (played == asked).float(), reduction="none"
        )
        return (losses * (played <= asked)).sum(dim=2) @ torch.tensor(weights).float()

    def state(self) -> Arrays:
        state = prefixed("weights", {name: part.numpy() for name, part in self.layers.state_dict().items()})
        for number, moments in enumerate(self.moments):
            state |= prefixed(f"moments{number}", moments)
        return state

    def restore(self, state: Arrays) -> None:
        self.layers.load_state_dict(
            {name: torch.tensor(part) for name, part in section("weights", state).items()}
        )
        self.moments = [section(f"moments{number}", state) for number in range(len(self.moments))]


def _chances(odds: torch.Tensor) -> np.ndarray:
    given = odds.sigmoid().movedim(-1, 0).numpy()
    given[:-1] *= np.cumprod(1 - given[:0:-1], axis=0)[::-1]
    return given


def _matrices(layer: nn.Module, gradients: bool) -> list[np.ndarray]:
    """Views of a layer's weights and biases, or of their gradients, each with one row an output."""
    parts: list[Any] = [part.grad if gradients else part.detach() for part in layer.parameters()]
    return [part.numpy().reshape(len(part), -1) for part in parts]


def _joined(layer: nn.Module, gradients: bool) -> np.ndarray:
    return np.hstack(_matrices(layer, gradients), dtype=float)
