"""The 2D side of a scene's tree: taking in edits, and making what a view sees of it."""

from collections.abc import Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import FlatList, PaintVersion
from sightcull._kernels import compiler, flat_outlines, flat_pose
from sightcull._kernels.flat_layout import EPOCH, FOLLOWED, STIRRED
from sightcull._kernels.node_layout import FLAT, JOINED, NONE
from sightcull._kernels.walk_layout import LOOKOUT, LOOKOUT_BYTES
from sightcull.assets.figure import Expanse
from sightcull.cull import hierarchy, walker
from sightcull.cull.hierarchy import Hierarchy
from sightcull.cull.walker import Haul, Walker
from sightcull.scene.culling import Culling
from sightcull.scene.flat.followers import Arrival
from sightcull.scene.flat.skin import Skin

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree


class FlatView(NamedTuple):
    camera: tuple[float, ...] | None  # from the world to the picture; None sees only what is fixed to it
    size: tuple[int, int]
    layers: int
    of_camera: bool = True  # or else of the world alone, with no parallax and nothing fixed to the screen

    def lookout(self, clock: float, column: int, frustum: bool, hierarchy: bool) -> tuple[Any, ...]:
        """The values for `walk_layout.LOOKOUT_BYTES`."""
        sees = self.camera is not None, self.of_camera
        return *(self.camera or (0.0,) * 6), *self.size, clock, self.layers, column, *sees, frustum, hierarchy


class Sight(NamedTuple):
    """What a view saw, and when."""

    view: FlatView
    haul: Haul
    draw_list: FlatList
    epoch: int
    joins: int
    updated: float  # seconds, after each of these two stages
    culled: float

    def without_overlay(self) -> FlatList:
        """The list up to what is fixed to the screen. It may have paints that no piece names."""
        if not self.haul.on_screen:
            return self.draw_list
        return self.draw_list._replace(pieces=self.haul.pieces[: self.haul.starts[-self.haul.on_screen]])


class Flatland:
    """A tree has one from its first 2D node or camera on. Callers hold the tree's lock."""

    def __init__(self, tree: "Tree") -> None:
        compiler.load(*hierarchy.KERNELS, *walker.KERNELS, flat_outlines, flat_pose)
        self._tree, self._looks = tree, tree.looks.flat
        self.hierarchy = Hierarchy(tree)
        self._walker = Walker(self.hierarchy)

    def welcome(self, nodes: Iterable[object]) -> None:
        """These nodes have just joined. A skin that waited for one takes its rest pose now."""
        followers = self._looks.followers
        skins: set[int] = set()
        for arrival in [Arrival(id(node)) for node in nodes] if followers else ():
            followers.push(arrival)
            skins.update(followers.of(arrival))
        for number in skins:
            self._tree.looks.items[number].content.bind()

    def _catch_up(self) -> None:
        """Bring the looks whose sources have changed up to date, and mark their nodes."""
        tree, looks = self._tree, self._looks
        numbers = looks.followers.take()
        shared, rows = [], []
        try:
            for number in numbers:
                look = tree.looks.items[number]
                if not isinstance(skin := look.content, Skin):
                    shared.append(number)
                    looks.install(number, look)
                    continue
                for source in looks.followers.follow(number, skin.pose(tree, looks.parts_of(number))):
                    if isinstance(source, int):
                        self.hierarchy.marks.marks[source] |= FOLLOWED
                if look.custom_bounds is None:
                    looks.set_rect(number, skin.rect)
                if skin.polygon._sc_home is tree:
                    rows.append(skin.polygon._sc_row)
            if shared:
                nodes = tree.flats[: tree.counts["rows_used"]]
                rows += np.flatnonzero(np.isin(nodes["look"], shared) & (nodes["kind"] & FLAT != 0)).tolist()
            tree.note_edits(np.array(rows, np.int64))
        except BaseException:  # Ctrl-C must not lose changes
            looks.followers.put_back(numbers)
            raise

    def take_in(self) -> int:
        """End an epoch, and return its number. The tree must be committed."""
        marks, followers = self.hierarchy.marks, self._looks.followers
        epoch, stirred = marks.ledger[EPOCH], marks.ledger[STIRRED]
        for row in marks.stirred[:stirred].tolist() if stirred else ():
            if followers.of(row):
                followers.push(row)
            else:
                marks.marks[row] &= ~FOLLOWED
        if followers.pushed or stirred:
            self._catch_up()
            marks.ledger[STIRRED] = 0  # also of the polygons that were just marked
        marks.ledger[EPOCH] = epoch + 1
        return epoch

    def see(self, view: FlatView, culling: Culling, background: tuple[float, ...], *, passive: bool) -> Sight:
        """The tree must be committed."""
        tree, looks, bounds, walking = self._tree, self._looks, self.hierarchy, self._walker
        epoch = self.take_in()
        by_bounds = bounds.is_ready(looks.records, passive=passive) and culling.hierarchy and culling.frustum
        column = NONE
        if by_bounds:
            if view.of_camera:  # else nobody asks for the count
                column = bounds.tally_column(view.layers)
            bounds.refit(looks.records)
        updated = perf_counter()

        lookout = view.lookout(tree.clock, column, culling.frustum, by_bounds)
        expanses = walking.walk(looks.records, looks.parts, len(looks.paints.items), lookout)
        culled = perf_counter()

        for number in range(expanses):
            look, matrix, clipped = walking.expanse(number)
            region = (clipped or (0.0, 0.0, *map(float, view.size))) if culling.frustum else None
            expanse: Expanse = tree.looks.items[look].content
            walking.add_expanse(
                looks.records, looks.parts, number, expanse.pieces(matrix, region, tree.clock)
            )
        haul = walking.collect()
        paints = [
            tuple.__new__(PaintVersion, (image, image and image.current, sampling))
            for image, sampling in map(looks.paints.items.__getitem__, haul.paints)
        ]
        listed = view.size, background, haul.pieces, tuple(paints), haul.clips, ()
        draw_list = tuple.__new__(FlatList, listed)
        return tuple.__new__(Sight, (view, haul, draw_list, epoch, tree.counters[JOINED], updated, culled))

    def shown(self, view: FlatView) -> NDArray[np.int64]:
        """The ids of all that the view would draw with no culling. The tree must be committed."""
        self.take_in()
        looks = self._looks
        self._walker.walk(
            looks.records, looks.parts, len(looks.paints.items), view.lookout(0, 0, False, False)
        )
        return self._walker.collect().ids

    def outlines(self, view: FlatView, ids: NDArray[np.int64]) -> NDArray[np.float64]:
        """The (N, 4, 2) corners, in the view's picture, of what these drawables are culled by."""
        tree, lookouts, corners = self._tree, np.zeros(1, LOOKOUT), np.empty((len(ids), 8))
        LOOKOUT_BYTES.pack_into(lookouts.view(np.uint8).data, 0, *view.lookout(0, 0, False, False))
        chain = np.empty(len(tree.flats), np.int32)
        flat_outlines.outlines(tree.flats, tree.links, self._looks.records, lookouts, ids, chain, corners)
        return corners.reshape(-1, 4, 2)
