"""The dirty marks of 2D nodes. `_kernels/flat_layout.py` says what they mean."""

import numpy as np

from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.flat_layout import EPOCH, LEDGER


class Marks:
    def __init__(self, rows: int) -> None:
        self.ledgers = np.zeros(1, LEDGER)
        self.ledger = self.ledgers.view(np.int64).data
        self.ledger[EPOCH] = 1  # a row that was never edited has 0
        self.marks, self.switched_at = aligned_zeros(0, np.int64), aligned_zeros(0, np.int64)
        self.queue = aligned_zeros(0, np.int32)
        self.stirred = aligned_zeros(0, np.int32)  # the followed rows that were edited in this epoch
        self.reserve(rows)

    def reserve(self, rows: int) -> None:
        grown = [with_room(each, rows) for each in (self.marks, self.queue, self.stirred, self.switched_at)]
        self.marks, self.queue, self.stirred, self.switched_at = grown
        self.arrays = self.marks, self.queue, self.stirred, self.ledgers
