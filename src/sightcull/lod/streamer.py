"""Carrying out a plan within the budget: which loads start, which are cancelled, and who makes room."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.rungs import SLACK
from sightcull.assets.content import Content
from sightcull.lod.loads import Load
from sightcull.lod.planner import Demand, plan
from sightcull.lod.shelf import Shelf
from sightcull.lod.stock import Stock

# More would only make each slower, and put off the choice of the next.
MOST_RUNNING = 4


class Usage(NamedTuple):
    """The fields of `FrameStats` that are about levels of detail."""

    memory_budget: int
    resident_bytes: int
    loading_bytes: int
    bytes_over_budget: int
    pending_loads: int
    starved_models: int


class Streamer(Shelf):
    """One thread at a time calls it. The plan follows from the views alone, never from how fast loads are."""

    def __init__(self) -> None:
        super().__init__()
        self.clock: Callable[[], float] = time.monotonic
        self.loads: list[Load] = []
        self.warnings: list[str] = []  # for the scene to give
        self.tolerance = 1.0
        self.starved = self._involved = np.zeros(0, np.intp)
        self._demand = Demand(np.zeros(0), np.zeros(0))
        self._packed: dict[tuple[Stock, int], Content] = {}  # read, and found to need more room
        self._room = 0  # as the last advance left it
        self._resting: set[Stock] = set()  # those that have a time due
        self._is_idle, self._waiting, self._has_warned_of_budget = True, 0, False

    def limit(self, budget: int, tolerance: float) -> None:
        if (budget, tolerance) != (self.account.budget, self.tolerance):
            self.account.budget, self.tolerance, self.is_repriced = budget, tolerance, True

    def remove(self, number: int) -> None:
        self._resting.discard(self.stocks[number])
        for load in self.loads:
            if load.stock.number == number:
                load.cancelled.set()
        super().remove(number)

    def close(self) -> None:
        for load in self.loads:
            load.cancelled.set()
        self.loads = []
        self.heap.relax()

    def collect(self, is_ready: Callable[[Load], bool]) -> None:
        """Take in the loads that have ended. One that succeeded waits until it `is_ready`."""
        self.account.news.clear()
        for load in [each for each in self.loads if each.has_ended]:
            stock, rung, is_wanted = load.stock, load.rung, not load.cancelled.is_set()
            if load.cost not in (None, stock.sizes[rung]) and self.stocks.get(stock.number) is stock:
                stock.sizes[rung] = load.cost or 0
                self.reprice(stock)
            if load.cost is not None:
                stock.measured.add(rung)
            if load.packed is not None:
                self._packed[stock, rung] = load.packed
            if is_wanted and load.content is not None and self._is_of_use(load):
                if not is_ready(load):
                    continue
                stock.failures.pop(rung, None)
                self.install(stock, rung, load.content)
            else:
                self.account.settle(0, -load.reserved)
                if is_wanted and load.fault is not None:
                    self._fail(stock, rung, load.fault)
            self.loads.remove(load)
            self._is_idle = False
        if self._resting:
            self._wake(self.clock())

    def _is_of_use(self, load: Load) -> bool:
        stock, rung, wanted = load.stock, load.rung, int(self.wanted[load.stock.number])
        return rung not in stock.contents and (rung == wanted or (rung < wanted and rung in stock.missing()))

    def _fail(self, stock: Stock, rung: int, fault: str) -> None:
        stock.fail(rung, self.clock())
        self._resting.add(stock)
        if rung in stock.passed_over:
            self.reprice(stock)
            if rung not in stock.reported:
                stock.reported.add(rung)
                self.warnings.append(f"{stock.name(rung)}: {fault}; this level of detail is passed over")

    def _wake(self, now: float) -> None:
        for stock in list(self._resting):
            for rung in [rung for rung, due in stock.due.items() if due <= now]:
                del stock.due[rung]
                self._is_idle = False
                if rung in stock.passed_over:
                    stock.passed_over.remove(rung)
                    self.reprice(stock)
            if not stock.due:
                self._resting.remove(stock)

    def replan(self, demand: Demand) -> None:
        """Only those that want or have more than their base go to the planner."""
        self._demand = demand
        numbers = np.flatnonzero((demand.sharpness > 0) | (self.drawable > 1) | (self.wanted > 0))
        costs, errors = self.costs.take(numbers, 0), self.errors.take(numbers, 0)
        self._involved, before = numbers, self.wanted[numbers]
        demand, current = Demand(demand.weights[numbers], demand.sharpness[numbers]), before
        if self._waiting:  # the planner would keep a level that is no longer needed, as if it were loaded
            tops, pixels = self.tops[numbers], errors[np.arange(len(numbers)), before - 1] * demand.sharpness
            current = np.where((before > tops) & (pixels <= SLACK * self.tolerance), tops, before)
        room = self.account.budget - self.base_bytes
        wanted, needs = plan(costs - costs[:, :1], errors, room, demand, current, self.tolerance)
        self.wanted[numbers], self.starved = wanted, numbers[wanted < needs]
        self._is_idle &= not self.is_repriced and wanted.tobytes() == before.tobytes()
        self.is_repriced = False
        if self.base_bytes > self.account.budget and not self._has_warned_of_budget:
            self.warnings.append(
                f"the coarsest levels of detail take {self.base_bytes:,} bytes, which is over the memory "
                f"budget of {self.account.budget:,}; they are drawn all the same, and nothing finer is loaded"
            )
        self._has_warned_of_budget = self.base_bytes > self.account.budget

    def advance(self) -> None:
        """After `replan`, unless nothing is repriced."""
        if self._is_idle and self.account.room == self._room:  # which a loading thread can change
            return
        for load in self.loads:
            if not (load.cancelled.is_set() or self._is_of_use(load)):
                load.cancelled.set()
        self.make_fit()
        if self._may_start():
            self._upgrade(self._lacking())
        self._packed.clear()  # nothing counts them, so they cannot wait for a later turn
        self._waiting = len(self._lacking())
        self._is_idle, self._room = True, self.account.room

    def _lacking(self) -> NDArray[np.intp]:
        numbers = self._involved
        return numbers[self.wanted[numbers] >= self.first_missing[numbers]]

    def _upgrade(self, numbers: NDArray[np.intp]) -> None:
        gains = self._harm(numbers, self.tops[numbers]) - self._harm(numbers, self.wanted[numbers])
        for stock in self._in_order(numbers, -gains):
            rung = stock.next_rung(int(self.wanted[stock.number]))
            if not rung or self._is_loading(stock, rung):
                continue
            # The others wait too, or they would take the room that this one waits for.
            if not (self._may_start() and self._start_if_room_can_be_made(stock, rung)):
                break

    def _start_if_room_can_be_made(self, stock: Stock, rung: int) -> bool:
        """A level in doubt is read with the room that there is, before anything is given up for it."""
        size, account = stock.sizes[rung], self.account
        is_in_doubt = rung not in stock.measured and stock.level(rung)._is_file
        if size > account.room and not (is_in_doubt and rung in stock.failures):
            self._make_room(size)
            if size > account.room and not (self.loads or is_in_doubt):
                self._borrow(stock, size - account.room)
        if size > account.room and is_in_doubt and (rung in stock.failures or not self.loads):
            size = max(account.room, 0)
        return self._start(stock, rung, size)

    def make_fit(self) -> None:
        """For when the budget has shrunk, or the bases have grown."""
        for stock in self._surplus() if self.account.room < 0 else ():
            if self.account.room < 0:
                self.evict_above(stock, int(self.wanted[stock.number]))
        for load in self.loads if self.account.room < 0 else ():
            load.cancelled.set()

    def _make_room(self, size: int) -> None:
        account, surplus = self.account, list(self._surplus())
        # First those that need no load for it, whose room then lets the others keep theirs while they wait.
        for other in sorted(surplus, key=lambda each: self.wanted[each.number] not in each.contents):
            lower = int(self.wanted[other.number])
            if size <= account.room + self._coming_room():
                break
            if self._is_loading(other, lower):
                continue
            if lower in other.contents or other.is_shared or lower in other.due:
                self.evict_above(other, lower)
            elif not self._may_start():
                break
            elif not self._start(other, lower, other.sizes[lower]):
                self.evict_above(other, lower)

    def _coming_room(self) -> int:
        """What the loads in flight will free."""
        freed = sum(load.reserved for load in self.loads if load.cancelled.is_set())
        replacing = {
            load.stock for load in self.loads if not (load.cancelled.is_set() or load.stock.is_shared)
        }
        return freed + sum(stock.bytes_above(0) for stock in replacing)

    def _borrow(self, stock: Stock, lacking: int) -> None:
        """The plan fits, but not with the old level beside the new. Whoever is missed least steps back."""
        numbers = np.flatnonzero(self.tops)
        harms = self._harm(numbers, np.zeros_like(numbers)) - self._harm(numbers, self.tops[numbers])
        sizes = np.array([self.stocks[number].bytes_above(0) for number in numbers.tolist()])
        is_own = numbers == stock.number
        order = np.argsort(harms / np.maximum(sizes, 1), kind="stable")
        order = order[~is_own[order]]
        order = order[: np.searchsorted(sizes[order].cumsum(), lacking) + 1]
        by_others = sizes[order].sum() >= lacking and harms[order].sum() <= harms[is_own].sum()
        for number in numbers[order if by_others or stock.is_shared else is_own].tolist():
            self.evict_above(self.stocks[number], 0)

    def _surplus(self) -> Iterator[Stock]:
        """Those that have more than the plan gives them, the least missed first."""
        numbers = self._involved
        numbers = numbers[self.wanted[numbers] < self.tops[numbers]]
        harms = self._harm(numbers, self.wanted[numbers]) - self._harm(numbers, self.tops[numbers])
        return self._in_order(numbers, harms + 1e-9 * self._demand.weights[numbers])

    def _harm(self, numbers: NDArray[np.intp], rungs: NDArray[np.int64]) -> NDArray[np.float64]:
        weights, sharpness = self._demand
        pixels = np.maximum(self.errors[numbers, rungs] * sharpness[numbers], self.tolerance)
        return weights[numbers] * pixels

    def _in_order(self, numbers: NDArray[np.intp], keys: NDArray[np.float64]) -> Iterator[Stock]:
        return map(self.stocks.__getitem__, numbers[keys.argsort(kind="stable")].tolist())

    def _is_loading(self, stock: Stock, rung: int) -> bool:
        return any(load.stock is stock and load.rung == rung for load in self.loads)

    def _may_start(self) -> bool:
        """Loads that wait for a renderer count too, or they would pile up, decoded and uploaded at once."""
        is_stuck = [load.cancelled.is_set() for load in self.loads]
        return is_stuck.count(False) < MOST_RUNNING and len(is_stuck) < 2 * MOST_RUNNING

    def _start(self, stock: Stock, rung: int, size: int) -> bool:
        if not self.account.reserve(size):
            return False
        self.heap.note(size)
        self.loads.append(Load(stock, rung, size, self.account, self._packed.pop((stock, rung), None)))
        self.loads[-1].start()
        return True

    def usage(self, budget: int, pending: int, starved: int) -> Usage:
        """`pending` is for the scene's own work, and counts only if there is no load."""
        account, lowering = self.account, 0
        for load in self.loads:
            lowering += load.rung < load.stock.top and not (load.cancelled.is_set() or load.stock.is_shared)
        over = max(self.base_bytes - budget, 0)
        waiting = self._waiting + lowering or pending
        return Usage(budget, account.resident, account.loading, over, waiting, starved)
