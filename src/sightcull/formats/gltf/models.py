"""Each glTF mesh as the (mesh, material) pairs of its primitives."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture
from sightcull.formats.gltf.accessors import Accessors
from sightcull.formats.gltf.buffers import Buffers
from sightcull.formats.gltf.materials import Materials, Surface, coarser_material
from sightcull.formats.gltf.meshes import Meshes
from sightcull.formats.gltf.morphs import target_names
from sightcull.formats.gltf.source import Source, look_up
from sightcull.formats.gltf.textures import Textures


class Loaded(NamedTuple):
    """What one reading of a file hands to a later one, so that both give the same objects."""

    images: Mapping[int, Texture | None]
    surfaces: Mapping[int | None, Surface]
    meshes: Mapping[object, Mesh]


_NOTHING_LOADED = Loaded({}, {}, {})


class Models:
    def __init__(self, source: Source, loaded: Loaded = _NOTHING_LOADED) -> None:
        self._source = source
        self.buffers = Buffers(source)
        self.accessors = Accessors(source, self.buffers)
        self.textures = Textures(source, self.buffers, loaded.images)
        self._materials = Materials(source, self.textures, loaded.surfaces)
        self._meshes = Meshes(source, self.buffers, self.accessors, loaded.meshes)
        self._numbers: dict[tuple[Mesh, Material], int] = {}

    def distinct(self) -> list[tuple[Mesh, Material]]:
        """Every pair that has a number, in their order."""
        return list(self._numbers)

    def of_mesh(self, index: int, referrer: str) -> list[tuple[int, Mesh]]:
        """The number of each of its `parts`, and its mesh."""
        numbers = self._numbers
        return [(numbers.setdefault(part, len(numbers)), part[0]) for part in self.parts(index, referrer)]

    def parts(self, index: int, referrer: str, step: int = 0) -> list[tuple[Mesh, Material]]:
        """The primitives that draw something, with the materials `step` levels of detail below theirs."""
        whole = look_up(self._source.gltf.meshes, "meshes", index, referrer)
        names = target_names(whole, f"meshes[{index}]")
        parts = []
        for order, primitive in enumerate(whole.primitives):
            stop_if_cancelled()
            place = f"meshes[{index}].primitives[{order}]"
            chosen = coarser_material(self._source.gltf, primitive.material, step)
            material, uv_sets, sampled_sets = self._materials.get(chosen, f"{place}.material")
            mesh = self._meshes.get(primitive, uv_sets, names if primitive.targets else (), place)
            if mesh is None:
                continue
            for name in (f"TEXCOORD_{number}" for number in sampled_sets):
                if name not in primitive.attributes:
                    self._source.warnings.add(place, f"it lacks {name}, which its material's textures need")
            parts.append((mesh, material))
        return parts

    def loaded(
        self, images: Iterable[int], materials: Iterable[int | None], meshes: Iterable[Mesh]
    ) -> Loaded:
        """Those of them that have been read."""
        textures, surfaces, keys = self.textures.images, self._materials.made, self._meshes.keys
        return Loaded(
            {index: textures[index] for index in images if index in textures},
            {index: surfaces[index] for index in materials if index in surfaces},
            {keys[mesh]: mesh for mesh in meshes if mesh in keys},
        )
