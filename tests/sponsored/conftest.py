import numpy as np
import pytest

from econflow.sponsored import Market


@pytest.fixture(scope="session")
def markets():
    """Seeded markets over the whole range, crowded towards its edges."""
    random, size = np.random.default_rng(2017), 100_000
    preference, cost = 0.001 + 0.998 * random.beta(0.7, 0.7, (2, size))
    return Market(10 ** random.uniform(-2, 3, size), preference, cost, 10 ** random.uniform(-3, 2, size))
