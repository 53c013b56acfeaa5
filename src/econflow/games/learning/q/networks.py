"""A feed-forward network or an LSTM as the approximator (figure 9 and appendix H).

All runs' networks take each step of training together, since one alone spends its time in torch's overhead.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.func import functional_call
from torch.optim.adam import adam

from econflow.games.archives import Arrays
from econflow.games.learning.q.features import Features
from econflow.games.learning.q.settings import QSettings
from econflow.games.learning.seeding import seeded

# Appendix G.7 gives the rate, and the rest are torch's defaults.
_ADAM: dict[str, Any] = {
    "lr": 0.001,
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "weight_decay": 0,
    "amsgrad": False,
    "maximize": False,
}


class Network:
    """Two sigmoid layers, and one output an action, so that one pass over a game serves all its rounds."""

    def __init__(self, settings: QSettings, inputs: int, runs: int, seed: int) -> None:
        self.settings, (wide, narrow) = settings, settings.hidden
        self.shapes: list[Any] = [(inputs, wide), (1, wide), (wide, narrow), (1, narrow), (narrow, 2), (1, 2)]
        with seeded(seed):
            # Only a frame, which is called with each run's weights in turn.
            self.lstm = nn.LSTM(inputs, wide, batch_first=True) if settings.approximator == "lstm" else None
            self.lstm_names = [name for name, _ in self.lstm.named_parameters()] if self.lstm else []
            if self.lstm:
                self.shapes[:2] = [part.shape for part in self.lstm.parameters()]
            self.sizes = [math.prod(shape) for shape in self.shapes]
            # For each run: its weights in one row, and Adam's two averages of their slopes.
            self.numbers, self.steps = torch.zeros(3, runs, sum(self.sizes)), torch.zeros(runs)
            self._draw_first_weights()
        self.last_errors = np.full(runs, math.inf)

    def values(self, features: Features, hidden: Any = None) -> tuple[np.ndarray, Any]:
        with torch.no_grad():
            values, hidden = self._forward(self.numbers[0], torch.from_numpy(features.dense()), hidden)
        return values.numpy(), hidden

    def fit(
        self, features: Features, actions: np.ndarray, targets: np.ndarray, rng: np.random.Generator
    ) -> None:
        """Repeat the epochs until the error is as low as in the last fit: surprises get more effort."""
        data = (
            torch.from_numpy(features.dense()),
            torch.tensor(actions).float(),
            torch.tensor(targets).float(),
        )
        errors, unfinished = self.last_errors.copy(), np.arange(len(actions))
        for _ in range(self.settings.max_repeats):
            errors[unfinished] = self._train(unfinished, [part[unfinished] for part in data], rng)
            if not len(unfinished := np.flatnonzero(errors > self.last_errors)):
                break
        self.last_errors = errors

    def state(self, run: int) -> Arrays:
        state = {"numbers": self.numbers[:, run], "steps": self.steps[run], "error": self.last_errors[run]}
        return {name: np.asarray(part).copy() for name, part in state.items()}

    def restore(self, run: int, state: Arrays) -> None:
        self.numbers[:, run], self.steps[run] = torch.tensor(state["numbers"]), torch.tensor(state["steps"])
        self.last_errors[run] = state["error"]

    def _layers(self, weights: torch.Tensor) -> list[torch.Tensor]:
        parts = weights.split(self.sizes, dim=1)
        return [part.unflatten(1, shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def _draw_first_weights(self) -> None:
        """As in Keras, which the thesis used."""
        first, *rest, second, _, output, _ = self._layers(self.numbers[0])
        for matrix in (*first, *second, *output):
            nn.init.xavier_uniform_(matrix)
        if self.lstm:
            recurrent, bias, _ = rest
            for matrix in recurrent:
                nn.init.orthogonal_(matrix)
            bias.unflatten(1, (4, -1))[:, 1] = 1  # the forget gates

    def _recur(
        self, layer: list[torch.Tensor], features: torch.Tensor, hidden: Any
    ) -> tuple[torch.Tensor, Any]:
        assert self.lstm
        results = [
            functional_call(
                self.lstm, dict(zip(self.lstm_names, own, strict=True)), (games, start), tie_weights=False
            )
            for games, start, *own in zip(features, hidden or [None] * len(features), *layer, strict=True)
        ]
        outputs, hidden = zip(*results, strict=True)
        return torch.stack(outputs).flatten(1, 2), hidden

    def _forward(
        self, weights: torch.Tensor, features: torch.Tensor, hidden: Any
    ) -> tuple[torch.Tensor, Any]:
        *first, second, second_bias, output, output_bias = self._layers(weights)
        shape = features.shape[1:3]
        if self.lstm:
            inner, hidden = self._recur(first, features, hidden)
        else:
            inner = torch.baddbmm(first[1], features.flatten(1, 2), first[0])
        inner = torch.baddbmm(second_bias, inner.sigmoid(), second).sigmoid()
        # Both actions share the first output as their level, as they do where the action is one more input.
        return torch.baddbmm(output_bias, inner, output).cumsum(dim=2).unflatten(1, shape), hidden

    def _train(self, runs: np.ndarray, data: list[torch.Tensor], rng: np.random.Generator) -> np.ndarray:
        """These runs' mean squared errors in the last of the epochs."""
        numbers, steps = self.numbers[:, runs], self.steps[runs]
        weights, (rows, means, squares) = numbers[0].detach().requires_grad_(), map(list, numbers)
        counters, (_, pieces, length) = list(steps), data[1].shape
        size, places = max(1, round(self.settings.minibatch / length)), np.arange(len(runs) * pieces)
        for _ in range(self.settings.epochs):
            order = torch.from_numpy(rng.permuted(places.reshape(-1, pieces), axis=1).ravel())
            misses = []
            for features, actions, targets in zip(
                *(part.flatten(0, 1).index_select(0, order).view_as(part).split(size, 1) for part in data),
                strict=True,
            ):
                values = self._forward(weights, features, None)[0]
                miss = torch.lerp(values[..., 0], values[..., 1], actions).detach() - targets
                along_values = (
                    torch.stack([1 - actions, actions], 3) * (2 / miss[0].numel() * miss)[..., None]
                )
                [slopes] = torch.autograd.grad(values, weights, along_values)
                adam(rows, list(slopes), means, squares, [], counters, fused=True, **_ADAM)
                misses.append(miss)
        self.numbers[:, runs], self.steps[runs] = numbers, steps
        return torch.cat(misses, dim=1).square().mean(dim=(1, 2)).numpy()
