"""What a file holds, in a form that knows no file format."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.deformation import Skeleton
from sightcull.assets.keyframes import Animation
from sightcull.assets.levels import Ladder
from sightcull.assets.light import Light
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.partition import Partition
from sightcull.geometry.viewpoint import Lens


class ColoredLight(NamedTuple):
    settings: Light
    color: tuple[float, ...]  # sRGB and alpha


@dataclass(frozen=True, eq=False)
class Document:
    """A tree of nodes as columns, every value checked.

    Node 0 is the root and has parent -1. Every other node comes after its parent, and siblings are in order.
    """

    format: str
    names: list[str]
    parents: NDArray[np.int32]
    positions: NDArray[np.float64]
    rotations: NDArray[np.float64]  # unit XYZW quaternions
    scales: NDArray[np.float64]
    model_of: NDArray[np.int32]  # each node's place in `models`, or -1 if it draws nothing
    models: list[tuple[Mesh, Material]]
    cameras: dict[int, Lens] = field(default_factory=dict)  # by node; such a node has no model
    warnings: list[str] = field(default_factory=list)
    # By node. Its mesh has influences, all within the skeleton's joints. Other nodes ignore influences.
    skins: dict[int, Skeleton] = field(default_factory=dict)
    morph_weights: dict[int, NDArray[np.float64]] = field(default_factory=dict)  # of each node with morphs
    animations: list[Animation] = field(default_factory=list)
    lights: dict[int, ColoredLight] = field(default_factory=dict)  # by node; it has no model or camera
    partition: Partition | None = None
    attributes: dict[int, dict[str, object]] = field(default_factory=dict)  # by node, to be set on its object
    hidden: list[int] = field(default_factory=list)  # nodes that start invisible
    shadowless: list[int] = field(default_factory=list)  # nodes that cast no shadow
    ladders: dict[int, Ladder] = field(default_factory=dict)  # by node; it has no model, camera or light
