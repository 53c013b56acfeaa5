"""Where two reinforcement learners end up in the long run.

After Hidaka, Torii and Masumi, "Tractable Infinite Order Markov Analysis for Iterated Games with Learners".
"""

from econflow.markov.histories import exact_order, shift_estimate
from econflow.markov.learners import OUTCOMES, Learners
from econflow.markov.processes import Process
from econflow.markov.simulation import Simulation, simulate
from econflow.markov.solving import Method, Solution, solve
from econflow.markov.stationary import Unsettled

__all__ = [
    "OUTCOMES",
    "Learners",
    "Method",
    "Process",
    "Simulation",
    "Solution",
    "Unsettled",
    "exact_order",
    "shift_estimate",
    "simulate",
    "solve",
]
