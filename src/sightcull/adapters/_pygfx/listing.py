"""The list that pygfx's renderer draws from, made of only what culling has kept."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pygfx.renderers.wgpu.engine.pipeline import get_pipeline_container_group
from pygfx.renderers.wgpu.engine.renderer import FlatScene

from sightcull.adapters._peer.culler import CullerStats
from sightcull.adapters._peer.mirror import SEALED, Rows
from sightcull.adapters._peer.sight import Sight
from sightcull.adapters._peer.walls import Occlusion
from sightcull.adapters._pygfx.casters import casters_of
from sightcull.adapters._pygfx.follower import CASTS, GROUP, PLAIN, UNCOUNTED, Follower
from sightcull.adapters._pygfx.occlusion import Hiding, group_order
from sightcull.scene.culling import Culling

_EVERYWHERE = np.zeros((0, 4))


class CulledScene(FlatScene):  # type: ignore[misc]
    """Its `stats` are final once the renderer has collected its pipelines."""

    def __init__(
        self,
        follower: Follower,
        occlusion: Occlusion,
        culling: Culling,
        camera: Any,
        sight: Sight,
        arguments: tuple[Any, NDArray[Any] | None, int],
    ) -> None:
        scene, view_matrix, count = arguments
        follower.follow()
        mirror = follower.mirror
        mirror.index.tend()
        self._mirror, self._culling, self._sight = mirror, culling, sight
        rows, hidden, occluders = self._choose(Hiding(mirror, scene, camera, view_matrix), occlusion)
        self._drawn = mirror.in_tree_order(rows[~hidden])
        lights = int(np.count_nonzero(mirror.traits[self._drawn] & UNCOUNTED))
        self.stats = CullerStats(
            objects=len(mirror.index) - lights,
            drawn=len(self._drawn) - lights,
            culled_frustum=len(mirror.index) - len(rows),
            culled_occlusion=len(rows) - len(self._drawn),
            occluders=occluders,
        )
        self._is_listed = False
        super().__init__(scene, view_matrix, follower.number(count))

    def _choose(self, hiding: Hiding, occlusion: Occlusion) -> tuple[Rows, NDArray[np.bool_], int]:
        """The rows that count as in view, which of them are hidden, and the number of occluders."""
        mirror, culling = self._mirror, self._culling
        rows = mirror.query(self._sight.view.planes, hierarchy=culling.hierarchy)
        if not culling.frustum or hiding.has_weighted_layers(rows):
            rows = mirror.query(_EVERYWHERE, hierarchy=True)
        elif not (mirror.traits[rows] & PLAIN).any():
            # With nothing at all to draw, pygfx would leave the last frame in its buffers.
            rows = np.concatenate([rows, self._all_with(PLAIN)[:1]])
        elif culling.occlusion != "off":
            return rows, *hiding.find(occlusion, rows, self._sight)
        return rows, np.zeros(len(rows), bool), 0

    def _all_with(self, trait: int) -> Rows:
        rows = self._mirror.query(_EVERYWHERE, hierarchy=True)
        return rows.compress(self._mirror.traits[rows] & trait != 0)

    def _iter_scene(self, ob: Any, group_order: float = 0) -> Iterator[tuple[Any, float]]:
        """The first call is for the scene. Any other is pygfx's own walk through something sealed."""
        was_listed, self._is_listed = self._is_listed, True
        return super()._iter_scene(ob, group_order) if was_listed else self._kept()

    def _kept(self) -> Iterator[tuple[Any, float]]:
        mirror, rows = self._mirror, self._drawn
        orders: dict[int, float] = {}
        columns = rows.tolist(), mirror.parent[rows].tolist(), mirror.traits[rows].tolist()
        for row, parent, traits in zip(*columns, strict=True):
            if parent not in orders:
                orders[parent] = group_order(mirror.nodes[parent], self.scene) if parent else 0
            if traits & SEALED:
                yield from self._iter_scene(mirror.nodes[row], orders[parent])
            else:
                node = mirror.nodes[row]
                yield node, node.render_order if traits & GROUP else orders[parent]

    def collect_pipelines_container_groups(self, renderstate: Any) -> None:
        """By now the lights have their matrices, and there is still time for uploads."""
        super().collect_pipelines_container_groups(renderstate)
        kinds = "point_lights", "spot_lights", "directional_lights"
        if lights := [light for kind in kinds for light in self.lights[kind] if light.cast_shadow]:
            for row in self._unseen_casters(lights).tolist():
                node = self._mirror.nodes[row]._self()
                node._update_object()
                get_pipeline_container_group(node, self.scene, renderstate)  # which makes its buffers
                self.shadow_objects.append(node)

    def _unseen_casters(self, lights: list[Any]) -> Rows:
        mirror, unseen = self._mirror, self._all_with(CASTS)
        marks = np.zeros(len(mirror.key), bool)
        marks[self._drawn] = True
        unseen = unseen[~marks[unseen]]
        if not (self._culling.casters and len(unseen)):
            return unseen
        for light in lights:
            for found in casters_of(light, mirror, self._sight, hierarchy=self._culling.hierarchy):
                marks[found] = True
        wanted = unseen[marks[unseen]]
        # With no caster at all, pygfx would leave the last frame's shadows in its maps.
        if not (len(wanted) or self.shadow_objects):
            wanted = unseen[:1]
        self.stats = replace(self.stats, culled_casters=len(unseen) - len(wanted))
        return wanted
