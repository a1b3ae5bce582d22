"""Compiling kernels once, caching them on disk, and loading them before any frame needs them."""

import hashlib
import inspect
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast, get_args

import numba
import platformdirs
from numba.core import event

from sightcull.errors import SightcullError

F = TypeVar("F", bound=Callable[..., Any])

# Kernels never allocate, so they can do without Numba's reference counts, which are atomic and slow.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}

_waiting: dict[str, list[Any]] = {}  # kernels that are not loaded yet, by module
_lock = threading.Lock()


def kernel(function: F, *, nogil: bool = True) -> F:
    """A loop that Python calls. Its annotations are its one signature, and `load` makes it ready."""
    dispatcher = numba.njit(**_OPTIONS | {"nogil": nogil})(function)
    _waiting.setdefault(function.__module__, []).append(dispatcher)
    return cast(F, dispatcher)


def brief_kernel(function: F) -> F:
    """One that callbacks reach. It keeps the GIL, which takes longer to win back than the kernel runs."""
    return kernel(function, nogil=False)


def helper(function: F) -> F:
    """A function that only kernels call. It is compiled into each of them."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def load(*modules: ModuleType) -> None:
    """Make the kernels of these modules ready: from the cache, or by compiling them with a progress line."""
    with _lock:
        dispatchers = [each for module in modules for each in _waiting.get(module.__name__, ())]
        if not dispatchers:
            return
        if numba.config.DISABLE_JIT:
            raise SightcullError("sightcull's kernels must be compiled: unset NUMBA_DISABLE_JIT")
        progress = _Progress(len(dispatchers))
        with event.install_listener("numba:compile", progress):
            for dispatcher in dispatchers:
                if not dispatcher.signatures:
                    _compile(dispatcher)
                progress.advance()
        for module in modules:
            _waiting.pop(module.__name__, None)


def _compile(dispatcher: Any) -> None:
    annotations = [each.annotation for each in inspect.signature(dispatcher.py_func).parameters.values()]
    signature = tuple(_SCALARS.get(each) or get_args(each)[1] for each in annotations)
    with _our_cache() as usable:
        if usable:
            dispatcher.enable_caching()
    try:
        dispatcher.compile(signature)
    except Exception:
        # A full disk fails after the compile, and a damaged cache file before it.
        if not dispatcher.signatures:
            dispatcher.recompile()  # with no signature yet, this only empties the cache
            dispatcher.compile(signature)
    dispatcher.disable_compile()


def c_function(function: Callable[..., Any], signature: Any) -> Any:
    """Load or compile a function that has a C signature, and so an `address`."""
    with _lock, _our_cache() as usable:
        try:
            return numba.cfunc(signature, cache=usable, _nrt=False)(function)
        except Exception:  # a damaged cache or a full disk; a fault in the function comes again
            return numba.cfunc(signature, _nrt=False)(function)


@contextmanager
def _our_cache() -> Iterator[bool]:
    """Point Numba at our folder, if there is one. It looks only at the moment when caching is switched on."""
    folder, users_folder = _cache_folder(), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = users_folder if folder is None else str(folder)
    try:
        yield folder is not None
    finally:
        numba.config.CACHE_DIR = users_folder


@cache
def _cache_folder() -> Path | None:
    """Numba's cache misses changes to helpers in other files, so the folder is named for all the source."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    base = os.environ.get("SIGHTCULL_CACHE_DIR") or numba.config.CACHE_DIR
    folder = Path(base or platformdirs.user_cache_path("sightcull")) / f"kernels-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        _say(f"sightcull: cannot cache kernels in {folder} ({error.strerror}); set SIGHTCULL_CACHE_DIR\n")
        return None
    return folder


class _Progress(event.Listener):  # type: ignore[misc]
    """Stays silent unless something is really compiled."""

    def __init__(self, total: int) -> None:
        self._total, self._done, self._started = total, 0, False

    def on_start(self, _: object) -> None:
        if not self._started:
            self._started = True
            _say(f"sightcull: compiling {self._total} kernels for this machine, once:")

    def on_end(self, _: object) -> None:
        """Helpers end too, so kernels are counted in `advance`."""

    def advance(self) -> None:
        self._done += 1
        if self._started:
            _say(f" {self._done}" if self._done < self._total else " done\n")


def _say(text: str) -> None:
    if sys.stderr is not None:  # a program with no console has none
        print(text, end="", file=sys.stderr, flush=True)
