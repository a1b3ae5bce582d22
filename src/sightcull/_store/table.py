"""Numbers for shared Python objects, so that records can refer to them."""

import heapq
from collections.abc import Hashable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T", bound=Hashable)


class Table(Generic[T]):
    """Equal items share a number. An item is let go when its last user is.

    The lowest free number is used first, so items that arrive together are always numbered in their order.
    """

    def __init__(self) -> None:
        self.items: list[Any] = []  # None where a number is free
        self._users: list[int] = []
        self._numbers: dict[T, int] = {}
        self._free: list[int] = []

    def acquire(self, item: T, users: int = 1) -> int:
        number = self._numbers.get(item)
        if number is None:
            if not self._free:
                self._free.append(len(self.items))
                self.items.append(None)
                self._users.append(0)
            number = self._numbers[item] = heapq.heappop(self._free)
            self.items[number] = item
            self._added(number, item)
        self._users[number] += users
        return number

    def release(self, number: int, users: int = 1) -> None:
        self._users[number] -= users
        if not self._users[number]:
            self._removing(number)
            del self._numbers[self.items[number]]
            self.items[number] = None
            heapq.heappush(self._free, number)

    def release_all(self, numbers: NDArray[np.int32]) -> None:
        """Release one user for each of `numbers` that is not negative."""
        if len(numbers) < 32:  # NumPy takes longer to start than Python takes to finish
            users = [(number, 1) for number in numbers.tolist()]
        else:
            distinct, counts = np.unique(numbers, return_counts=True)
            users = list(zip(distinct.tolist(), counts.tolist(), strict=True))
        for number, count in users:
            if number >= 0:
                self.release(number, count)

    def _added(self, number: int, item: T) -> None:
        """Lets a subclass keep arrays beside the table."""

    def _removing(self, number: int) -> None:
        """And free what it kept."""
