"""Seeded first weights for torch."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw first weights from `seed`, and leave the caller's generator as it was."""
    # These networks are too small to gain from threads, whose number would change the result.
    torch.set_num_threads(1)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield
