"""Ctrl-C is raised in users' code or at the end of a call, never amid the engine's bookkeeping."""

import _signal  # type: ignore[import-not-found]  # the wrappers in `signal` take five times as long
import _thread
import signal
import threading
import time
from collections.abc import Callable
from functools import wraps
from types import CodeType, FrameType
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

# In seconds: how often a Ctrl-C that has had to wait tries again, and when it stops being careful.
_RETRY, _PATIENCE = 0.002, 3.0

_SIGINT, _USUAL = int(signal.SIGINT), signal.default_int_handler

_callers: set[CodeType] = set()
_safe: set[CodeType] = set()
_abandonable: set[CodeType] = set()


def calls_users(function: F) -> F:
    """Marks a function that stays sound whatever the code that it calls may raise."""
    _callers.add(function.__code__)
    return function


def interruptible(function: F) -> F:
    """Marks one that can itself be left at any point, too."""
    _safe.add(function.__code__)
    return calls_users(function)


def abandonable(function: F) -> F:
    """Marks one that may take long, and can be left anywhere in all that it calls but what is shielded."""
    _abandonable.add(function.__code__)
    return function


def is_engine(frame: FrameType) -> bool:
    module: str = frame.f_globals.get("__name__", "")
    return module.startswith("sightcull.") and not module.startswith("sightcull.app.")


def is_caller(frame: FrameType) -> bool:
    return frame.f_code in _callers


def _may_raise_in(frame: FrameType | None) -> bool:
    innermost = outer = frame
    while outer is not None and outer.f_globals is not globals():
        if outer.f_code in _abandonable:
            return True
        outer = outer.f_back
    while frame is not None and not is_engine(frame):
        frame = frame.f_back
    return frame is None or frame.f_code in (_safe if frame is innermost else _callers)


class _Shield:
    """Stands in for Python's own handler of SIGINT. A program's handler is left alone."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting_since: float | None = None
        self.is_up = False

    def lower(self) -> None:
        with self._lock:
            try:
                if _signal.getsignal(_SIGINT) is self:  # else a callback has put in its own
                    _signal.signal(_SIGINT, _USUAL)
            finally:
                self.is_up, waited, self._waiting_since = False, self._waiting_since, None
        if waited is not None:
            raise KeyboardInterrupt

    def __call__(self, number: int, frame: FrameType | None) -> None:
        since, now = self._waiting_since, time.monotonic()
        if not self.is_up or _may_raise_in(frame) or (since is not None and now - since > _PATIENCE):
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


_shield = _Shield()


def shielded(function: F) -> F:
    """A Ctrl-C waits for its end, or for a callback that it calls. This costs 2 microseconds.

    It suits no public method, since errors name the outermost function of the engine on the stack.
    """

    @wraps(function)
    def run(*arguments: Any) -> Any:
        is_main = not _shield.is_up and _thread.get_ident() == threading.main_thread().ident
        # A callback that had a handler of its own for a while may have put ours back.
        if not (is_main and _signal.getsignal(_SIGINT) in (_USUAL, _shield)):
            return function(*arguments)
        try:
            _shield.is_up = True
            try:  # noqa: SIM105  # `suppress` takes as long as all the rest
                _signal.signal(_SIGINT, _shield)
            except ValueError:  # a program that embeds Python may keep signals for another thread
                pass
            return function(*arguments)
        finally:
            _shield.lower()

    return cast(F, run)
