"""The world's BSP tree."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.partition import Partition
from sightcull.errors import FormatError
from sightcull.formats.allowance import Allowance
from sightcull.formats.bsp.lumps import Lumps, check_numbers
from sightcull.formats.bsp.space import FARTHEST, METRES, turned

_SOLID, _SKY = -2, -6  # the contents of a Quake leaf
_SOLID_OR_WINDOW = 3  # bits of the contents in Quake 2
_BYTES_PER_NODE = 300


class WorldTree(NamedTuple):
    partition: Partition
    # The file's number for each leaf. Quake has one leaf for all that is solid, and ours are never shared.
    leaves: NDArray[np.int64]


def world_tree(lumps: Lumps, allowance: Allowance) -> WorldTree | None:
    nodes = lumps["nodes"]
    top = 0 if lumps.version.game == 3 else int(lumps["models"]["top"][0])
    if not len(nodes) or top < 0:  # all of space is one leaf
        return None
    allowance.spend(_BYTES_PER_NODE * len(nodes), f"a tree of {len(nodes):,} nodes")
    children = nodes["children"].astype(np.int64)
    if nodes["children"].dtype.itemsize == 2:  # large maps use the sign bit for nodes
        children[children >= len(nodes)] -= 2**16
    order = _from_the_top(children, top)
    renumbered = np.empty(len(nodes), np.int64)
    renumbered[order] = np.arange(len(order))
    children = children[order]
    is_leaf = children < 0
    leaves = ~children[is_leaf]
    children[~is_leaf], children[is_leaf] = renumbered[children[~is_leaf]], ~np.arange(len(leaves))
    planes = _planes(lumps.look_up("planes", nodes["plane"][order], "a node")["equation"])
    is_open = _is_open(lumps.look_up("leaves", leaves, "a node"), lumps.version.game)
    return WorldTree(Partition(planes, children.astype(np.int32), is_open), leaves)


def _from_the_top(children: NDArray[np.int64], top: int) -> NDArray[np.int64]:
    """Depth first. A plain loop, because a tree can be as deep as it has nodes."""
    check_numbers(np.array([top]), len(children), "the world", "nodes")
    check_numbers(children[children >= 0], len(children), "a node", "nodes")
    fronts, backs = children.T.tolist()
    order, waiting, reached = [], [top], bytearray(len(children))
    while waiting:
        node = waiting.pop()
        if node >= 0:
            if reached[node]:
                raise FormatError(f"the nodes are no tree: number {node} is in a cycle or has two parents")
            reached[node] = True
            order.append(node)
            waiting += backs[node], fronts[node]
    return np.array(order)


def _planes(equations: NDArray[np.float32]) -> NDArray[np.float64]:
    planes = np.column_stack([turned(equations[:, :3]), equations[:, 3].astype(np.float64) * -METRES])
    planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    wrong = ~(np.abs(planes) <= FARTHEST).all(axis=1)
    if wrong.any():
        numbers = ", ".join(f"{number:g}" for number in equations[wrong][0])
        raise FormatError(f"a node's plane is ({numbers}), which divides no space")
    return planes


def _is_open(leaves: NDArray[Any], game: int) -> NDArray[np.bool_]:
    if game == 1:
        return ~np.isin(leaves["contents"], (_SOLID, _SKY))
    inside: NDArray[np.bool_] = leaves["cluster"] >= 0
    return inside if game == 3 else inside & (leaves["contents"] & _SOLID_OR_WINDOW == 0)
