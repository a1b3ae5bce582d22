"""The last stage of a cull: the cameras of the textures that it draws are culled too.

A texture's picture depends on how deeply it is nested, and never on who else shows it. So each is culled
once, and drawn at most once for each depth, however the screens face one another.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import CLIP, PIECE, FlatList
from sightcull._drawlist.insets import Inset
from sightcull._store import fields
from sightcull.cull.depth import DepthBuffer
from sightcull.errors import BadValueError
from sightcull.geometry.vectors import Vector
from sightcull.scene.detail import waiting
from sightcull.scene.draft import Draft
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.frame import Frame
from sightcull.scene.home import label, read
from sightcull.scene.screens.feed import Feed
from sightcull.scene.screens.finding import feeds_in
from sightcull.scene.sights import Setup
from sightcull.scene.tree import Tree
from sightcull.scene.viewing import Request, flat_frame, solid_frame

if TYPE_CHECKING:
    from sightcull.scene.scene import Scene

DEPTH = 2  # a screen on a screen shows its picture, and one on that is blank
_BLACK = (0.0, 0.0, 0.0, 1.0)
_NOTHING = np.zeros(0, PIECE), (), np.zeros(0, CLIP)


class _Shot(NamedTuple):
    scene: "Scene"
    frame: Frame
    feeds: list[Feed]  # that it draws in turn


def add_insets(scene: "Scene", frame: Frame, request: Request) -> None:
    """To a frame that nobody has yet. The caller holds no lock, and this never holds two."""
    feeds, shots = feeds_in(frame._draw_list), []
    if feeds:
        started, nest = perf_counter(), _Nest(scene, frame, request)
        frame._draw_list = nest.filled(_Shot(scene, frame, feeds), DEPTH)
        shots = [(feed, shot) for (feed, _), shot in nest.shots.items() if shot is not None]
        frame._count_in([shot.frame for _, shot in shots], perf_counter() - started)
    if not request.passive and (shots or scene._showings):
        scene._showings.note(scene, request.camera, [(feed, shot.scene) for feed, shot in shots])
        for each in {shot.scene._tree for _, shot in shots}:
            waiting.give_warnings(each, stacklevel=6)


class _Nest:
    """The pictures within one frame's. A camera that is in no scene looks at that of its screen."""

    def __init__(self, scene: "Scene", frame: Frame, request: Request) -> None:
        self._request = request
        self.shots: dict[tuple[Feed, Tree], _Shot | None] = {}  # None if the camera is gone
        self._lists: dict[tuple[int, int], DrawList | FlatList] = {}  # by a shot's `id`, and the depth left
        self._blanks: dict[Feed, FlatList] = {}
        # Levels of detail change only before the first 3D view of each scene, so that all show the same.
        self._settled = set() if frame._solid is None else {scene._tree}

    def filled(self, shot: _Shot, depth: int) -> DrawList | FlatList:
        draw_list, key = shot.frame._draw_list, (id(shot), depth)
        if not shot.feeds:
            return draw_list
        if key not in self._lists:
            insets = [Inset(feed, self._picture(feed, shot.scene, depth)) for feed in shot.feeds]
            self._lists[key] = draw_list._replace(insets=tuple(insets))
        return self._lists[key]

    def _picture(self, feed: Feed, around: "Scene", depth: int) -> DrawList | FlatList:
        shot = self._shot(feed, around) if depth else None
        if shot is None:
            return self._blanks.setdefault(feed, FlatList((1, 1), feed.background or _BLACK, *_NOTHING))
        return self.filled(shot, depth - 1)

    def _shot(self, feed: Feed, around: "Scene") -> _Shot | None:
        home = feed._sc_home
        tree = around._tree if isinstance(home, Draft) else home
        if not isinstance(tree, Tree):
            return None
        if (feed, tree) not in self.shots:
            if tree.guard.staging_caller() is not None:
                tree.guard.require_main_thread()
            with tree.lock:
                try:
                    self.shots[feed, tree] = self._cull(feed, tree)
                except BadValueError as error:  # which would seem to be about the outer camera
                    raise BadValueError(f"in the CameraTexture of {label(feed.camera)}: {error}") from error
        return self.shots[feed, tree]

    def _cull(self, feed: Feed, tree: Tree) -> _Shot | None:
        scene, camera, size = tree.scene, feed.camera, feed.current.size
        if tree.closed or not (camera._sc_home is tree or isinstance(camera._sc_home, Draft)):
            return None  # another thread was quicker
        identity, seen_before = scene._sights.last(feed)
        request = self._request._replace(
            size=size,
            layers=read(camera, fields.LAYERS)[0],
            background=feed.background or Vector((*scene._background[:3], 1.0)),
            camera=identity,
            seen_before=seen_before,
            started=perf_counter(),
            limits=(scene._memory_budget, scene._detail_tolerance),
            overlay=feed.overlay,
            changes_levels=tree not in self._settled,
        )
        if isinstance(camera, Camera2D):
            frame = flat_frame(tree, camera, request)
        else:
            setup = Setup(scene._ambient, scene._exposure, scene._shadow_budget, scene._cell_size)
            with _depths_kept(scene):
                frame = solid_frame(tree, camera, setup, scene._sights, request)
            self._settled.add(tree)
        if not request.passive:
            scene._sights.remember(feed, seen_before, size)
        return _Shot(scene, frame, feeds_in(frame._draw_list))


@contextmanager
def _depths_kept(scene: "Scene") -> Iterator[None]:
    """Occluders are drawn in another buffer meanwhile, as the viewer shows that of the outer frame."""
    occlusion = scene._tree.occlusion
    if occlusion is None:
        yield
        return
    outer = occlusion.buffer
    occlusion.buffer = scene._inset_depths = scene._inset_depths or DepthBuffer()
    try:
        yield
    finally:
        occlusion.buffer = outer
