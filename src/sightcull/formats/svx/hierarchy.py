"""The scene's nodes, once it is certain that they form trees, and where each stands in metres."""

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import FormatError
from sightcull.formats.gltf.hierarchy import NO_PARENT, parents_of
from sightcull.formats.gltf.poses import ZERO_ROTATION
from sightcull.formats.gltf.schema import LARGEST_FLOAT32
from sightcull.formats.gltf.source import look_up
from sightcull.formats.svx import schema
from sightcull.formats.wording import Warnings
from sightcull.geometry.decomposition import IDENTITY, unit_quaternions
from sightcull.geometry.transforms import compose

Matrix = NDArray[np.float64]

_IGNORED_POSE = "it has a matrix, so its translation, rotation and scale are ignored"


class Hierarchy:
    """The scene's unit is taken into each translation, so that no node is scaled for it."""

    def __init__(self, svx: schema.Svx, warnings: Warnings) -> None:
        self.scene = look_up(svx.scenes, "scenes", svx.scene, "scene")
        self.parents = parents_of([node.children for node in svx.nodes])
        self.nodes = {index: svx.nodes[index] for index in _scene_nodes(svx, self.parents)}  # parents first
        for index, node in self.nodes.items():
            for kind in ("model", "camera", "light"):
                if (number := getattr(node, kind)) is not None:
                    look_up(getattr(svx, f"{kind}s"), f"{kind}s", number, f"nodes[{index}].{kind}")
        # Voyager converts nothing in a scene that has no unit, which is thus in that of its models.
        units = (svx.models[node.model].units for node in self.nodes.values() if node.model is not None)
        self.unit = schema.METRES[next((u for u in (self.scene.units, *units) if u != "inherit"), "cm")]
        self.locals = {index: _local(node, f"nodes[{index}]", warnings) for index, node in self.nodes.items()}
        for matrix in self.locals.values():
            matrix[:3, 3] *= self.unit

    def worlds(self) -> dict[int, Matrix]:
        """By node, and for `NO_PARENT` too."""
        worlds = {NO_PARENT: np.eye(4)}
        for index, local in self.locals.items():
            worlds[index] = in_range(worlds[self.parents[index]] @ local, index)
        return worlds

    def subtree(self, top: int) -> set[int]:
        found = {top}
        for index in self.nodes:
            if self.parents[index] in found:
                found.add(index)
        return found


def in_range(world: Matrix, index: int) -> Matrix:
    """Every number can be in range while their product down a branch is not."""
    if not np.abs(world).max() <= LARGEST_FLOAT32:
        raise FormatError(f"nodes[{index}]: its world transform is too large for 32-bit numbers")
    return world


def pose(
    translation: schema.Vector3 | None,
    rotation: schema.Vector4 | None,
    scale: schema.Vector3 | None,
    place: str,
    warnings: Warnings,
) -> Matrix:
    (unit_rotation,), (is_zero,) = unit_quaternions(np.array([rotation or IDENTITY], np.float64))
    if is_zero:
        warnings.add(f"{place}.rotation", ZERO_ROTATION)
    return compose(translation or (0, 0, 0), unit_rotation, scale or (1, 1, 1))


def _local(node: schema.Node, place: str, warnings: Warnings) -> Matrix:
    matrix = np.eye(4) if node.matrix is None else np.array(node.matrix, np.float64).reshape(4, 4).T
    has_pose = node.translation or node.rotation or node.scale
    if np.array_equal(matrix, np.eye(4)):
        return pose(node.translation, node.rotation, node.scale, place, warnings) if has_pose else matrix
    if np.abs(matrix[3] - (0, 0, 0, 1)).max() > 1e-4:
        raise FormatError(f"{place}.matrix: its last row must be 0, 0, 0, 1 (it is stored column by column)")
    if has_pose:
        warnings.add(place, _IGNORED_POSE)
    matrix[3] = 0, 0, 0, 1
    return matrix


def _scene_nodes(svx: schema.Svx, parents: list[int]) -> list[int]:
    """Depth first. No cycle can be reached from nodes that have no parent, since none has two."""
    place, roots = f"scenes[{svx.scene}].nodes", list(dict.fromkeys(svx.scenes[svx.scene].nodes))
    for root in roots:
        if look_up(parents, "nodes", root, place) != NO_PARENT:
            _refuse_cycle(root, parents)
            raise FormatError(
                f"{place}: nodes[{root}] cannot be a root, as its parent is nodes[{parents[root]}]"
            )
    order, waiting = [], roots[::-1]
    while waiting:
        order.append(waiting.pop())
        waiting += svx.nodes[order[-1]].children[::-1]
    return order


def _refuse_cycle(index: int, parents: list[int]) -> None:
    for _ in parents:
        if (index := parents[index]) == NO_PARENT:
            return
    raise FormatError(f"nodes[{index}]: it is its own ancestor, in a cycle")
