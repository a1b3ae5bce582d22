"""The 2D side of a scene's tree: taking in edits, and making what a view sees of it."""

from collections.abc import Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import NO_CLIP, PIECE, FlatList, PaintVersion
from sightcull._kernels import compiler, flat_fill, flat_pose
from sightcull._kernels.flat_layout import FOLLOWED
from sightcull._kernels.node_layout import FLAT, ROOT
from sightcull.cull import hierarchy, walker
from sightcull.cull.hierarchy import Hierarchy
from sightcull.cull.walker import Walker
from sightcull.scene.culling import Culling
from sightcull.scene.flat.followers import Arrival
from sightcull.scene.flat.skin import Skin

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

_NO_PIECES = np.zeros(0, PIECE)


class FlatView(NamedTuple):
    camera: tuple[float, ...] | None  # from the world to the picture; None sees only what is fixed to it
    size: tuple[int, int]
    layers: int
    of_camera: bool = True  # or else of the world alone, with no parallax and nothing fixed to the screen

    def lookout(self, column: int, frustum: bool, hierarchy: bool) -> tuple[Any, ...]:
        """A record of `walk_layout.LOOKOUT`."""
        sees = self.camera is not None, self.of_camera
        return self.camera or (0.0,) * 6, self.size, self.layers, column, *sees, frustum, hierarchy


class Sight(NamedTuple):
    """What a view saw, and when."""

    view: FlatView
    draw_list: FlatList
    ids: NDArray[np.int64]  # in draw order
    starts: NDArray[np.int64]  # the first piece of each
    on_screen: int  # how many, which are the last, are fixed to the screen
    eligible: int
    tested: int
    epoch: int
    joins: int
    updated: float  # seconds, after each of these two stages
    culled: float


class Flatland:
    """A tree has one from its first 2D node or camera on. Callers hold the tree's lock."""

    def __init__(self, tree: "Tree") -> None:
        compiler.load(*hierarchy.KERNELS, *walker.KERNELS, flat_fill, flat_pose)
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
                if isinstance(skin := look.content, Skin):
                    for source in looks.followers.follow(number, skin.pose(tree)):
                        if isinstance(source, int):
                            self.hierarchy.marks.marks[source] |= FOLLOWED
                    rows += [skin.polygon._sc_row] if skin.polygon._sc_home is tree else []
                else:
                    shared.append(number)
                looks.install(number, look)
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
        epoch, _, stirred, _, _ = marks.ledger.item()
        for row in marks.stirred[:stirred].tolist() if stirred else ():
            if followers.of(row):
                followers.push(row)
            else:
                marks.marks[row] &= ~FOLLOWED
        if followers.pushed or stirred:
            self._catch_up()
            marks.ledger["stirred"] = 0  # also of the polygons that were just marked
        marks.ledger["epoch"] = epoch + 1
        return int(epoch)

    def see(self, view: FlatView, culling: Culling, background: tuple[float, ...], *, passive: bool) -> Sight:
        """The tree must be committed."""
        tree, looks, bounds, walking = self._tree, self._looks, self.hierarchy, self._walker
        epoch = self.take_in()
        by_bounds = bounds.is_worth_it(passive=passive) and culling.hierarchy and culling.frustum
        column = 0
        if by_bounds:
            column = bounds.tally_column(view.layers)
            bounds.refit(looks.records)
        updated = perf_counter()

        found = walking.walk(looks.records, view.lookout(column, culling.frustum, by_bounds))
        eligible = found.eligible
        if by_bounds and view.camera is not None:
            eligible = sum(bounds.tallies[ROOT, column : column + 2].tolist())
        culled = perf_counter()

        made = self._expand(found.expanses, view.size, culling.frustum) if found.expanses else _NO_PIECES
        ids, starts = np.empty(found.seen, np.int64), np.empty(found.seen, np.int64)
        pieces, used = np.empty(found.pieces + len(made), PIECE), np.empty(len(looks.paint_places), np.int32)
        count = flat_fill.fill(
            tree.flats,
            tree.resolved,
            looks.records,
            looks.parts,
            walking.lookouts,
            walking.sightings,
            walking.order,
            tree.clock,
            made,
            looks.paint_places,
            used,
            ids,
            starts,
            pieces,
        )
        paints = [
            tuple.__new__(PaintVersion, (image, image and image.current, sampling))
            for image, sampling in map(looks.paints.items.__getitem__, used[:count].tolist())
        ]
        draw_list = FlatList(
            view.size, background, pieces, tuple(paints), walking.clips[: found.clips].copy()
        )
        joins = int(tree.counts["joins"])
        counts = found.on_screen, eligible, found.tested
        return Sight(view, draw_list, ids, starts, *counts, epoch, joins, updated, culled)

    def _expand(self, count: int, size: tuple[int, int], culls: bool) -> NDArray[np.void]:
        """The pieces of the tile layers in view."""
        tree, walking = self._tree, self._walker
        made, total = [], 0
        for number in walking.expanses[:count].tolist():
            sighting = walking.sightings[number]
            region = (0.0, 0.0, float(size[0]), float(size[1]))
            if sighting["clip"] != NO_CLIP:
                region = tuple(walking.regions[sighting["clip"]].tolist())
            expanse = tree.looks.items[tree.flats[sighting["row"]]["look"]].content
            pieces = expanse.pieces(tuple(sighting["matrix"].tolist()), region if culls else None, tree.clock)
            sighting["first"], sighting["last"] = total, total + len(pieces)
            made.append(pieces.view(np.uint8))
            total += len(pieces)
        return (made[0] if count == 1 else np.concatenate(made)).view(PIECE)
