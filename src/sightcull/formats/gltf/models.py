"""Each glTF mesh as the (mesh, material) pairs of its primitives."""

from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.formats.gltf.materials import Materials
from sightcull.formats.gltf.meshes import Meshes
from sightcull.formats.gltf.morphs import target_names
from sightcull.formats.gltf.source import Source, look_up


class Models:
    def __init__(self, source: Source, meshes: Meshes, materials: Materials) -> None:
        self._source = source
        self._meshes = meshes
        self._materials = materials
        self._numbers: dict[tuple[Mesh, Material], int] = {}

    def distinct(self) -> list[tuple[Mesh, Material]]:
        """Every pair so far, in the order of their numbers."""
        return list(self._numbers)

    def of_mesh(self, index: int, referrer: str) -> list[tuple[int, Mesh]]:
        """The number of each primitive's pair, and its mesh, leaving out those with nothing to draw."""
        whole = look_up(self._source.gltf.meshes, "meshes", index, referrer)
        names = target_names(whole, f"meshes[{index}]")
        parts = []
        for order, primitive in enumerate(whole.primitives):
            place = f"meshes[{index}].primitives[{order}]"
            material, uv_sets, sampled_sets = self._materials.get(primitive.material, f"{place}.material")
            mesh = self._meshes.get(primitive, uv_sets, names if primitive.targets else (), place)
            if mesh is None:
                continue
            for name in (f"TEXCOORD_{number}" for number in sampled_sets):
                if name not in primitive.attributes:
                    self._source.warnings.add(place, f"it lacks {name}, which its material's textures need")
            parts.append((self._numbers.setdefault((mesh, material), len(self._numbers)), mesh))
        return parts
