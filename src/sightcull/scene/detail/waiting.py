"""Waiting until the levels of detail that the cameras ask for are shown."""

import time
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from sightcull._interrupts import abandonable, shielded
from sightcull.errors import SightcullWarning

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

_POLL_SECONDS = 0.05  # for retries that fall due, and for Ctrl-C on Windows
# Finer levels can change what is occluded, and so what is asked for. Two looks nearly always settle that.
_MOST_LOOKS = 8


@abandonable
def wait_for_detail(
    tree: "Tree", limits: tuple[int, float], look: Callable[[], int] | None, timeout: float
) -> bool:
    """`look` culls, and returns the number of pending loads."""
    deadline = time.monotonic() + timeout
    for _ in range(1 if look is None else _MOST_LOOKS):
        if look is not None and not look():
            return True
        while not _is_settled(tree, limits):
            if (left := deadline - time.monotonic()) <= 0:
                return False
            if (detail := tree.detail) is not None:
                detail.streamer.account.news.wait(min(left, _POLL_SECONDS))
    return True


@shielded
def _is_settled(tree: "Tree", limits: tuple[int, float]) -> bool:
    with tree.lock:
        if (detail := tree.detail) is None:
            return True
        detail.catch_up(*limits)
        if not (pending := detail.usage(limits[0]).pending_loads):
            detail.streamer.heap.trim()
    give_warnings(tree, stacklevel=6)
    return not pending


def give_warnings(tree: "Tree", stacklevel: int) -> None:
    """Once the scene is in order and unlocked, since a filter may make them exceptions."""
    while tree.detail is not None and tree.detail.streamer.warnings:
        warnings.warn(tree.detail.streamer.warnings.pop(0), SightcullWarning, stacklevel)
