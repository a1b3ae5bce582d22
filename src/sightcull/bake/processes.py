"""Worker processes on this computer. `python -m` runs this file as one of them.

Those of `multiprocessing` would run the caller's script again, and all fail together when one is killed.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, BinaryIO


class WorkerDiedError(RuntimeError):
    pass


class Processes(Executor):
    """They start when needed. One that dies fails its own task alone, and shutting down waits for no task."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count, "sightcull-bake")
        self._lock = threading.Lock()
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []
        self._closed = False

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        return self._threads.submit(self._run, pickle.dumps((function, arguments, keywords)))

    def _run(self, request: bytes) -> Any:
        worker = self._worker()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump(request, worker.stdin)
            worker.stdin.flush()
            result, error = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            worker.kill()
            code = worker.wait()
            cause = f"exited with code {code}" if code >= 0 else f"was ended: {signal.strsignal(-code)}"
            raise WorkerDiedError(f"its worker process {cause}") from None
        with self._lock:
            self._idle.append(worker)
        if error is not None:
            raise error
        return result

    def _worker(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise WorkerDiedError("the bake has stopped")
            if self._idle:
                return self._idle.pop()
            paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)  # noqa: PTH100
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is for the caller alone
            )
            self._all.append(worker)
            return worker

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._lock:
            self._closed = True
        for worker in self._all:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._all:
            with suppress(OSError), worker:  # which closes its pipes
                pass


def _listen(pipe: BinaryIO, requests: queue.SimpleQueue[bytes]) -> None:
    """The pipe ends when the caller does, however that happens, and so does the work at hand."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no reply
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, requests), daemon=True).start()
    while True:
        pickle.dump(_reply(requests.get()), replies)
        replies.flush()


def _reply(request: bytes) -> tuple[Any, Exception | None]:
    try:
        function, arguments, keywords = pickle.loads(request)
        return function(*arguments, **keywords), None
    except Exception as error:
        return None, error


if __name__ == "__main__":
    _serve()
