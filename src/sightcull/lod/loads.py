"""Loads in flight, each on a thread of its own, and the account of the bytes that they may take."""

import os
import sys
import threading
from contextlib import suppress

from sightcull.assets.cancelling import Cancelled, cancelled_by, stop_if_cancelled
from sightcull.assets.content import Content
from sightcull.lod.stock import Stock

_NICENESS = 10


class Account:
    """Loading threads only change `loading`, and that only within the budget."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.budget = self.resident = self.loading = 0
        self.news = threading.Event()  # a load has ended

    @property
    def room(self) -> int:
        return self.budget - self.resident - self.loading

    def reserve(self, extra: int) -> bool:
        with self.lock:
            if fits := extra <= max(self.room, 0):
                self.loading += extra
            return fits

    def settle(self, resident: int, loading: int = 0) -> None:
        with self.lock:
            self.resident, self.loading = self.resident + resident, self.loading + loading


class Load:
    """Its bytes are reserved until its thread has ended, even if it is cancelled long before."""

    def __init__(
        self, stock: Stock, rung: int, reserved: int, account: Account, packed: Content | None
    ) -> None:
        self.stock, self.rung, self.reserved, self._account = stock, rung, reserved, account
        self.cancelled = threading.Event()
        self.cost: int | None = None  # as measured
        self.packed = packed  # what has been read, until there is room to unpack it
        self.content: Content | None = None
        self.fault: str | None = None  # not the exception, whose frames would keep the level's data
        self._ended = False
        # A daemon, so that a loader that hangs cannot hang the exit.
        self._thread = threading.Thread(target=self._run, name="sightcull loader", daemon=True)

    def start(self) -> None:
        try:
            self._thread.start()
        except RuntimeError as error:
            self.fault = str(error)

    @property
    def has_ended(self) -> bool:
        return self._ended or not self._thread.is_alive()  # as in a forked child

    def _run(self) -> None:
        try:
            _give_way_to_frames()
            with cancelled_by(self.cancelled):
                self.content = self._fetched()
        except Cancelled:
            pass
        except BaseException as error:
            self.fault = fault_of(error)
        finally:
            self._ended = True
            self._account.news.set()

    def _fetched(self) -> Content | None:
        """None if it costs more than was thought, and there is no room for that."""
        stop_if_cancelled()
        content, self.packed = self.packed, None
        content = content or self.stock.level(self.rung)._content(beside=self.stock.ladder.base)
        self.cost = content.cost
        stop_if_cancelled()
        if not self._account.reserve(content.cost - self.reserved):
            self.packed = content
            return None
        self.reserved = content.cost
        content.unpack()
        for image in content.images:
            image.current.is_streamed = True
        return content


def fault_of(error: BaseException) -> str:
    is_ours = type(error).__module__.startswith("sightcull.")
    return str(error) if is_ours else f"{type(error).__name__}: {error}".removesuffix(": ")


def _give_way_to_frames() -> None:
    if sys.platform == "linux":  # elsewhere a priority belongs to the whole process
        with suppress(OSError):
            os.nice(_NICENESS)
