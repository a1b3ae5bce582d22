"""Timing, and the rows that benchmarks report."""

import gc
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("SIGHTCULL_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


class Row(NamedTuple):
    """`ours` against `theirs`, both in `unit`, where less is better unless it is a `share`."""

    name: str
    ours: float
    other: str
    theirs: float
    unit: str
    faster: float | None = None  # the target for theirs / ours
    within: float | None = None  # or for ours / theirs
    share: float | None = None  # or the least for ours / theirs, where more is better; 0 for no target

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours if self.ours else math.inf
        if self.share is not None:
            result, met = f"{1 / ratio:.1%} of them", 1 / ratio >= self.share
            target = f"at least {self.share:.0%}" if self.share else ""
        elif self.within == 0:
            result, target, met = f"{1 / ratio:.2%} of it" if self.ours else "none", "none", not self.ours
        elif self.within is not None:
            result, target, met = (
                f"{1 / ratio:.2f}x as much",
                f"at most {self.within:g}x",
                1 / ratio <= self.within,
            )
        else:
            result = f"{ratio:.{1 if ratio >= 2 else 2}f}x less" if self.ours else "none"
            if ratio < 0.9:
                result = f"{1 / ratio:.1f}x as much"
            target, met = (f"at least {self.faster:g}x", ratio >= self.faster) if self.faster else ("", True)
        ours, theirs = (
            f"{float(f'{value:.3g}'):,.12g} {self.unit}".strip() for value in (self.ours, self.theirs)
        )
        return [self.name, ours, f"{self.other}: {theirs}", result, target + ("" if met else ", **missed**")]


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(rounds: int, *contenders: Callable[[], float]) -> list[float]:
    """The contenders take turns, so that a busy spell on the machine hits them alike."""
    samples = [[contender() for contender in contenders] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def median_round(rounds: int, ours: Callable[[], float], theirs: Callable[[], float]) -> tuple[float, float]:
    """The round with the median ratio. A shared core changes speed from second to second."""
    samples = sorted([(ours(), theirs()) for _ in range(rounds)], key=lambda pair: pair[0] / pair[1])
    return samples[rounds // 2]


def short_run(frame: Callable[[], float], frames: int = 20) -> Callable[[], float]:
    """A contender that gives the milliseconds of its median frame."""
    return lambda: statistics.median(frame() for _ in range(frames)) * 1e3


def in_new_process(module: str, *arguments: str, python: object = sys.executable) -> Any:
    """What `python -m module` prints last, as JSON."""
    command = [str(python), "-m", module, *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])


def resident_bytes() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
