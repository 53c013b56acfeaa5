"""What sponsored data does to network investment and welfare.

After Martin Kies, "Impacts of Sponsored Data on Infrastructure Investments and Welfare".
"""

from econflow.sponsored.boundaries import Thresholds, thresholds
from econflow.sponsored.equilibrium import allowed, first_best, forbidden
from econflow.sponsored.market import Market
from econflow.sponsored.outcome import Outcome, Regime, at_capacity
from econflow.sponsored.policy import Comparison, compare

__all__ = [
    "Comparison",
    "Market",
    "Outcome",
    "Regime",
    "Thresholds",
    "allowed",
    "at_capacity",
    "compare",
    "first_best",
    "forbidden",
    "thresholds",
]
