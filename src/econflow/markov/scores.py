"""The chain on the players' score differences, which is the process of infinite order, on a grid.

A round maps a score x to memory * (x + increment), off the grid. Forecasts are smooth in x, so we
interpolate them with local polynomials, and the error falls with the tenth power of the spacing.
Local ones, because a global basis would drown the chance of a rare switch in its rounding.
"""

import math

import numpy as np
from scipy import sparse

from econflow.markov.chain import Chain, leaping, sparse_chain
from econflow.markov.learners import Array, Learners, outcome_chances

STENCIL = 10  # nodes
NARROW = 2  # within such a range of scores, no action is sure enough to lock in


class ScoreGrid:
    """One axis for each player, or one for both if their scores stay in proportion, as in the paper."""

    def __init__(self, learners: Learners, spacing: float) -> None:
        increments = learners.increments * (np.array(learners.memory) > 0)[:, None]
        lead = int(np.abs(increments).max(axis=1).argmax())
        ratios = increments @ increments[lead] / (increments[lead] @ increments[lead] or 1)
        proportional = np.allclose(increments, np.outer(ratios, increments[lead]), rtol=1e-14, atol=0)
        shared = proportional and (learners.memory[0] == learners.memory[1] or ratios[1 - lead] == 0)
        self.ratios = ratios if shared else None
        players = [lead] if shared else [0, 1]
        self.axes = [_Axis(learners.memory[player], increments[player], spacing) for player in players]
        self.shape = tuple(axis.size for axis in self.axes)
        self.size = math.prod(self.shape)
        self.span = 1 / (1 - max(axis.memory for axis in self.axes))

    def chains(self, leap: float) -> tuple[Chain, Chain]:
        """The chain round by round, and one with the same long run that may take `leap` spans a step."""
        if self.ratios is None:
            chain = self._plane()
            return chain, chain
        (axis,) = self.axes
        chances = outcome_chances(*np.outer(self.ratios, axis.nodes()))
        cc, cd, dc, dd = (move * chances[:, [outcome]] for outcome, move in enumerate(axis.moves()))
        matrix = sparse.csr_array(cc + cd + dc + dd)
        chain = sparse_chain(matrix, chances, self.span)
        return chain, leaping(chain, matrix, self.span * leap) if self.span * leap > 2 else chain

    def start(self) -> Array:
        """The law of players with no experience, whose scores are 0."""
        weights = [axis.interpolation(np.zeros(1)).toarray()[0] for axis in self.axes]
        return weights[0] if len(weights) == 1 else np.outer(*weights).ravel()

    def _plane(self) -> Chain:
        rows, columns = self.axes
        chances = outcome_chances(rows.nodes()[:, None], columns.nodes())
        by_outcome = np.ascontiguousarray(np.moveaxis(chances, -1, 0))
        # The step factors by axis: P f = sum over outcomes of chance * (down @ f @ across.T).
        down, across = sparse.block_diag(rows.moves(), "csr"), sparse.vstack(columns.moves(), "csr")
        up, back = down.T.tocsr(), across.T.tocsr()
        height, width = self.shape

        def forward(law: Array) -> Array:
            half = up @ (by_outcome * law.reshape(self.shape)).reshape(-1, width)
            return (back @ half.reshape(4, height, width).transpose(0, 2, 1).reshape(-1, height)).T.ravel()

        def backward(values: Array) -> Array:
            half = (across @ values.reshape(self.shape).T).reshape(4, width, height)
            full = down @ half.transpose(0, 2, 1).reshape(-1, width)
            return np.einsum("oij,oij->ij", by_outcome, full.reshape(4, height, width)).ravel()

        return Chain(forward, backward, chances.reshape(-1, 4), self.span)


class _Axis:
    """Evenly spaced nodes over all scores that a player can reach."""

    def __init__(self, memory: float, increments: Array, spacing: float) -> None:
        self.memory, self.increments = memory, increments
        reach = memory / (1 - memory) * np.append(increments, 0)
        # Even a narrow range gets a full stencil, and more nodes whenever the spacing shrinks.
        self.low, self.high = float(reach.min()), max(float(reach.max()), reach.min() + 1e-3)
        width = self.high - self.low
        # A rare switch takes many small moves, and a grid coarser than those would leak instead.
        unit = min(1, np.abs(increments).max()) if width > NARROW else 1
        self.size = math.ceil((width / unit + 2) / spacing) + STENCIL

    def nodes(self) -> Array:
        return np.linspace(self.low, self.high, self.size)

    def moves(self) -> list[sparse.csr_array]:
        return [self.interpolation(self.memory * (self.nodes() + step)) for step in self.increments]

    def interpolation(self, points: Array) -> sparse.csr_array:
        """Lagrange's weights [point, node], on the nodes nearest to each point."""
        places = (points - self.low) / (self.high - self.low) * (self.size - 1)
        firsts = np.clip(np.floor(places).astype(int) - (STENCIL // 2 - 1), 0, self.size - STENCIL)
        stencil = np.arange(STENCIL)
        offsets = (places - firsts)[:, None] - stencil
        others = [np.delete(stencil, node) for node in stencil]
        weights = np.column_stack(
            [offsets[:, rest].prod(axis=1) / (node - rest).prod() for node, rest in enumerate(others)]
        )
        return sparse.csr_array(
            (weights.ravel(), (firsts[:, None] + stencil).ravel(), STENCIL * np.arange(len(points) + 1)),
            shape=(len(points), self.size),
        )
