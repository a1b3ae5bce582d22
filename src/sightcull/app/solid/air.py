"""What a map's own BSP tree knows about where things can be."""

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.partition import Partition
from sightcull.scene.node3d import Node3D
from sightcull.scene.scene import Scene


class Air:
    """The open leaves of a scene's maps, where they stand now. It is false if the scene has no map."""

    def __init__(self, scene: Scene) -> None:
        occlusion = scene._tree.occlusion
        self._maps = [
            (np.linalg.pinv(node.world_matrix[:3, :3]), np.array(node.world_position), partition)
            for node, partition in (occlusion.partitions() if occlusion else ())
            if isinstance(node, Node3D) and len(partition.planes)
        ]

    def __bool__(self) -> bool:
        return bool(self._maps)

    def holds(self, points: NDArray[np.float64]) -> NDArray[np.bool_]:
        """For each of (N, 3) points. Without a map, all is air."""
        held = np.full(len(points), not self._maps)
        for inverse, origin, partition in self._maps:
            held |= partition.is_open[_leaves(partition, (points - origin) @ inverse.T)]
        return held


def _leaves(partition: Partition, points: NDArray[np.float64]) -> NDArray[np.int32]:
    nodes, going = np.zeros(len(points), np.int32), np.arange(len(points))
    while len(going):
        planes = partition.planes[nodes[going]]
        behind = np.einsum("ij,ij->i", planes[:, :3], points[going]) + planes[:, 3] < 0
        nodes[going] = partition.children[nodes[going], behind.astype(np.intp)]
        going = going[nodes[going] >= 0]
    return ~nodes
