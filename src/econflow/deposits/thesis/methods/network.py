"""A neural network of up to three sigmoid layers, with dropout, on inputs scaled to the range 0 to 1."""

from itertools import pairwise
from typing import ClassVar

import numpy as np
import torch
from pydantic import Field

from econflow.deposits.panel import Array
from econflow.deposits.thesis.nowcasting import Predictor
from econflow.deposits.thesis.store_model import StoreModel, StoreSettings
from econflow.deposits.tuning.spaces import Range, Space

Layers = list[tuple[torch.Tensor, torch.Tensor]]  # weights and biases


class NetworkSettings(StoreSettings):
    epochs: int = Field(997, ge=1)
    batch_size: int = Field(82, ge=1)
    learning_rate: float = Field(0.001, gt=0)
    neurons_1: int = Field(153, ge=1)
    neurons_2: int = Field(126, ge=0)  # 0 leaves the layer out
    neurons_3: int = Field(18, ge=0)
    input_dropout: float = Field(0.545, ge=0, lt=1)
    dropout_1: float = Field(0.0837, ge=0, lt=1)
    dropout_2: float = Field(0.2723, ge=0, lt=1)
    dropout_3: float = Field(0, ge=0, lt=1)


class Network(StoreModel):
    name = "network"
    settings_kind = NetworkSettings
    space: ClassVar[Space] = {
        "epochs": Range(100, 2000),
        "batch_size": Range(32, 96),
        "neurons_1": Range(8, 512),
        "neurons_2": Range(0, 128),
        "neurons_3": Range(0, 128),
        "input_dropout": Range(0.0, 0.6),
        "dropout_1": Range(0.0, 0.6),
        "dropout_2": Range(0.0, 0.6),
    }

    def regression(self, features: Array, target: Array, seed: int) -> Predictor:
        torch.set_num_threads(1)  # the number of threads would change the result
        low, span = features.min(axis=0), np.ptp(features, axis=0)

        def scaled(rows: Array) -> torch.Tensor:
            return torch.from_numpy(np.ascontiguousarray((rows - low) / np.where(span > 0, span, np.inf)))

        outputs = torch.tensor((target - target.min()) / np.ptp(target), dtype=torch.float32)
        layers = _train(scaled(features), outputs, self.settings, np.random.default_rng(seed))
        return lambda other: target.min() + np.ptp(target) * _forward(layers, scaled(other)).detach().numpy()


def _train(
    inputs: torch.Tensor, outputs: torch.Tensor, settings: NetworkSettings, random: np.random.Generator
) -> Layers:
    stack = [
        (inputs.shape[1], settings.input_dropout),
        (settings.neurons_1, settings.dropout_1),
        (settings.neurons_2, settings.dropout_2),
        (settings.neurons_3, settings.dropout_3),
    ]
    stack = [(width, dropout) for width, dropout in stack if width]
    layers = [_layer(*shape, random) for shape in pairwise([*(width for width, _ in stack), 1])]
    optimiser = torch.optim.Adam(
        [part for layer in layers for part in layer], settings.learning_rate, eps=1e-7, fused=True
    )
    for _ in range(settings.epochs):
        order = torch.from_numpy(random.permutation(len(inputs)))
        masks = [_dropout_mask(len(inputs), width, dropout, random) for width, dropout in stack]
        batches = (part.split(settings.batch_size) for part in (inputs[order], outputs[order], *masks))
        for rows, wanted, *kept in zip(*batches, strict=True):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(_forward(layers, rows, kept), wanted).backward()
            optimiser.step()
    return layers


def _forward(layers: Layers, values: torch.Tensor, masks: list[torch.Tensor] | None = None) -> torch.Tensor:
    for depth, (weights, biases) in enumerate(layers):
        values = values.sigmoid() if depth else values
        values = torch.addmm(biases, values * masks[depth] if masks else values, weights)
    return values.squeeze(1)


def _layer(inputs: int, outputs: int, random: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    """Glorot's first weights, as in Keras."""
    weights = random.uniform(-1, 1, (inputs, outputs)) * np.sqrt(6 / (inputs + outputs))
    return (
        torch.tensor(weights, dtype=torch.float32, requires_grad=True),
        torch.zeros(outputs, requires_grad=True),
    )


def _dropout_mask(rows: int, width: int, dropout: float, random: np.random.Generator) -> torch.Tensor:
    """Drawn for a whole epoch, and by NumPy, which is several times quicker at it than torch."""
    kept = random.random((rows, width), dtype=np.float32) >= dropout
    return torch.from_numpy(kept * np.float32(1 / (1 - dropout)))
