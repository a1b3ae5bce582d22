"""Surfaces as a few large meshes: one for each model, material and page of light."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.formats.allowance import Allowance
from sightcull.formats.bsp.atlas import LIGHT_STRENGTH, packed
from sightcull.formats.bsp.sky import sky_uvs
from sightcull.formats.bsp.space import FARTHEST, METRES, turned
from sightcull.formats.bsp.surfaces import Finish, Surfaces

_BYTES_PER_MESH = 4000
_ANTICLOCKWISE = [0, 2, 1]
_DECAL_LIFT = 0.25  # units, or it would flicker with the surface under it


class Part(NamedTuple):
    mesh: Mesh
    finish: Finish
    page: int  # of light, or -1


class Models:
    def __init__(self, surfaces: Surfaces, allowance: Allowance) -> None:
        self._surfaces = surfaces
        self._atlas = packed(surfaces.light, allowance)
        self._materials: dict[tuple[Finish, int], Material] = {}
        self.parts: dict[int, list[Part]] = {}  # by model
        if not len(surfaces.triangles):
            return
        self._bounds = np.array([[column.min(), column.max()] for column in surfaces.positions.T]).T
        keys = np.stack(
            [self._atlas.page_of[surfaces.triangles[:, 0]], surfaces.finish_of, surfaces.model_of]
        )
        order = np.lexsort(keys)
        cuts = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
        allowance.spend(_BYTES_PER_MESH * len(cuts), f"{len(cuts) + 1:,} meshes")
        for alike in np.split(order, cuts):
            page, number, model = keys[:, alike[0]].tolist()
            finish, triangles = surfaces.finishes[number], surfaces.triangles[alike]
            mesh = self._sky(finish, triangles) if finish.sky else self._mesh(finish, triangles, page)
            self.parts.setdefault(model, []).append(Part(mesh, finish, page))

    def material(self, finish: Finish, page: int) -> Material:
        if (finish, page) not in self._materials:
            self._materials[finish, page] = Material(
                color=finish.color,
                texture=finish.texture,
                roughness=1.0,
                emissive=finish.glow_color if finish.glow else (0, 0, 0),
                emissive_texture=finish.glow,
                light_texture=None if page < 0 else self._atlas.pages[page],
                light_strength=1.0 if page < 0 else LIGHT_STRENGTH,
                alpha_mode=finish.alpha_mode,
                alpha_cutoff=finish.alpha_cutoff,
                double_sided=finish.double_sided,
                unlit=not finish.lit,
            )
        return self._materials[finish, page]

    def _mesh(self, finish: Finish, triangles: NDArray[np.intp], page: int) -> Mesh:
        surfaces = self._surfaces
        used, indices = np.unique(triangles[:, _ANTICLOCKWISE], return_inverse=True)
        positions = surfaces.positions[used]
        if finish.is_decal and surfaces.normals is not None:
            positions = positions + _DECAL_LIFT * np.clip(surfaces.normals[used], -1, 1)
        return Mesh(
            turned(positions) * METRES,
            indices.reshape(-1, 3),
            normals=None if surfaces.normals is None else turned(surfaces.normals[used]),
            uvs=np.clip(surfaces.uvs[used], -FARTHEST, FARTHEST),
            uvs2=None if page < 0 else self._atlas.uvs[used],
        )

    def _sky(self, finish: Finish, triangles: NDArray[np.intp]) -> Mesh:
        corners = self._surfaces.positions[triangles]
        uvs = sky_uvs(finish, corners, self._bounds)[:, _ANTICLOCKWISE]
        return Mesh(turned(corners[:, _ANTICLOCKWISE].reshape(-1, 3)) * METRES, uvs=uvs.reshape(-1, 2))
