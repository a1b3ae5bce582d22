"""What one scene has, and has learnt, of one ladder. Rung 0 is the base, and each finer level is the next."""

import math
from itertools import accumulate

from sightcull.assets.content import NOTHING, Content
from sightcull.assets.levels import Ladder, Level

# Seconds before the second and the third try.
BACK_OFF = (0.25, 1.0)
# A level that was passed over gets one more try after this, and after four times as long each time.
SECOND_CHANCE = 60.0
_ERROR_OF_NOTHING = 1e9


class Stock:
    def __init__(self, number: int, ladder: Ladder) -> None:
        self.number, self.ladder = number, ladder
        finer = ladder.levels[ladder.first + 1 :]
        self.contents: dict[int, Content] = {0: ladder.base}  # by rung
        # Several nodes draw each the level that it needs, so then the coarser levels stay too.
        self.is_shared = False
        self.sizes = [0, *(ladder.base.cost if level.cost is None else level.cost for level in finer)]
        coarsest = _ERROR_OF_NOTHING if ladder.base is NOTHING else self.level(0)._flaw
        self.errors = [coarsest, *(min(level._flaw, _ERROR_OF_NOTHING) for level in finer)]
        self.passed_over: set[int] = set()
        self.failures: dict[int, int] = {}  # in a row, by rung
        self.due: dict[int, float] = {}  # by rung, the time before which it is not tried again
        self.measured: set[int] = set()  # the rungs that were read well at their last try
        self.reported: set[int] = set()

    def level(self, rung: int) -> Level:
        return self.ladder.levels[self.ladder.first + rung]

    def name(self, rung: int) -> str:
        return self.level(rung).name or f"level {self.ladder.first + rung}"

    @property
    def top(self) -> int:
        return max(self.contents, default=0)

    def bytes_above(self, rung: int) -> int:
        return sum(content.cost for each, content in self.contents.items() if each > rung)

    def costs(self) -> list[float]:
        """For the planner: all that is in memory with each rung. They never fall."""
        sizes = [0 if rung in self.passed_over else size for rung, size in enumerate(self.sizes)]
        totals = accumulate(sizes) if self.is_shared else accumulate(sizes, max)
        base = self.ladder.base.cost
        return [math.inf if rung in self.passed_over else base + total for rung, total in enumerate(totals)]

    def missing(self) -> list[int]:
        """The rungs that it would load if the plan went that high."""
        rungs = range(1 if self.is_shared else self.top + 1, len(self.sizes))
        return [rung for rung in rungs if rung not in self.contents and rung not in self.passed_over]

    def next_rung(self, wanted: int) -> int:
        """The one to load on the way up to `wanted`, or 0. A neighbour stands in for one that is not due."""
        rungs = [rung for rung in self.missing() if rung <= wanted and rung not in self.due]
        return (min if self.is_shared else max)(rungs, default=0)

    def fail(self, rung: int, now: float) -> None:
        self.measured.discard(rung)
        count = self.failures[rung] = self.failures.get(rung, 0) + 1
        if count <= len(BACK_OFF):
            self.due[rung] = now + BACK_OFF[count - 1]
        else:
            self.due[rung] = now + SECOND_CHANCE * 4 ** (count - len(BACK_OFF) - 1)
            self.passed_over.add(rung)
