"""Sharing numbered jobs among however many threads turn up.

Each thread starts on a share of its own, so it meets the same jobs, still in its cache, from frame to frame.
It then helps with the other shares. `tickets` starts as zeros, and has a cache line for counting the threads
and one for each share.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

from sightcull._kernels.compiler import helper
from sightcull._kernels.node_layout import NONE

LINE = 16  # in numbers; CPUs fetch cache lines in pairs


@intrinsic  # type: ignore[untyped-decorator]
def _count_up(_: Any, tickets: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(tickets)(context, builder, args[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [args[1]]), args[1].type(1), "monotonic")

    return types.int64(tickets, types.int64), build


@helper
def take_seat(tickets: Any) -> Any:
    return _count_up(tickets, 0)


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
