"""Repeatable results from libraries that draw from the global random generators, as shap and DiCE do."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_GENERATORS_LOCK = threading.RLock()


@contextmanager
def seeded_global_generators() -> Iterator[None]:
    """Seed the global generators of NumPy and of Python for a block, and put their states back afterwards.

    All threads share those generators, so only one thread at a time may be inside such a block.
    """
    with _GENERATORS_LOCK:
        numpy_state = np.random.get_state()
        python_state = random.getstate()
        np.random.seed(0)
        random.seed(0)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)
            random.setstate(python_state)
