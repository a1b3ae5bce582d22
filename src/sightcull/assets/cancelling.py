"""How slow work on a loading thread learns that its result is no longer wanted."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_signal: ContextVar[Event | None] = ContextVar("cancelled", default=None)


class Cancelled(BaseException):
    """Not an `Exception`, so that no reader takes it for a fault in a file."""


@contextmanager
def cancelled_by(signal: Event) -> Iterator[None]:
    token = _signal.set(signal)
    try:
        yield
    finally:
        _signal.reset(token)


def stop_if_cancelled() -> None:
    signal = _signal.get()
    if signal is not None and signal.is_set():
        raise Cancelled
