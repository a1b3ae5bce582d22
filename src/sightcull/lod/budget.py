"""The memory budget that "auto" stands for."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

# Most of the budget is spent on the GPU, whose memory cannot be asked for. Cores hint at what it is like.
_MOST_BY_CORES = {2: 512 * 2**20, 4: 2**30}
_MOST, _LEAST = 2 * 2**30, 64 * 2**20
_SHARE_OF_RAM = 8
_ASSUMED_RAM = 4 * 2**30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def budget_for(ram: int, cores: int) -> int:
    most = next((size for limit, size in _MOST_BY_CORES.items() if cores <= limit), _MOST)
    return max(min(ram // _SHARE_OF_RAM, most), _LEAST)


@cache
def usable_ram() -> int:
    """The machine's, or a container's share of it."""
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
    return min((size for size in sizes if size > 0), default=_ASSUMED_RAM)
