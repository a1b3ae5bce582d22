"""Culls a Panda3D scene graph for Panda3D's own renderer, and leaves the picture as it was."""

import atexit
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.adapters._peer.culler import BaseCuller, CullerStats
from sightcull.adapters._peer.mirror import LAYERS, SEALED, TOP, Rows
from sightcull.adapters._peer.sight import Sight
from sightcull.adapters._peer.walls import Occlusion, Wall
from sightcull.errors import BadTypeError, BadValueError, MissingExtraError
from sightcull.geometry import checks
from sightcull.scene.culling import Culling

try:
    from panda3d import core

    from sightcull.adapters._panda3d import regions
    from sightcull.adapters._panda3d.callbacks import Callbacks
    from sightcull.adapters._panda3d.follower import Follower
    from sightcull.adapters._panda3d.stand_in import stand_in
    from sightcull.adapters._panda3d.states import forget_states, style_of
except ImportError as error:
    raise MissingExtraError(
        "sightcull.adapters.panda3d needs Panda3D: pip install 'sightcull[panda3d]'"
    ) from error

__all__ = ["Culler", "CullerStats"]

# Handing a node over costs about a third of drawing it. That is not worth it for a crowd with little hidden.
_CROWD, _DRAWN_FOR_ONE_HIDDEN = 1000, 3


class Culler(BaseCuller):
    """From now until `close()`, Panda3D draws for `camera` only what can change the picture.

    `camera` is the NodePath of a camera that has a display region, such as `base.cam`. Edits are followed
    with no call, and shadow maps and other cameras see the whole scene. It is a context manager.

    What has a custom shader is never hidden and hides nothing, unless `trust_shaders` vouches that no shader
    moves vertices, discards fragments or sets their depth.
    """

    def __init__(self, camera: Any, *, culling: Culling | None = None, trust_shaders: bool = False) -> None:
        super().__init__(culling)
        self._trust_shaders = checks.flag(trust_shaders, "trust_shaders")
        self._camera = _node_of(camera, "camera")
        if not isinstance(self._camera, core.Camera):
            raise BadTypeError(
                f"camera must lead to a Camera, as base.cam does, not to a {self._camera.type.name}"
            )
        self._occlusion = Occlusion()
        self._follower: Follower | None = Follower(self._choice, trust_shaders=self._trust_shaders)
        self._callbacks = Callbacks(self._camera, self._cull, self._reset_stats)
        atexit.register(self.close)  # Panda3D crashes at exit if a Python callback is left

    def _reset_stats(self) -> None:
        self._stats = CullerStats()

    def _cull(self, data: Any) -> None:
        setup, self._stats = data.get_scene_setup(), CullerStats()
        is_ours = self.culling.frustum and setup.get_camera_node() == self._camera
        sight = regions.sight_of(setup) if is_ours else None
        if sight is None:
            data.upcall()
            return
        follower = self._follower or Follower(self._choice, trust_shaders=self._trust_shaders)
        self._follower = None  # an interrupted one is not to be trusted
        kept = self._choose(follower, setup, sight)
        self._follower = follower
        forget_states()
        if kept is None:
            data.upcall()
            return
        scene = core.NodePath(setup.get_scene_root())
        with stand_in(follower.mirror, kept) as root:
            setup.set_scene_root(root)
            try:
                data.upcall()
            finally:
                setup.set_scene_root(scene)

    def _choose(self, follower: Follower, setup: Any, sight: Sight) -> Rows | None:
        """The rows to draw, or None to let Panda3D walk its own graph."""
        mirror, hierarchy = follower.mirror, self.culling.hierarchy
        style, layers = style_of(setup.get_initial_state()), self._camera.camera_mask.get_word() & LAYERS
        follower.follow(setup.get_scene_root().node(), style, regions.frustum_of(setup), layers)
        mirror.index.tend()
        rows = mirror.query(sight.view.planes, hierarchy=hierarchy)
        if follower.follow_geometry(rows):
            rows = mirror.query(sight.view.planes, hierarchy=hierarchy)
        walls: list[Wall] = []
        if self.culling.occlusion != "off" and regions.can_occlude(setup):
            spoilers = np.array([*follower.spoilers], np.int32)
            if not mirror.is_shown(spoilers).any():
                walls = self._walls(follower, rows, sight, inverted=setup.get_inverted())
        hidden = self._occlusion.hidden(mirror, rows, sight, walls)
        kept, occluded = rows[~hidden], int(np.count_nonzero(hidden))
        kept = kept[follower.is_followed(kept)]
        is_futile = len(kept) > max(_CROWD, _DRAWN_FOR_ONE_HIDDEN * occluded)
        is_futile |= bool(mirror.traits[mirror.children[TOP][0]] & SEALED)
        drawn, occluded = (len(kept) + occluded, 0) if is_futile else (len(kept), occluded)
        self._stats = CullerStats(
            objects=len(mirror.index),
            drawn=drawn,
            culled_frustum=len(mirror.index) - drawn - occluded,
            culled_occlusion=occluded,
            occluders=len({wall.row for wall in walls}),
        )
        return None if is_futile else kept

    def _walls(self, follower: Follower, rows: Rows, sight: Sight, *, inverted: bool) -> list[Wall]:
        """Effects and the states of geoms change with no sign, so an occluder's are read in every frame."""
        mirror, walls = follower.mirror, []
        suspects = self._occlusion.suspects(mirror, rows, sight)
        owners = np.array([each.row for each in suspects], np.int32)
        usable = follower.is_followed(owners) & _have_no_effects(mirror.nodes, mirror.lineage(owners))
        for (row, most_triangles), is_usable in zip(suspects, usable.tolist(), strict=True):
            forms = follower.forms_of(row)
            if is_usable and sum([form.triangles for form in forms]) <= most_triangles:
                node = mirror.nodes[row]
                style = follower.style_above(row).under(node.get_state())
                for number, form in enumerate(forms):
                    verdict = style.under(node.get_geom_state(number)).verdict(self._trust_shaders)
                    if verdict.is_solid:
                        walls.append(Wall(row, form, verdict.two_sided, verdict.clockwise != inverted))
        return walls

    def _identify(self, node: Any) -> tuple[int, Callable[[], object]]:
        return _node_of(node, "node").this, core.WeakNodePath(node).__bool__

    def _read_again(self, key: int) -> None:
        if self._follower is not None:
            self._follower.read_again(key)

    def _detach(self) -> None:
        atexit.unregister(self.close)
        self._callbacks.close()
        self._follower = None


def _node_of(path: Any, name: str) -> Any:
    if checks.instance(path, name, core.NodePath).is_empty():
        raise BadValueError(f"{name} is an empty NodePath")
    return path.node()


def _have_no_effects(nodes: list[Any], lineage: Rows) -> NDArray[np.bool_]:
    affected = [row for row in np.unique(lineage).tolist() if row and not nodes[row].get_effects().is_empty()]
    return np.asarray(~np.isin(lineage, affected).any(axis=0))
