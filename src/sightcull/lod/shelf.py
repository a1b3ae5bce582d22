"""A scene's stocks, with the columns that the planner reads."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.importance import BOX_COLUMNS
from sightcull.assets.content import Content
from sightcull.assets.levels import MOST_LEVELS, Ladder
from sightcull.lod.heap import Heap
from sightcull.lod.loads import Account
from sightcull.lod.stock import Stock


class Shelf:
    """A number that is not in use costs nothing and has no finer level."""

    def __init__(self) -> None:
        self.account, self.heap = Account(), Heap()
        self.stocks: dict[int, Stock] = {}
        self.base_bytes = 0
        self.is_repriced = False  # since the last plan
        self.changed: set[int] = set()  # the numbers whose contents have, for the scene to clear
        self.costs, self.errors, self.boxes = np.zeros((0, 1)), np.zeros((0, 1)), np.zeros((0, BOX_COLUMNS))
        self.tops, self.wanted, self.first_missing = np.zeros((3, 0), np.int64)
        self.drawable = np.zeros(0, np.int64)  # a bit for each rung that its nodes may draw
        self.shared = np.zeros(0, np.bool_)

    def add(self, number: int, ladder: Ladder) -> None:
        stock = self.stocks[number] = Stock(number, ladder)
        if number >= len(self.costs) or len(stock.sizes) > self.costs.shape[1]:
            self._grow(number + 1, len(stock.sizes))
        sides = list(zip(*ladder.bounds.tolist(), strict=True))
        centre, half = [(low + high) / 2 for low, high in sides], [(high - low) / 2 for low, high in sides]
        reach = sum(map(abs, centre)) + math.sqrt(3) * sum(half)  # of the upright box round a turned one
        self.boxes[number] = *centre, *half, reach, stock.errors[0]
        self.errors[number, : len(stock.errors)] = stock.errors
        self.base_bytes += ladder.base.cost
        self.account.settle(ladder.base.cost)
        self.drawable[number] = 1
        self.reprice(stock)

    def remove(self, number: int) -> None:
        stock = self.stocks.pop(number)
        self._drop(stock, list(stock.contents))
        self.base_bytes -= stock.ladder.base.cost
        self.costs[number], self.costs[number, 0] = math.inf, 0
        self.errors[number] = self.tops[number] = self.wanted[number] = self.shared[number] = 0
        self.drawable[number], self.first_missing[number] = 0, 1
        self.changed.discard(number)
        self.is_repriced = True

    def _grow(self, count: int, width: int) -> None:
        old = len(self.costs)
        count, width = old if count <= old else count + count // 4, max(width, self.costs.shape[1])

        def grown(array: NDArray[Any], *columns: int, fill: float = 0) -> NDArray[Any]:
            larger = np.full((count, *columns), fill, array.dtype)
            larger[tuple(map(slice, array.shape))] = array
            return larger

        self.costs, self.errors = grown(self.costs, width, fill=math.inf), grown(self.errors, width)
        self.costs[old:, 0] = 0
        self.first_missing = grown(self.first_missing)
        self.boxes, self.tops = grown(self.boxes, BOX_COLUMNS), grown(self.tops)
        self.wanted, self.drawable, self.shared = grown(self.wanted), grown(self.drawable), grown(self.shared)

    def reprice(self, stock: Stock) -> None:
        self.costs[stock.number, : len(stock.sizes)] = stock.costs()
        self.first_missing[stock.number] = min(stock.missing(), default=MOST_LEVELS + 1)
        self.is_repriced = True

    def share(self, shared: NDArray[np.bool_]) -> None:
        """Say which ladders have several nodes."""
        for number in np.flatnonzero(shared != self.shared).tolist():
            stock = self.stocks[number]
            stock.is_shared = self.shared[number] = bool(shared[number])
            if not stock.is_shared:
                self._drop(stock, [rung for rung in stock.contents if 0 < rung < stock.top])
            self._note_contents(stock)
            self.reprice(stock)

    def install(self, stock: Stock, rung: int, content: Content) -> None:
        """Its bytes were reserved."""
        self._drop(stock, [each for each in stock.contents if each and not stock.is_shared])
        stock.contents[rung] = content
        self.account.settle(content.cost, -content.cost)
        self._note_contents(stock)

    def evict_above(self, stock: Stock, rung: int) -> None:
        self._drop(stock, [each for each in stock.contents if each > rung])
        self._note_contents(stock)

    def _drop(self, stock: Stock, rungs: list[int]) -> None:
        size = sum(stock.contents.pop(rung).cost for rung in rungs)
        self.account.settle(-size)
        self.heap.note(size)

    def _note_contents(self, stock: Stock) -> None:
        self.tops[stock.number] = stock.top
        self.first_missing[stock.number] = min(stock.missing(), default=MOST_LEVELS + 1)
        rungs = stock.contents if stock.is_shared else [stock.top]
        self.drawable[stock.number] = sum(1 << rung for rung in rungs)
        self.changed.add(stock.number)
