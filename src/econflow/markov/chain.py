"""A finite Markov chain, known only by what one step does to a law and to a forecast."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from econflow.markov.learners import Array


@dataclass(frozen=True)
class Chain:
    forward: Callable[[Array], Array]  # law -> law @ P
    backward: Callable[[Array], Array]  # values -> P @ values
    chances: Array  # [state, outcome]: the chances of the next round's outcome
    span: float  # about how many rounds the players remember
    stride: float = 1  # rounds a step

    @property
    def size(self) -> int:
        return len(self.chances)

    def steps(self, spans: float) -> int:
        """How many steps last as long as this many memory spans."""
        return math.ceil(spans * self.span / self.stride)

    def matrix(self) -> Array:
        """The dense transition matrix, for small chains."""
        return np.array([self.forward(row) for row in np.eye(self.size)])


def sparse_chain(matrix: sparse.csr_array, chances: Array, span: float) -> Chain:
    transposed = matrix.T
    return Chain(lambda law: transposed @ law, lambda values: matrix @ values, chances, span)


def leaping(chain: Chain, matrix: sparse.csr_array, stride: float) -> Chain:
    """The chain seen after geometric numbers of rounds, of mean `stride`. It has the same stationary law.

    Its step is R = (I + stride (I - P))^-1. That matrix is diagonally dominant, so it needs no pivoting,
    and then its solves only add: the chance of a rare passage keeps its leading digits.
    """
    from scipy.sparse.linalg import splu

    system = sparse.eye_array(chain.size) * (1 + stride) - stride * matrix
    factors = splu(
        system.T.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )
    return replace(
        chain, forward=factors.solve, backward=lambda values: factors.solve(values, "T"), stride=stride
    )
