"""A spatial index that looks after itself: a tree for what stands still, and a sweep for what moves."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import box_build, box_edit, box_query, box_settle
from sightcull._kernels.arrays import aligned_zeros, passing_zeros, with_room
from sightcull._kernels.box_layout import BLOCK, MASS_CHANGE, MAX_LEVELS, TREE
from sightcull._kernels.lanes import WIDTH
from sightcull.errors import SightcullError

KERNELS = (box_build, box_edit, box_query, box_settle)

# Up to this many boxes, a sweep takes about a microsecond and no tree can beat it.
_SWEEP_ONLY = 512
# A mass change is followed by a rebuild only after some calm queries, so that a crowd that keeps moving never
# pays for a tree.
_LEAST_PATIENCE = 4
# A rebuild costs about this many sweeps. Each time a tree is spoiled sooner, the next waits longer.
_PAYBACK_QUERIES = 256
# Removals can leave blocks almost empty. Below this many items a block, a rebuild gives the memory back.
_SPARSEST = 3
_IN_TREE, _LOOSE, _CLOCK, _ARRIVED, _DISTURBED = map(
    list(TREE.fields or ()).index, ("in_tree", "loose", "clock", "arrived", "disturbed")
)
_UNWANTED = np.zeros(0, np.bool_)


class BoxTree:
    """Boxes of items, which are small numbers that the owner hands out. The owner loads `KERNELS`."""

    def __init__(self) -> None:
        self._blocks = aligned_zeros(1, BLOCK)
        self._loose = aligned_zeros(1, BLOCK)
        self._places = aligned_zeros(0, np.int32)
        self._found = aligned_zeros(0, np.int32)
        self._stack = np.empty(max(box_query.STACK_SIZE, box_build.STACK_SIZE), np.int64)
        self._trees = np.zeros(1, TREE)
        self._counters = self._trees.view(np.int64).data  # several times quicker to read than a record
        self._rebuild_at: int | None = None
        self._rebuilt_at = -_PAYBACK_QUERIES
        self._patience = _LEAST_PATIENCE
        self.listener: Callable[[NDArray[np.int32]], None] | None = None  # is told of all items that are put

    def __len__(self) -> int:
        return self._counters[_IN_TREE] + self._counters[_LOOSE]

    def reserve(self, item_limit: int) -> None:
        """Allow items below `item_limit`."""
        if item_limit > len(self._places):
            self._found = with_room(self._found, item_limit)
            self._places = with_room(self._places, item_limit)

    def put(self, items: NDArray[np.int32], boxes: NDArray[np.float64]) -> None:
        """Add or move items. An item whose row has its min X above its max X is removed."""
        if self.listener is not None:
            self.listener(items)
        if (blocks := (self._counters[_LOOSE] + len(items)) // WIDTH + 1) > len(self._loose):
            self._loose = with_room(self._loose, blocks, passing_zeros)
        box_edit.put(self._blocks, self._loose, self._places, self._trees, items, boxes)

    def query(self, planes: NDArray[np.float64], *, hierarchy: bool = True) -> tuple[NDArray[np.int32], int]:
        """The items that touch a volume, valid until the next query, and the number of boxes tested."""
        count, tested = box_query.query(
            self._blocks, self._loose, self._trees, planes, hierarchy, self._stack, self._found
        )
        return self._found[:count], tested

    def boxes_of(self, items: NDArray[np.int32], still: NDArray[np.bool_] = _UNWANTED) -> NDArray[np.float32]:
        """The (N, 2, 3) boxes that are stored for items. An absent item's is a point at the origin.

        It writes into `still` which of them are at rest.
        """
        boxes = np.empty((len(items), 6), np.float32)
        box_query.read_boxes(
            self._blocks, self._loose, self._places, items, boxes, self._counters[_CLOCK], still
        )
        return boxes.reshape(-1, 2, 3)

    def tend(self) -> None:
        """Do one query's share of the upkeep. It changes how long queries take, never what they find."""
        counters = self._counters
        _, used, _, free, in_tree, loose, clock, _, arrived, disturbed = counters.tolist()
        counters[_CLOCK], counters[_ARRIVED], counters[_DISTURBED] = clock + 1, 0, 0
        total = in_tree + loose
        if total <= _SWEEP_ONLY:
            return
        if disturbed > total * MASS_CHANGE:
            if self._rebuild_at is None:
                wasted = clock - self._rebuilt_at < _PAYBACK_QUERIES
                self._patience = min(self._patience * 2, _PAYBACK_QUERIES) if wasted else _LEAST_PATIENCE
            self._rebuild_at = clock + self._patience
        elif arrived > total * MASS_CHANGE:
            # Newcomers are likely to stay, unless a crowd has just left and may be coming back.
            self._rebuild_at = clock if self._rebuild_at is None else clock + self._patience
        elif self._rebuild_at is None and (used - free - MAX_LEVELS) * _SPARSEST > total:
            self._rebuild_at = clock
        if self._rebuild_at is not None and clock >= self._rebuild_at:
            self._rebuild()
            self._rebuilt_at = clock
        elif loose:
            # An insert costs as much as sweeping some hundred boxes, so this stays in step with the sweep.
            budget = 64 + loose // 128
            self._blocks = with_room(self._blocks, used - free + budget // 4 + 2 * MAX_LEVELS)
            box_settle.settle(self._blocks, self._loose, self._places, self._trees, budget)

    def _rebuild(self) -> None:
        points = passing_zeros(len(self), box_build.POINT)
        box_build.arrange(self._blocks, self._loose, self._places, points, self._stack)
        # All is built beside the old tree, so running out of memory or Ctrl-C leaves that one whole.
        blocks = aligned_zeros(len(points) // (WIDTH - 2) + 4 * MAX_LEVELS, BLOCK)
        places, trees = self._places.copy(), np.zeros(1, TREE)
        trees["clock"] = self._counters[_CLOCK]
        box_build.pack(self._blocks, self._loose, places, points, blocks, trees)
        built = blocks, aligned_zeros(1, BLOCK), places, trees, trees.view(np.int64).data, None
        self._blocks, self._loose, self._places, self._trees, self._counters, self._rebuild_at = built

    def validate(self) -> None:
        """Raise unless every link, count and bound is consistent. It is slow."""
        tree: Any = self._trees[0]
        positions = np.arange(tree["loose"])
        loose_items = self._loose["entries"][positions // WIDTH, positions % WIDTH]
        require(np.array_equal(self._places[loose_items], ~positions), "a loose item's place")
        items, blocks = checked_tree(self._blocks, self._places, int(tree["root"]))
        require(len(items) == tree["in_tree"], "the count of items")
        require(blocks == tree["blocks_used"] - tree["blocks_free"], "the count of blocks")
        require(np.count_nonzero(self._places) == len(self), "an item's place")


def require(holds: Any, what: str) -> None:
    if not holds:
        raise SightcullError(f"{what} is wrong in an index; this is a fault in sightcull")


def checked_tree(blocks: NDArray[np.void], places: NDArray[np.int32], root: int) -> tuple[list[int], int]:
    """The items of a tree whose links and boxes are consistent, and the number of its blocks."""
    items, block_count = [], 0
    waiting = [(root, 0)] if root else []
    while waiting:
        number, place = waiting.pop()
        block = blocks[number]
        count, block_count = int(block["count"]), block_count + 1
        require(block["parent"] == place and 0 < count <= WIDTH, "a block's link or count")
        if place:
            above, bounds = blocks[place // WIDTH], block["bounds"][:, :count]
            room = above["bounds"][:, place % WIDTH, None]
            require(above["level"] == block["level"] + 1, "a block's level")
            require((room[:3] <= bounds[:3]).all() and (room[3:] >= bounds[3:]).all(), "a block's box")
        entries, lanes = block["entries"][:count], range(number * WIDTH, number * WIDTH + count)
        if block["level"]:
            waiting += zip(entries.tolist(), lanes, strict=True)
        else:
            require(np.array_equal(places[entries], lanes), "an item's place")
            items += entries.tolist()
    return items, block_count
