"""Walking a 2D tree for one view, and the scratch memory of that."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels import flat_fill, flat_order, flat_walk, radix
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.flat_layout import AUTHORED_2D
from sightcull._kernels.node_layout import NONE
from sightcull._kernels.piece_layout import CLIP, NO_CLIP, PIECE
from sightcull._kernels.walk_layout import FINDINGS, LEVEL, LOOKOUT, LOOKOUT_BYTES, SEEN_EXPANSE, SIGHTING
from sightcull._store.fields import DEFAULT_RECORD_2D
from sightcull.cull.hierarchy import Hierarchy

KERNELS = (flat_fill, flat_order, flat_walk)

_FIRST_ROOM = 4096
_NO_CLIPS = np.zeros(0, CLIP)
assert FINDINGS.names is not None
_PIECES, _EXPANSES = FINDINGS.names.index("pieces"), FINDINGS.names.index("expanses")


class Haul(NamedTuple):
    """What a walk found, in draw order and in arrays of its own."""

    ids: NDArray[np.int64]
    starts: NDArray[np.int64]  # the first piece of each
    pieces: NDArray[np.void]
    clips: NDArray[np.void]
    paints: list[int]  # the numbers of those that the pieces name
    on_screen: int  # how many, which are the last, are fixed to the screen
    tested: int
    eligible: int


class Walker:
    """A `walk`, then `add_expanse` for each that it met, and then `collect`."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self._lookouts, self._findings = np.zeros(1, LOOKOUT), np.zeros(1, FINDINGS)
        self._lookout_bytes, self._found = (
            self._lookouts.view(np.uint8).data,
            self._findings.view(np.int64).data,
        )
        self._blank = np.frombuffer(bytearray(DEFAULT_RECORD_2D), AUTHORED_2D)
        self._buckets, self._planes = np.empty(radix.BUCKETS, np.int32), np.empty((4, 4))
        self._hits = self._paints = self._paint_places = np.empty(0, np.int32)
        self._pieces = aligned_zeros(_FIRST_ROOM, PIECE)
        self._make_room(_FIRST_ROOM)

    def _make_room(self, count: int) -> None:
        kinds = LEVEL, SIGHTING, SEEN_EXPANSE, CLIP, radix.KEYED, radix.KEYED
        *arrays, self._regions = *(aligned_zeros(count, kind) for kind in kinds), np.empty((count, 4))
        self._levels, self._sightings, self._expanses, self._clips, self._order, self._spare = arrays

    def walk(self, looks: Any, parts: Any, paint_count: int, lookout: tuple[Any, ...]) -> int:
        """Returns the number of expanses met. A lookout with `hierarchy` needs the bounds refitted."""
        hierarchy, store = self._hierarchy, self._hierarchy.store
        LOOKOUT_BYTES.pack_into(self._lookout_bytes, 0, *lookout)
        if len(self._hits) < len(hierarchy.places):
            self._hits = np.empty(len(hierarchy.places), np.int32)
        if len(self._paints) < paint_count:
            self._paint_places = np.full(2 * paint_count, NONE, np.int32)
            self._paints = np.zeros(2 * paint_count, np.int32)
        while not flat_walk.walk(
            store.flats,
            store.resolved,
            store.links,
            looks,
            parts,
            hierarchy.branches,
            hierarchy.blocks,
            hierarchy.tallies,
            self._blank,
            self._lookouts,
            self._findings,
            self._sightings,
            self._expanses,
            self._pieces,
            self._paints,
            self._paint_places,
            self._levels,
            self._clips,
            self._regions,
            self._order,
            self._spare,
            self._buckets,
            self._hits,
            self._planes,
            hierarchy.stack,
        ):
            if (needed := self._found[_PIECES]) > len(self._pieces):
                self._pieces = aligned_zeros(4 * needed, PIECE)
            else:
                self._make_room(4 * len(self._levels))
        return self._found[_EXPANSES]

    def expanse(self, number: int) -> tuple[int, tuple[float, ...], tuple[float, ...] | None]:
        """Its look, its matrix, and what its clip, if it has one, leaves of the picture."""
        matrix, _, look, _, clip = self._expanses[number].item()
        return look, tuple(matrix.tolist()), None if clip == NO_CLIP else tuple(self._regions[clip].tolist())

    def add_expanse(self, looks: Any, parts: Any, number: int, made: NDArray[np.void]) -> None:
        self._pieces = with_room(self._pieces, self._found[_PIECES] + len(made))
        haul = self._findings, self._sightings, self._expanses, self._pieces, self._paints, self._paint_places
        flat_fill.add_expanse(looks, parts, *haul, number, made)

    def collect(self) -> Haul:
        seen, on_screen, count, paints, _, clips, tested, eligible, *_ = self._found.tolist()
        listed, pieces = np.empty((2, seen), np.int64), np.empty(count, PIECE)
        resolved, sorting = self._hierarchy.store.resolved, (self._order, self._spare, self._buckets)
        flat_order.collect(resolved, self._findings, self._sightings, self._pieces, *sorting, listed, pieces)
        clipping = self._clips[:clips].view(np.uint8).copy().view(CLIP) if clips else _NO_CLIPS
        haul = (
            listed[0],
            listed[1],
            pieces,
            clipping,
            self._paints[:paints].tolist(),
            on_screen,
            tested,
            eligible,
        )
        return tuple.__new__(Haul, haul)
