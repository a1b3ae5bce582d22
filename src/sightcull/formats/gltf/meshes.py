"""Primitives as meshes. Those that name the same geometry share one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.assets.mesh import Mesh
from sightcull.errors import FormatError
from sightcull.formats.gltf import shading, topology
from sightcull.formats.gltf.accessors import Accessors, Values
from sightcull.formats.gltf.attributes import VERTEX_COMPONENTS, check_component_types, warn_if_outside_bounds
from sightcull.formats.gltf.buffers import Buffers
from sightcull.formats.gltf.draco import DracoGeometry
from sightcull.formats.gltf.influences import influence_names, read_influences
from sightcull.formats.gltf.morphs import Vertices, read_morphs
from sightcull.formats.gltf.references import check_primitive_references
from sightcull.formats.gltf.schema import Primitive
from sightcull.formats.gltf.source import Source

_TYPES = {
    "POSITION": ("VEC3",),
    "NORMAL": ("VEC3",),
    "TANGENT": ("VEC4",),
    "COLOR": ("VEC3", "VEC4"),
    "TEXCOORD": ("VEC2",),
    "JOINTS": ("VEC4",),
    "WEIGHTS": ("VEC4",),
}


class Meshes:
    def __init__(
        self, source: Source, buffers: Buffers, accessors: Accessors, known: Mapping[object, Mesh]
    ) -> None:
        self._source = source
        self._buffers = buffers
        self._accessors = accessors
        self._made: dict[object, Mesh | None] = dict(known)
        self.keys: dict[Mesh | None, object] = {}  # under which another reader can be given each

    def get(
        self, primitive: Primitive, uv_sets: tuple[int, int], target_names: tuple[str, ...], place: str
    ) -> Mesh | None:
        """The mesh whose `uvs` and `uvs2` are the two `uv_sets`, or None if there is nothing to draw."""
        check_primitive_references(self._source.gltf, primitive, place)
        check_component_types(self._source.gltf, primitive.attributes, VERTEX_COMPONENTS, place)
        uv_names = (f"TEXCOORD_{uv_sets[0]}", f"TEXCOORD_{uv_sets[1]}")
        draco = primitive.extensions.draco
        packed = draco and (draco.buffer_view, frozenset(draco.attributes.items()))
        named = tuple(frozenset(part.items()) for part in (primitive.attributes, *primitive.targets))
        key = (named, primitive.indices, primitive.mode, packed, uv_names, target_names)
        if key not in self._made:
            has_positions = "POSITION" in primitive.attributes
            self._made[key] = self._mesh(primitive, uv_names, target_names, place) if has_positions else None
            self.keys[self._made[key]] = key
        if self._made[key] is None:
            self._source.warnings.add(place, "it has nothing to draw and is left out")
        return self._made[key]

    def _mesh(
        self, primitive: Primitive, uv_names: tuple[str, str], target_names: tuple[str, ...], place: str
    ) -> Mesh | None:
        decoded = None
        if draco := primitive.extensions.draco:
            packed = self._buffers.view(draco.buffer_view, place)
            decoded = DracoGeometry(packed, self._source.allowance, place)
            stop_if_cancelled()
        skin_names = influence_names(self._source, primitive, place)
        names = ("POSITION", "NORMAL", "TANGENT", "COLOR_0", *uv_names, *skin_names)
        attributes = self._attributes(primitive, names, decoded, place)
        count = stored = len(attributes["POSITION"].stored)
        mode, indices = self._indices(primitive, decoded, count, place)
        kind, elements = topology.as_list(mode, indices, place)
        if not len(elements):
            return None
        used = None
        if elements.size < count:
            self._source.allowance.spend(0, f"{place}: sorting its indices", scratch=32 * elements.size)
            used, attributes, elements = _used_part(attributes, elements)
            count = len(used)
        width = sum(values.stored.shape[1] for values in attributes.values())
        # Twice 4 bytes a number: once converted, and once in the mesh's own copy.
        self._source.allowance.spend(8 * count * width, f"{place}: {count:,} vertices")

        warnings = self._source.warnings
        positions = attributes["POSITION"].finite_floats()
        accessor = self._source.gltf.accessors[primitive.attributes["POSITION"]]
        warn_if_outside_bounds(attributes["POSITION"], accessor, warnings)
        normals = tangents = None
        if "NORMAL" in attributes:
            normals = shading.unit_normals(attributes["NORMAL"], positions, elements, warnings)
        if "TANGENT" in attributes and normals is not None:
            tangents = shading.unit_tangents(attributes["TANGENT"], warnings)
        uvs, uvs2 = (attributes[name].finite_floats() if name in attributes else None for name in uv_names)
        colors = shading.srgb_colors(attributes["COLOR_0"]) if "COLOR_0" in attributes else None
        influences = read_influences(self._source, attributes, skin_names, place)
        vertices = Vertices(stored, used, normals is not None, tangents is not None)
        morphs = read_morphs(self._source, self._accessors, primitive, target_names, vertices, place)
        return Mesh(
            positions,
            elements,
            mode=kind,
            normals=normals,
            tangents=tangents,
            uvs=uvs,
            uvs2=uvs2,
            colors=colors,
        )._bent_by(influences, morphs)

    def _attributes(
        self, primitive: Primitive, names: tuple[str, ...], decoded: DracoGeometry | None, place: str
    ) -> dict[str, Values]:
        """Those of `names` that the primitive has, all as long as POSITION, which comes first."""
        packed = primitive.extensions.draco.attributes if primitive.extensions.draco else {}
        attributes: dict[str, Values] = {}
        for name in names:
            if name not in primitive.attributes:
                continue
            index, referrer = primitive.attributes[name], f"{place}.attributes.{name}"
            types = _TYPES[name.partition("_")[0]]
            if decoded and name in packed:
                accessor = self._accessors.describe(index, types, referrer)
                attributes[name] = decoded.attribute(packed[name], accessor, referrer)
            else:
                attributes[name] = self._accessors.read(index, types, referrer)
            count, vertices = len(attributes[name].stored), len(attributes["POSITION"].stored)
            if count != vertices:
                raise FormatError(
                    f"{attributes[name].place}: it has {count:,} elements, but POSITION has {vertices:,}"
                )
        return attributes

    def _indices(
        self, primitive: Primitive, decoded: DracoGeometry | None, vertices: int, place: str
    ) -> tuple[int, NDArray[np.uint32]]:
        """The mode, and the checked vertex numbers that it joins up."""
        mode: int = primitive.mode
        given: NDArray[Any] | None = None
        if decoded and mode != topology.POINTS:
            if decoded.faces is None or mode < topology.TRIANGLES:
                raise FormatError(f"{place}: the Draco data does not fit mode {mode}")
            mode, given = topology.TRIANGLES, decoded.faces  # strips are decoded as lists too
        elif primitive.indices is not None and not decoded:
            values = self._accessors.read(primitive.indices, ("SCALAR",), f"{place}.indices")
            given, place = values.stored[:, 0], values.place
        count = vertices if given is None else len(given)
        # A strip or fan makes three 4-byte corners of each index, and the mesh copies them.
        size = count * (8 if mode in (topology.POINTS, topology.LINES, topology.TRIANGLES) else 28)
        self._source.allowance.spend(size, f"{place}: {count:,} indices")
        if given is None:
            return mode, np.arange(count, dtype=np.uint32)
        if given.dtype.kind == "f":
            raise FormatError(f"{place}: indices must be integers, not floats")
        for extreme in map(int, (given.min(), given.max()) if count else ()):
            if not 0 <= extreme < vertices:
                raise FormatError(f"{place}: index {extreme} is out of range for {vertices:,} vertices")
        return mode, given.astype(np.uint32, copy=False)


def _used_part(
    attributes: dict[str, Values], elements: NDArray[np.uint32]
) -> tuple[NDArray[np.uint32], dict[str, Values], NDArray[np.uint32]]:
    """Only the vertices in use. Some exporters give many primitives one array, which each would copy."""
    used, renumbered = np.unique(elements, return_inverse=True)
    kept = {name: values._replace(stored=values.stored[used]) for name, values in attributes.items()}
    return used, kept, renumbered.astype(np.uint32).reshape(elements.shape)
