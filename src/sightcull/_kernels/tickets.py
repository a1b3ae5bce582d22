"""Sharing numbered jobs among however many threads turn up.

Each thread starts on a share of its own, so it meets the same jobs, still in its cache, from frame to frame.
It then helps with the other shares. `tickets` starts as zeros, and has a cache line for counting the threads
and one for each share.

Waking a thread takes as long as ten characters do, and so does waiting for the GIL. So the first thread spins
until the others are through their Python, and they spin for a moment in case another pass follows.
"""

import sys
from typing import Any

from numba import types
from numba.extending import intrinsic

from sightcull._kernels.arrays import Int64s
from sightcull._kernels.compiler import helper, kernel
from sightcull._kernels.node_layout import NONE

LINE = 16  # in numbers; CPUs fetch cache lines in pairs
SEATED, LINGERING, NEWS = range(3)  # places in the first line; jobs may use the last as they like
_LONGEST_WAIT = 300  # turns of a spin, which make 0.1 or 0.2 ms

_give_way = types.ExternalFunction(
    "SwitchToThread" if sys.platform == "win32" else "sched_yield", types.intc()
)


@intrinsic  # type: ignore[untyped-decorator]
def _count_up(_: Any, tickets: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(tickets)(context, builder, args[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [args[1]]), args[1].type(1), "monotonic")

    return types.int64(tickets, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def _peek(_: Any, counters: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(counters)(context, builder, args[0]).data
        return builder.load_atomic(builder.gep(data, [args[1]]), "monotonic", 8)

    return types.int64(counters, types.int64), build


@helper
def _spin_until(counters: Any, place: int, wanted: int) -> None:
    """It gives up soon, since nothing but speed depends on it."""
    for _ in range(_LONGEST_WAIT):
        if _peek(counters, place) >= wanted:
            break
        _give_way()  # the thread that it waits for may be on the same core


@helper
def take_seat(tickets: Any, calls: Any) -> Any:
    """The first to come adds one to `calls`."""
    seat = _count_up(tickets, SEATED)
    if not seat:
        _count_up(calls, 0)
    return seat


@helper
def leave_seat(tickets: Any, seat: int) -> None:
    if not seat:
        _spin_until(tickets, LINGERING, _peek(tickets, SEATED) - 1)


@kernel
def linger(tickets: Int64s, calls: Int64s, next_call: int) -> None:
    """For a worker that is done with a pass."""
    _count_up(tickets, LINGERING)
    _spin_until(calls, 0, next_call)


@helper
def next_job(tickets: Any, seat: int, jobs: int) -> Any:
    """A number below `jobs` that no other call gets, or NONE."""
    shares = len(tickets) // LINE - 1
    for turn in range(shares):
        share = (seat + turn) % shares
        job = jobs * share // shares + _count_up(tickets, (share + 1) * LINE)
        if job < jobs * (share + 1) // shares:
            return job
    return NONE
