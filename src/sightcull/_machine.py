"""What this computer has to work with."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def usable_ram(assumed: int = 4 * 2**30) -> int:
    """The machine's, or a container's share of it. `assumed` stands in where the system does not tell."""
    sizes = []
    if sys.platform == "win32":
        kilobytes = ctypes.c_ulonglong()
        if ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes)):
            sizes.append(1024 * kilobytes.value)
    else:
        with suppress(OSError, ValueError):
            sizes.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        for name in _CONTAINER_LIMITS:
            with suppress(OSError, ValueError):  # "max" is no limit
                sizes.append(int(Path(name).read_text()))
    return min((size for size in sizes if size > 0), default=assumed)
