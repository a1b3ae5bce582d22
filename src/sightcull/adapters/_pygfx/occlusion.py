"""Occlusion under pygfx's rules of draw order and blending."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import numpy as np
import pygfx as gfx
from numpy.typing import NDArray

from sightcull.adapters._peer.mirror import SEALED, Mirror, Rows
from sightcull.adapters._peer.sight import Sight
from sightcull.adapters._peer.walls import Occlusion, Suspect, Wall
from sightcull.adapters._pygfx import looks
from sightcull.adapters._pygfx.follower import PICKED, PLAIN, WEIGHTED


def group_order(node: Any, scene: Any) -> float:
    """The `render_order` of the nearest group at or above a node."""
    while not isinstance(node, gfx.Group):
        if node._self() is scene._self():
            return 0
        node = node.parent
    return float(node.render_order)


class Hiding:
    """One frame's search for what is hidden. `view_matrix` is None if the renderer does not sort."""

    def __init__(self, mirror: Mirror, scene: Any, camera: Any, view_matrix: NDArray[Any] | None) -> None:
        self._mirror, self._scene, self._view_matrix = mirror, scene, view_matrix
        self._camera_sign = np.sign(np.linalg.det(camera.view_matrix))

    def find(self, occlusion: Occlusion, rows: Rows, sight: Sight) -> tuple[NDArray[np.bool_], int]:
        """Which of the rows in view are hidden, and by how many occluders."""
        mirror = self._mirror
        suspects = occlusion.suspects(mirror, rows, sight)
        # A wall that cannot be picked lets a click reach what is drawn behind it.
        if (mirror.traits[rows] & PICKED).any():
            suspects = [each for each in suspects if mirror.traits[each.row] & PICKED]
        walls = self._walls(suspects)
        while (hidden := occlusion.hidden(mirror, rows, sight, walls, coarse_depth=True)).any():
            first_pane, first_deepening = self._hazards(rows[~hidden])
            if first_deepening < np.inf and first_deepening <= self._last_queue(rows[hidden]):
                return np.zeros(len(rows), bool), 0
            if first_pane is None:
                break
            sure = [wall for wall in walls if self._turn(mirror.nodes[wall.row], late=True) < first_pane]
            if len(sure) == len(walls):
                break
            walls = sure
        return hidden, len(walls)

    def has_weighted_layers(self, rows: Rows) -> bool:
        """pygfx blends each unbroken run of weighted objects as one, so culling could join two runs."""
        nodes = self._with_materials(rows[self._mirror.traits[rows] & (WEIGHTED | SEALED) != 0])
        weighted = [node for node, _ in nodes if node.material.alpha_method == "weighted"]
        return len({self._turn(node, late=False) for node in weighted}) > 1

    def _walls(self, suspects: list[Suspect]) -> list[Wall]:
        walls = []
        signs = (
            np.sign(np.linalg.det(self._mirror.world[[each.row for each in suspects]])) * self._camera_sign
        )
        for (row, most_triangles), sign in zip(suspects, signs.tolist(), strict=True):
            node = self._mirror.nodes[row]
            if (form := looks.form_of(node.geometry)).triangles <= most_triangles and looks.is_solid(node):
                side = node.material.side
                # pygfx turns the triangles of what is mirrored. Of a flattened mesh, rounding decides.
                if side == "both" or sign:
                    walls.append(Wall(row, form, side == "both", (side == "back") != (sign < 0)))
        return walls

    def _hazards(self, drawn: Rows) -> tuple[tuple[float, ...] | None, float]:
        """The turn of the first pane, and the queue of the first thing that deepens."""
        panes, queues = [], []
        verdicts: dict[tuple[int, int, bool], bool] = {}
        for node, plain in self._with_materials(drawn):
            material = node._material
            key = id(material), id(node._store["geometry"]), plain
            if key not in verdicts:
                verdicts[key] = looks.is_pane(node, plain=plain)
                if looks.deepens(material):
                    queues.append(material.render_queue)
            if verdicts[key]:
                panes.append(self._turn(node, late=False))
        return min(panes, default=None), min(queues, default=np.inf)

    def _with_materials(self, rows: Rows) -> Iterator[tuple[Any, bool]]:
        for row, traits in zip(rows.tolist(), self._mirror.traits[rows].tolist(), strict=True):
            node = self._mirror.nodes[row]
            for each in node.iter(skip_invisible=True) if traits & SEALED else (node,):
                if each._material is not None:
                    yield each, bool(traits & PLAIN)

    def _last_queue(self, rows: Rows) -> float:
        materials = set(map(attrgetter("_material"), map(self._mirror.nodes.__getitem__, rows.tolist())))
        return float(max(material.render_queue for material in materials))

    def _turn(self, node: Any, *, late: bool) -> tuple[float, ...]:
        """The key that the renderer sorts by, with its rounding taken one way or the other."""
        material, depth = node.material, -1.0
        if material.alpha_method == "weighted":
            depth = 0.0
        elif self._view_matrix is not None:
            terms = self._view_matrix[2] * node.world.matrix[:, 3]
            depth = -terms.sum() if 1500 < material.render_queue <= 2500 else terms.sum()
            depth += late * 1e-12 * np.abs(terms).sum()
        return material.render_queue, group_order(node, self._scene), node.render_order, depth
