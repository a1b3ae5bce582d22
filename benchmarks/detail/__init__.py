"""Streamed levels of detail: 200 scans in 256 MB."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.detail import museum, planning, sharpness
from benchmarks.measure import Row, in_new_process

_MB = 1e6


def measure(*parts: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for part in parts or _PARTS:
            if part != "planning" and not any(Path(folder).iterdir()):
                museum.write(Path(folder))
            yield from _PARTS[part](folder)


def _memory(folder: str) -> Iterator[Row]:
    counted, first, last, most = in_new_process(f"{__name__}.memory", folder)
    budget = museum.BUDGET / _MB
    yield Row("most bytes counted in any frame", counted / _MB, "the budget", budget, "MB", within=1)
    for when, growth in (("after one tour", first), ("after ten", last), ("at the worst stop", most)):
        yield Row(f"growth of the process, {when}", growth / _MB, "the budget", budget, "MB", within=1.5)


def _opening(folder: str) -> Iterator[Row]:
    runs = [
        [in_new_process(f"{__name__}.opening", folder, how) for how in ("some", "all", "high")]
        for _ in range(3)
    ]
    (some, count), (everything, _), (high, _) = np.median(runs, axis=0)
    yield Row(f"first picture of {count:.0f} scans", some, "at High", high, "s", faster=20)
    yield Row(
        "first picture of 200 scans", everything, "that scaled to 200", high * 200 / count, "s", faster=20
    )


def _frames(folder: str) -> Iterator[Row]:
    for size in ("1280x720", "640x360"):
        for how, target in (("streaming", 2), ("loaded", None)):
            median, slow = in_new_process(f"{__name__}.frames", folder, size, how)
            yield Row(
                f"99th-percentile frame, {how}, {size}", slow, "the median", median, "ms", within=target
            )


_PARTS = {
    "memory": _memory,
    "error": sharpness.measure,
    "opening": _opening,
    "frames": _frames,
    "planning": lambda _: planning.measure(),
}
