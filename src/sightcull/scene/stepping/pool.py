"""A scene's worker threads. They start when first needed, and last as long as the scene."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable
from queue import SimpleQueue

import numpy as np

from sightcull._interrupts import interruptible


class Offer:
    """A job for one worker. It lapses if the caller is done before any worker has woken."""

    __slots__ = ("abandoned", "error", "job", "taken", "then", "thread")

    def __init__(self, job: Callable[[], None], then: Callable[[], None] | None) -> None:
        self.job: Callable[[], None] | None = job
        self.then = then  # what a worker does after the job, while the caller goes on
        self.taken = threading.RLock()  # held by the worker while it works, then by the caller for good
        self.thread, self.abandoned = 0, False
        self.error: BaseException | None = None

    @interruptible
    def withdraw(self, seconds: float = -1) -> bool:
        """Wait until no worker is on the job, or ever will be. False if that takes too long."""
        if not self.taken.acquire(timeout=seconds):
            return False
        self.job = None  # so that a waiting worker keeps no scene alive
        return True


class Pool:
    """A job takes pieces of work until none is left, so it is done whoever joins in."""

    def __init__(self, threads: int) -> None:
        self.threads = threads  # the caller is one of them
        self._offers: SimpleQueue[Offer | None] = SimpleQueue()
        self._workers: list[threading.Thread] = []
        self._process = os.getpid()
        self.calls = np.zeros(1, np.int64)  # it grows when there is work for workers that linger
        self._stop = weakref.finalize(self, _dismiss, self._offers, self._workers)

    def run(self, job: Callable[[], None], pieces: int, then: Callable[[], None] | None = None) -> None:
        """Call `job` here and on as many workers as `pieces` of work can keep busy, and wait for all.

        If they linger in `then`, the job itself adds to `calls`, once it has let go of the GIL.
        """
        offers: list[Offer] = []
        try:
            self.offer(job, pieces, offers, then)
            job()
        finally:
            _withdraw_all(offers)
        for offer in offers:
            if offer.error is not None:
                raise offer.error

    def offer(
        self,
        job: Callable[[], None],
        pieces: int,
        offers: list[Offer],
        then: Callable[[], None] | None = None,
    ) -> None:
        """The caller must withdraw all that is added to `offers`, even if this is interrupted."""
        wanted = min(pieces, self.threads) - 1
        if wanted > 0 and self._process != os.getpid():  # a forked child has none of its parent's threads
            self._process, self._workers[:] = os.getpid(), []
        while len(self._workers) < wanted:
            name = f"sightcull worker {len(self._workers) + 1}"
            worker = threading.Thread(target=_work, args=(self._offers,), name=name, daemon=True)
            try:
                worker.start()
            except RuntimeError:  # the system allows no more, and the result does not depend on them
                wanted = len(self._workers)
                self.threads = wanted + 1
            else:
                self._workers.append(worker)
        for _ in range(wanted):
            offers.append(Offer(job, then))
            self._offers.put(offers[-1])
        if wanted > 0 and then is None:
            self.calls[0] += 1

    def abandon(self, offer: Offer) -> None:
        """Stop waiting for a worker that is stuck in a user's code. It gets a Ctrl-C and is replaced."""
        offer.abandoned = True
        self._workers[:] = [worker for worker in self._workers if worker.ident != offer.thread]
        interrupt = ctypes.py_object(KeyboardInterrupt)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(offer.thread), interrupt)

    def close(self) -> None:
        workers = list(self._workers)
        self._stop()
        for worker in workers:
            worker.join()


def _withdraw_all(offers: list[Offer]) -> None:
    """Ctrl-C waits too, because the workers are writing to the scene."""
    try:
        for offer in offers:
            offer.withdraw()
    except BaseException:
        _withdraw_all(offers)
        raise


def _dismiss(offers: "SimpleQueue[Offer | None]", workers: list[threading.Thread]) -> None:
    workers.clear()
    offers.put(None)


def _work(offers: "SimpleQueue[Offer | None]") -> None:
    while (offer := offers.get()) is not None:
        offer.thread = threading.get_ident()
        if offer.taken.acquire(blocking=False):
            try:
                if offer.job is not None:
                    offer.job()
            except BaseException as error:
                offer.error = error
            offer.job = None
            offer.taken.release()
            if offer.abandoned:
                return
            if offer.then is not None:
                offer.then()
        del offer
    offers.put(None)  # for the next worker
