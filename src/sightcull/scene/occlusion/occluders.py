"""Choosing what to rasterise: the largest opaque models on the screen, as they are drawn."""

import weakref
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.batches import Facing
from sightcull._kernels import large
from sightcull._kernels.depth_layout import OCCLUDER
from sightcull._kernels.node_layout import LOOK_SHIFT, MIRRORED, NONE
from sightcull.assets.mesh import Mesh
from sightcull.cull.depth_shapes import Shapes
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.batching import style_of
from sightcull.scene.looks import is_deformed

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

_LEAST_SHARE = 2e-4  # of the screen
_MOST = 1024
# The rasteriser keeps a copy of each mesh. That is wasted on one whose triangles are too small to use.
_LEAST_PIXELS_A_TRIANGLE = 4
_MOST_TRIANGLES = 1_000_000


def gauge_of(viewpoint: Viewpoint) -> NDArray[np.float64]:
    """The eye, and the area that the screen takes in as a + b * distance^2."""
    half_width, half_height = viewpoint.lens.half_extents(viewpoint.size)
    area, is_flat = 4 * half_width * half_height, viewpoint.lens.ortho_height is not None
    return np.array(
        [*viewpoint.eye, *((area, 0) if is_flat else (area * viewpoint.lens.near**2, area))], np.float64
    )


class Chooser:
    def __init__(self, tree: "Tree") -> None:
        self._tree, self.shapes = tree, Shapes()
        self._numbers: dict[int, tuple[int, weakref.ref[Mesh]]] = {}  # by the identity of a mesh
        self.dead: list[int] = []  # any thread may drop a mesh
        self.some_are_forced = False

    def let_go(self) -> None:
        while self.dead:
            self.shapes.remove(self._numbers.pop(self.dead.pop())[0])

    def choose(
        self, rows: NDArray[np.int32], boxes: NDArray[np.float32], viewpoint: Viewpoint, layers: int
    ) -> NDArray[np.void]:
        tree, found, shares = self._tree, np.empty(len(rows), np.int32), np.empty(len(rows))
        view = layers, gauge_of(viewpoint), _LEAST_SHARE, self.some_are_forced
        count = large.find_occluders(tree.authored, tree.resolved, rows, boxes, *view, found, shares)
        order = (-shares[:count]).argsort()
        found, shares, pixels = found[order], shares[order], viewpoint.size[0] * viewpoint.size[1]
        codes, largest, code_of = np.unique(
            tree.resolved["batch"][found], return_index=True, return_inverse=True
        )
        pairs = zip(codes.tolist(), shares[largest].tolist(), strict=True)
        forms = np.array([self._form(code, share * pixels) for code, share in pairs], np.int64).reshape(
            -1, 2
        )[code_of]
        kept = np.flatnonzero(forms[:, 0] != NONE)
        kept = kept[: _MOST + np.count_nonzero(shares[kept] == np.inf)]
        occluders = np.zeros(len(kept), OCCLUDER)
        occluders["matrix"], occluders["forced"] = tree.resolved["world"][found[kept]], shares[kept] == np.inf
        occluders["shape"], occluders["two_sided"] = forms[kept].T
        occluders["mirrored"] = codes[code_of[kept]] & MIRRORED
        return occluders

    def _form(self, code: int, pixels: float) -> tuple[int, bool]:
        """The shape of a batch code, or NONE if it cannot occlude, and whether its backs are drawn."""
        looks = self._tree.looks
        mesh, material, facing, _, blended = style_of(looks, code)
        if blended or material.values.alpha_mode == "mask" or facing != Facing.FIXED:
            return NONE, False
        most = pixels if pixels == np.inf else min(pixels / _LEAST_PIXELS_A_TRIANGLE, _MOST_TRIANGLES)
        if is_deformed(looks.items[code >> LOOK_SHIFT]) or not 0 < mesh.triangle_count <= most:
            return NONE, False
        key, dead = id(mesh), self.dead
        self.let_go()  # or this mesh could be taken for a dead one that had its address
        if key not in self._numbers:
            number = self.shapes.add(mesh.positions, mesh._clustered())
            self._numbers[key] = number, weakref.ref(mesh, lambda _: dead.append(key))
        return self._numbers[key][0], material.values.double_sided
