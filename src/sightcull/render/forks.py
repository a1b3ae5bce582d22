"""A forked child inherits the graphics driver without its threads, so any call into it may wait for ever."""

import os
from functools import cache

from sightcull.errors import GpuError
from sightcull.render import native

_inherited = False


@cache
def guard_children() -> None:
    """Called before a driver is loaded. Children that are forked from now on keep away from it."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_disown_device)


def _disown_device() -> None:
    global _inherited
    _inherited = True
    native.stop_releasing()


def device_is_inherited() -> bool:
    return _inherited


def check_own_device() -> None:
    if _inherited:
        raise GpuError(
            "this process was forked after its parent opened the graphics device, so it cannot draw. "
            'Start it with the "spawn" method: multiprocessing.get_context("spawn")'
        )
