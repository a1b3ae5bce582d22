"""Morph targets: their names, and what they add to a primitive's vertices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.deformation import Morphs
from sightcull.errors import FormatError
from sightcull.formats.gltf.accessors import Accessors
from sightcull.formats.gltf.schema import Mesh, Primitive
from sightcull.formats.gltf.source import Source

# Some exporters give a target's tangents the fourth column of the base's.
_TYPES = {"POSITION": ("VEC3",), "NORMAL": ("VEC3",), "TANGENT": ("VEC3", "VEC4")}


class Vertices(NamedTuple):
    """What a mesh has kept of its primitive."""

    stored: int  # how many the primitive has
    used: NDArray[np.uint32] | None  # which of them the mesh has, if not all
    has_normals: bool
    has_tangents: bool


def target_names(mesh: Mesh, place: str) -> tuple[str, ...]:
    """A name for each target. A primitive may have no targets, but the others must agree on their number."""
    counts = {len(primitive.targets) for primitive in mesh.primitives} - {0}
    if not counts:
        return ()
    if len(counts) > 1:
        raise FormatError(
            f"{place}: its primitives must have one number of morph targets, but have {sorted(counts)[:8]}"
        )
    count = counts.pop()
    # The convention is the mesh's extras, but VRM files have the names on their primitives.
    for extras in (mesh.extras, *(primitive.extras for primitive in mesh.primitives)):
        if isinstance(extras, dict) and isinstance(given := extras.get("targetNames"), list):
            names = tuple(name if isinstance(name, str) else "" for name in given[:count])
            return names + ("",) * (count - len(names))
    return ("",) * count


def read_morphs(
    source: Source,
    accessors: Accessors,
    primitive: Primitive,
    names: tuple[str, ...],
    vertices: Vertices,
    place: str,
) -> Morphs | None:
    if not primitive.targets:
        return None
    given = {name for target in primitive.targets for name in target}
    if any(name.startswith(("TEXCOORD_", "COLOR_")) for name in given):
        source.warnings.add(place, "morph targets do not change UVs or colours")

    def offsets(name: str) -> NDArray[np.float32]:
        return _offsets(source, accessors, primitive, name, vertices, place)

    return Morphs(
        offsets("POSITION"),
        offsets("NORMAL") if vertices.has_normals and "NORMAL" in given else None,
        offsets("TANGENT") if vertices.has_tangents and "TANGENT" in given else None,
        names,
    )


def _offsets(
    source: Source, accessors: Accessors, primitive: Primitive, name: str, vertices: Vertices, place: str
) -> NDArray[np.float32]:
    """One attribute of every target, with zeros for those that lack it."""
    targets, used = len(primitive.targets), vertices.used
    count = vertices.stored if used is None else len(used)
    source.allowance.spend(12 * targets * count, f"{place}: {targets:,} morph targets of {count:,} vertices")
    offsets = np.zeros((targets, count, 3), np.float32)
    for order, target in enumerate(primitive.targets):
        if name not in target:
            continue
        values = accessors.read(target[name], _TYPES[name], f"{place}.targets[{order}].{name}")
        if len(values.stored) != vertices.stored:
            raise FormatError(
                f"{values.place}: it has {len(values.stored):,} elements, "
                f"but POSITION has {vertices.stored:,}"
            )
        stored = values.stored[:, :3] if used is None else values.stored[used, :3]
        if name == "POSITION":
            offsets[order] = values._replace(stored=stored).finite_floats()
            continue
        directions = values._replace(stored=stored, normalized=True).floats()
        finite = np.isfinite(directions).all(axis=1, keepdims=True)
        if not finite.all():
            source.warnings.add(values.place, "normals and tangents that are not finite are not morphed")
        np.copyto(offsets[order], directions, where=finite)
    return offsets
