"""Make a short program quicker."""

import atexit
import gc

# Objects between two collections of garbage. At Python's 700, a fifth of a short command goes into them.
_COLLECT_EVERY = 50_000


def collect_less_often() -> None:
    """It holds for the whole process, so only a program calls it, before its heavy imports."""
    gc.set_threshold(_COLLECT_EVERY)
    atexit.register(gc.freeze)  # spares the last collection, which walks every library's objects
