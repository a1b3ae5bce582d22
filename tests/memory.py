"""Telling a leak from the growth of Python's own caches and tables."""

import gc
import sys
import tracemalloc

import numpy as np


def _traced_after(action):
    action()
    gc.collect()
    # It keeps up to 4,096 of the names that NumPy makes for its calls.
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    return tracemalloc.get_traced_memory()[0]


def leaked_by(action, rounds=3):
    """Bytes for each call. A cache or a table grows in some rounds, and a leak in all."""
    tracemalloc.start()
    try:
        return min(np.diff([_traced_after(action) for _ in range(rounds + 1)]))
    finally:
        tracemalloc.stop()
