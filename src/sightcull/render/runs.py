"""Consecutive runs of different lengths, without a loop."""

import numpy as np
from numpy.typing import NDArray


def runs(counts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each member of runs of these lengths: its run, and its place in that."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (counts.cumsum() - counts)[run]
