"""Records in order, split into few draw calls."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.render.flat import layout
from sightcull.render.flat.outlines import Ints
from sightcull.render.flat.paints import NO_SHEET
from sightcull.render.flat.records import Records

# A shader is made for one of these numbers of sheets. In software a pixel pays for each, read or not.
SLOT_COUNTS = (0, 1, 2, 4, 8)
# A run that needs less than the whole list gets its own draw call if it has this many pixels and this share.
_HEAVY_PIXELS = 1 << 15
_HEAVY_SHARE = 1 / 8


class Batch(NamedTuple):
    start: int
    stop: int
    sheets: tuple[int, ...]  # by slot
    needs: int  # bits of LOOK


def batch(records: Records) -> list[Batch]:
    """Also writes each record's slot."""
    kinds = records.sheets << len(layout.FEATURES) | records.looks & layout.NEEDS
    changes = np.flatnonzero(kinds[1:] != kinds[:-1])
    if not len(changes) and (sheet := int(records.sheets[0])) != NO_SHEET:  # as with one atlas
        records.words[:, layout.LOOK] |= 1 << layout.SLOT_SHIFT
        return [Batch(0, len(kinds), (sheet,), int(kinds[0]) & layout.NEEDS)]
    run_starts = np.concatenate([[0], changes + 1, [len(kinds)]])
    run_kinds = kinds[run_starts[:-1]]
    sheets = run_kinds >> len(layout.FEATURES)
    heavy = _heavy_runs(run_kinds, np.add.reduceat(records.pixels, run_starts[:-1], dtype=np.int64))
    cuts = sorted({0, len(sheets), *heavy, *(run + 1 for run in heavy)})

    batches = []
    slots = np.empty(len(sheets), np.int32)
    slot_of = np.zeros(sheets.max() + 2, np.int32)  # the last is for NO_SHEET
    for start, stop, used in (each for part in pairwise(cuts) for each in _fitting(sheets, *part)):
        slot_of[used] = np.arange(1, len(used) + 1)
        slots[start:stop] = slot_of[sheets[start:stop]]
        needs = int(np.bitwise_or.reduce(run_kinds[start:stop])) & layout.NEEDS
        batches.append(Batch(int(run_starts[start]), int(run_starts[stop]), tuple(used.tolist()), needs))
    records.words[:, layout.LOOK] = records.looks | np.repeat(slots << layout.SLOT_SHIFT, np.diff(run_starts))
    return batches


def _heavy_runs(kinds: Ints, pixels: NDArray[np.int64]) -> list[int]:
    heavy = pixels >= max(_HEAVY_PIXELS, _HEAVY_SHARE * pixels.sum())
    all_needs = kinds.max() | np.bitwise_or.reduce(kinds & layout.NEEDS)
    if not ((kinds >= 0) & (kinds < all_needs & ~layout.NEEDS)).any():  # the list has one sheet at most
        heavy &= kinds != all_needs
    return list(map(int, np.flatnonzero(heavy)))


def _fitting(sheets: Ints, start: int, stop: int) -> Iterator[tuple[int, int, NDArray[np.intp]]]:
    """The longest stretches of `sheets[start:stop]` that one draw call can bind, with the sheets of each."""
    most = SLOT_COUNTS[-1]
    used = np.flatnonzero(np.bincount(sheets[start:stop] - NO_SHEET)[1:])
    if len(used) <= most:
        yield start, stop, used
        return
    while start < stop:
        reach = 4 * most
        while True:
            seen, places = np.unique(sheets[start : min(start + reach, stop)], return_index=True)
            places = np.sort(places[seen != NO_SHEET]) + start
            if len(places) > most or start + reach >= stop:
                break
            reach *= 4
        end = int(places[most]) if len(places) > most else stop
        yield start, end, np.sort(sheets[places[:most]]).astype(np.intp)
        start = end
