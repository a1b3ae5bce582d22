"""One thread at a time uses the GPU, and wgpu's errors leave as `GpuError`.

The GL back end aborts the process if a thread waits for its context for more than a few seconds, so even
freeing memory takes its turn here.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import wgpu

from sightcull.errors import GpuError, SightcullError
from sightcull.render.forks import check_own_device, device_is_inherited


class Destroyable(Protocol):
    def destroy(self) -> None: ...


_lock = threading.RLock()
_depth = 0
_discarded: deque[Destroyable] = deque()


@contextmanager
def using_gpu() -> Iterator[None]:
    global _depth
    check_own_device()  # before the lock, which a thread of the parent may have held
    with _lock:
        _depth += 1
        try:
            yield
        except SightcullError:
            raise
        except (wgpu.GPUError, wgpu.GPUPipelineError, RuntimeError) as error:
            raise GpuError(f"the graphics device failed: {error}") from error
        finally:
            try:
                while _depth == 1 and _discarded:
                    _discarded.popleft().destroy()
            finally:
                _depth -= 1


def discard(resource: Destroyable) -> None:
    """Destroy `resource` now if the GPU is idle, or else when its user is done. This never waits."""
    if device_is_inherited():
        return
    _discarded.append(resource)
    if _lock.acquire(blocking=False):
        try:
            with using_gpu():
                pass
        finally:
            _lock.release()
