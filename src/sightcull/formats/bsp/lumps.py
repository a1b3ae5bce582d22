"""A map's header, its lumps as arrays, and the checks of what points into them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.bsp.layouts import OTHERS, VERSIONS, Version

_READABLE = "sightcull reads BSP29 and BSP2 (Quake), IBSP 38 (Quake 2) and IBSP 46 (Quake 3)"


def is_bsp(content: bytes) -> bool:
    return content.startswith((b"IBSP", *(version.magic for version in VERSIONS)))


class Lumps:
    def __init__(self, content: bytes) -> None:
        self.version = version = _version(content)
        names = version.lumps.split()
        if len(content) < len(version.magic) + 8 * len(names):
            raise FormatError(f"the file ends inside its header, after {len(content)} bytes")
        places = np.frombuffer(content, "<i4", 2 * len(names), len(version.magic)).reshape(-1, 2)
        self._arrays: dict[str, NDArray[Any]] = {}
        for name, (offset, size) in zip(names, places.tolist(), strict=True):
            record = version.records.get(name, np.dtype(np.uint8))
            if size and not 0 <= offset < offset + size <= len(content):
                raise FormatError(
                    f"the lump of {name} has {size:,} bytes from byte {offset:,}, "
                    f"but the file has {len(content):,}"
                )
            if size % record.itemsize:
                raise FormatError(
                    f"the lump of {name} has {size:,} bytes, which is no multiple of {record.itemsize}"
                )
            self._arrays[name] = np.frombuffer(content, record, size // record.itemsize, size and offset)
        if not len(self["models"]):
            raise FormatError("it has no models, not even the world")

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    def look_up(self, name: str, numbers: NDArray[Any], referrer: str) -> NDArray[Any]:
        check_numbers(numbers, len(self[name]), referrer, name)
        return self[name].take(numbers)


def check_numbers(numbers: NDArray[Any], count: int | NDArray[Any], referrer: str, what: str) -> None:
    wrong = (numbers < 0) | (numbers >= count)
    if wrong.any():
        number, among = numbers[wrong][0], np.broadcast_to(count, wrong.shape)[wrong][0]
        raise FormatError(f"{referrer} refers to number {number} of {among} {what}")


def check_runs(firsts: NDArray[Any], counts: NDArray[Any], total: int, referrer: str, what: str) -> None:
    """An empty run may start anywhere."""
    wrong = (counts < 0) | (counts > 0) & ((firsts < 0) | (firsts.astype(np.int64) + counts > total))
    if wrong.any():
        first, count = firsts[wrong][0], counts[wrong][0]
        raise FormatError(f"{referrer} takes {count} {what} from number {first}, but there are {total}")


def runs(counts: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For runs of these lengths, laid end to end: each item's run, and its place in that."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - starts(counts)[owners]


def starts(counts: NDArray[Any]) -> NDArray[np.intp]:
    firsts: NDArray[np.intp] = np.cumsum(counts, dtype=np.intp) - counts
    return firsts


def _version(content: bytes) -> Version:
    for version in VERSIONS:
        if content.startswith(version.magic):
            return version
    other = next((name for magic, name in OTHERS.items() if content.startswith(magic)), None)
    if other is None and content.startswith(b"IBSP") and len(content) >= 8:
        other = f"IBSP {int.from_bytes(content[4:8], 'little')}"
    if other is not None:
        raise FormatError(f"the map is in {other}, which is not supported; {_READABLE}")
    found = f"starts with {content[:8]!r}" if content else "is empty"
    raise FormatError(f"it is not a Quake map: the file {found}; {_READABLE}")
