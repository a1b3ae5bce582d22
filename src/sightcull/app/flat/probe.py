"""The viewer's `Probe` for a 2D frame, or for what is fixed to the screen of a 3D one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.flatlist import FlatList
from sightcull._kernels.node_layout import ROW_MASK
from sightcull.app.flat import overlays
from sightcull.app.rig import CHOSEN_COLOR
from sightcull.geometry.vectors import Vec2
from sightcull.scene.culling import Culling, Reason
from sightcull.scene.flat.flatland import FlatView, Sight
from sightcull.scene.flat.picking import hit_in
from sightcull.scene.flat.tile_layer import TileLayer
from sightcull.scene.frame import Frame
from sightcull.scene.node import Node

_VEIL_ALPHA = 0.7
_SIDES = "left of the view", "above the view", "right of the view", "below the view"


class FlatProbe:
    """`matrix` leads from the frame's pixels to the window's. With `here`, that view's ghosts are shown."""

    def __init__(self, frame: Frame, matrix: NDArray[np.float64], here: FlatView | None) -> None:
        assert frame._flat is not None
        self._tree, self._sight, self._matrix, self._here = frame._tree, frame._flat, matrix, here

    @cached_property
    def _ghosts(self) -> Sight:
        """All of the world that is in the window. What has parallax is put where the frame would have it."""
        assert self._here is not None
        flatland = self._tree.flatland()
        sight = flatland.see(self._here, Culling(), self._sight.draw_list.background, passive=True)
        haul = sight.haul
        pieces = haul.pieces.copy()
        counts = np.diff(haul.starts[: len(haul.ids)], append=len(pieces))
        with np.errstate(all="ignore"):
            there, here = self._outlines(haul.ids)[:, 0], flatland.outlines(self._here, haul.ids)[:, 0]
            shifts = np.where(abs(here) < 1e12, there - here, 0)  # what is endless stays
            pieces["corners"] += np.repeat(shifts, counts, axis=0)[:, None]
        pieces["color"][len(sight.without_overlay().pieces) :] = 0
        return sight._replace(draw_list=sight.draw_list._replace(pieces=pieces))

    def _outlines(self, ids: NDArray[np.int64]) -> NDArray[np.float64]:
        return overlays.placed(self._tree.flatland().outlines(self._sight.view, ids), self._matrix)

    def with_culled(self, shown: FlatList) -> FlatList:
        """The ghosts lie under a veil, which is opaque within the frame's view."""
        color, view = shown.background[:3], overlays.corners_of(self._sight.view.size)
        ghosts = self._ghosts.draw_list
        ghosts = overlays.with_patches(ghosts, overlays.corners_of(shown.size), (*color, _VEIL_ALPHA))
        ghosts = overlays.with_patches(ghosts, overlays.placed(view, self._matrix), (*color, 1))
        return overlays.stacked(ghosts, shown)

    def pick(self, pixel: Vec2, skipped: Sequence[Node]) -> Node | None:
        own = self._sight.draw_list
        sights = [self._sight._replace(draw_list=overlays.moved(own, self._matrix, own.size))]
        for sight in sights + ([] if self._here is None else [self._ghosts]):
            haul, pieces = sight.haul, sight.draw_list.pieces.copy()
            is_skipped = np.isin(haul.ids & ROW_MASK, [node._sc_row for node in skipped])
            counts = np.diff(haul.starts[: len(haul.ids)], append=len(pieces))
            pieces["color"][np.repeat(is_skipped, counts)] = 0  # a click passes through what is clear
            rest, centre = sight.draw_list._replace(pieces=pieces), Vec2(*np.floor(pixel) + 0.5)
            if (hit := hit_in(self._tree, sight._replace(draw_list=rest), centre, centre)) is not None:
                node: Node = hit.node
                return node
        return None

    def marked(self, shown: FlatList, node: Node) -> FlatList:
        return overlays.with_outlines(shown, self._outlines(np.array([node._sc_row])), CHOSEN_COLOR, width=2)

    def cause(self, node: Node, reason: Reason, culling: Culling) -> str:
        if reason is Reason.DRAWN:
            is_tiled = isinstance(node, TileLayer)
            return "but only its tiles that are in the view" if is_tiled else "its bounds are in the view"
        (corners,) = self._tree.flatland().outlines(self._sight.view, np.array([node._sc_row]))
        gaps = np.r_[-corners.max(axis=0), corners.min(axis=0) - self._sight.view.size]
        return _SIDES[int(gaps.argmax())] if gaps.max() >= 0 else "no part of it reaches the view"
