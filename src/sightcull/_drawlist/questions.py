"""Occlusion queries: boxes that a frame asks about, and the way back for the answers."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_QUESTIONS = 4096


class Answers(NamedTuple):
    number: int  # that of the questions
    visible: NDArray[np.bool_]  # for each box


class Questions(NamedTuple):
    """For each box: is some pixel of its faces at least as near as what the picture has drawn there?

    No box reaches the near plane, and all have been grown by what rounding needs. A renderer appends its
    answers to the mailbox when the GPU has them, from any thread: late, twice or never.
    """

    number: int
    boxes: NDArray[np.float64]  # (N, 6): min and max corners in the world; from 1 to MOST_QUESTIONS
    mailbox: deque[Answers]
