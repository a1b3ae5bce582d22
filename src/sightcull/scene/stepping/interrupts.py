"""Ctrl-C during a step is raised in users' code or after the step, never amid the engine's bookkeeping."""

import _signal  # type: ignore[import-not-found]  # the wrappers in `signal` take five times as long
import _thread
import signal
import threading
import time
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

# In seconds: how often a Ctrl-C that has had to wait tries again, and when it stops being careful.
_RETRY, _PATIENCE = 0.002, 3.0

_callers: set[CodeType] = set()
_safe: set[CodeType] = set()


def calls_users(function: F) -> F:
    """Marks a function that stays sound whatever the code that it calls may raise."""
    _callers.add(function.__code__)
    return function


def interruptible(function: F) -> F:
    """Marks one that can itself be left at any point, too."""
    _safe.add(function.__code__)
    return calls_users(function)


def is_engine(frame: FrameType) -> bool:
    module: str = frame.f_globals.get("__name__", "")
    return module.startswith("sightcull.") and not module.startswith("sightcull.app.")


def is_caller(frame: FrameType) -> bool:
    return frame.f_code in _callers


def _may_raise_in(frame: FrameType | None) -> bool:
    innermost = frame
    while frame is not None and not is_engine(frame):
        frame = frame.f_back
    return frame is None or frame.f_code in (_safe if frame is innermost else _callers)


class Shield:
    """Stands in for Python's own handler of SIGINT. A program's handler is left alone."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting_since: float | None = None
        self._is_up = False

    def run(self, action: Callable[[float], None], dt: float) -> None:
        usual = signal.default_int_handler
        if (
            _thread.get_ident() != threading.main_thread().ident
            or _signal.getsignal(signal.SIGINT) is not usual
        ):
            action(dt)
            return
        try:
            self._is_up = True
            _signal.signal(signal.SIGINT, self)
            action(dt)
        finally:
            with self._lock:
                try:
                    if _signal.getsignal(signal.SIGINT) is self:  # else a callback has put in its own
                        _signal.signal(signal.SIGINT, usual)
                finally:
                    self._is_up, waited, self._waiting_since = False, self._waiting_since, None
            if waited is not None:
                raise KeyboardInterrupt

    def __call__(self, number: int, frame: FrameType | None) -> None:
        since, now = self._waiting_since, time.monotonic()
        if not self._is_up or _may_raise_in(frame) or (since is not None and now - since > _PATIENCE):
            self._waiting_since = None
            raise KeyboardInterrupt
        if since is None:
            self._waiting_since = now
            _thread.start_new_thread(self._insist, (now, _thread.get_ident()))

    def _insist(self, since: float, thread: int) -> None:
        while True:
            time.sleep(_RETRY)
            with self._lock:
                if self._waiting_since != since:
                    return
                if hasattr(signal, "pthread_kill"):  # only a real signal ends a sleep
                    signal.pthread_kill(thread, signal.SIGINT)
                else:
                    _thread.interrupt_main()
