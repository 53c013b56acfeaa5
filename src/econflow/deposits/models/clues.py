"""The inputs from which the chance and the amount of one day are estimated."""

import numpy as np

from econflow.deposits.models.amount import CORRECTION
from econflow.deposits.models.habits import Habits
from econflow.deposits.models.memory import Memory
from econflow.deposits.models.trees import Columns
from econflow.deposits.panel import Array

FIRST_ERROR = 0.2


class Clues:
    """Each column has one value a store, or one for all."""

    habits: Habits
    corrections: Columns  # swings, which suit a linear model of the amount
    context: Columns  # for the trees of the amount
    presence: Columns  # for the trees of the chance

    def amount_inputs(self, stores: Array | slice = slice(None)) -> Columns:
        corrections = {CORRECTION + name: values for name, values in self.corrections.items()}
        return self._of(stores, corrections | self.context)

    def chance_inputs(self, stores: Array | slice = slice(None)) -> Columns:
        return self._of(stores, self.presence)

    def _of(self, stores: Array | slice, columns: Columns) -> Columns:
        block = np.empty((len(columns), len(self.habits.usual)), dtype=np.float32)
        for row, values in enumerate(columns.values()):
            block[row] = values
        return dict(zip(columns, block[:, stores], strict=True))


def usual_error(memory: Memory) -> Array:
    """Each store's mean miss so far, starting from a wide guess."""
    known = memory.weight("error")
    return (memory.mean("error", otherwise=0) * known + FIRST_ERROR) / (known + 1) + 0.002
