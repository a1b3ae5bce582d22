"""Many slow jobs at once, which Ctrl-C ends without waiting for any of them."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from typing import TypeVar

from sightcull.assets.cancelling import cancelled_by

T = TypeVar("T")
R = TypeVar("R")

_GLANCE = 0.2  # seconds; on Windows a longer wait would be as deaf to Ctrl-C


def map_on_threads(work: Callable[[T], R], jobs: Sequence[T], threads: int) -> list[R]:
    """An executor would hold up the exit for a thread that waits for a server, so these are daemons."""
    if min(threads, len(jobs)) <= 1:
        return [work(job) for job in jobs]
    waiting, stop = deque(enumerate(jobs)), threading.Event()
    outcomes: SimpleQueue[tuple[int, R] | BaseException] = SimpleQueue()

    def serve() -> None:
        with cancelled_by(stop):
            while not stop.is_set():
                try:
                    number, job = waiting.popleft()
                except IndexError:
                    return
                try:
                    outcomes.put((number, work(job)))
                except BaseException as error:
                    outcomes.put(error)
                    return

    results: dict[int, R] = {}
    try:
        for _ in range(min(threads, len(jobs))):
            threading.Thread(target=serve, name="sightcull-open", daemon=True).start()
        while len(results) < len(jobs):
            try:
                outcome = outcomes.get(timeout=_GLANCE)
            except Empty:
                continue
            if isinstance(outcome, BaseException):
                raise outcome
            results[outcome[0]] = outcome[1]
    finally:
        stop.set()
    return [results[number] for number in range(len(jobs))]
