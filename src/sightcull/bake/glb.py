"""Meshes and their materials as one GLB file that needs no decoder to read."""

import json
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.content import Part
from sightcull.assets.image import Image
from sightcull.assets.material import Material
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture
from sightcull.bake.pictures import encode, image_roles, mime_type, reads_alpha
from sightcull.errors import BadValueError
from sightcull.formats.gltf.textures import FILTERS, WRAPS
from sightcull.geometry.color import to_linear
from sightcull.geometry.transforms import unit_vectors

Json = dict[str, Any]

_MODES = {"points": 0, "lines": 1, "triangles": 4}
_COMPONENTS = {"<u2": 5123, "<u4": 5125, "<f4": 5126}
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_WRAPS = {wrap: code for code, wrap in WRAPS.items()}
_FILTERS = {filters: code for code, filters in FILTERS.items()}
_RESTART_INDEX = 0xFFFF  # which glTF forbids in 16-bit indices
_HEADER_BYTES, _LARGEST_FILE = 28, 2**32 - 1


def write_glb(parts: Sequence[Part]) -> bytes:
    """One node with one primitive for each part. glTF has no place for a `light_texture`."""
    writer = _Writer(parts)
    primitives = [writer.primitive(mesh, material) for mesh, material in parts if len(mesh.indices)]
    return writer.file(primitives)


class _Writer:
    def __init__(self, parts: Sequence[Part]) -> None:
        self._roles = image_roles(parts)
        self._lists: dict[str, list[Json]] = {}
        self._places: dict[tuple[str, str], int] = {}
        self._images: dict[Image, int] = {}
        self._extensions: set[str] = set()
        self._chunks: list[bytes] = []
        self._length = 0
        self._default = Material()

    def file(self, primitives: list[Json]) -> bytes:
        gltf: Json = {"asset": {"version": "2.0", "generator": "sightcull"}, "scene": 0, "scenes": [{}]}
        if primitives:
            gltf |= {
                "scenes": [{"nodes": [0]}],
                "nodes": [{"mesh": 0}],
                "meshes": [{"primitives": primitives}],
                "buffers": [{"byteLength": self._length}],
            }
        if self._extensions:
            gltf["extensionsUsed"] = sorted(self._extensions)
        text = json.dumps(gltf | self._lists, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        if _HEADER_BYTES + len(text) + self._length > _LARGEST_FILE:
            raise BadValueError("it comes to over 4 GiB, which is all that a GLB file holds")
        chunks = [struct.pack("<I4s", len(text), b"JSON"), text]
        if primitives:
            chunks += [struct.pack("<I4s", self._length, b"BIN\0"), *self._chunks]
        return b"".join([struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, chunks))), *chunks])

    def primitive(self, mesh: Mesh, material: Material | None) -> Json:
        material = material or self._default
        attributes = {name: self._attribute(column) for name, column in _columns(mesh, material).items()}
        self._lists["accessors"][attributes["POSITION"]] |= {
            "min": mesh.positions.min(axis=0).tolist(),
            "max": mesh.positions.max(axis=0).tolist(),
        }
        indices = mesh.indices.astype("<u2" if len(mesh.positions) <= _RESTART_INDEX else "<u4").ravel()
        return {
            "attributes": attributes,
            "indices": self._accessor(indices, "SCALAR", _INDEX_BUFFER),
            "material": self._place("materials", self._material(material, mesh)),
            "mode": _MODES[mesh.mode],
        }

    def _place(self, kind: str, item: Json) -> int:
        """Equal items are written once."""
        key = kind, json.dumps(item)
        if key not in self._places:
            items = self._lists.setdefault(kind, [])
            self._places[key] = len(items)
            items.append(item)
        return self._places[key]

    def _view(self, content: bytes, **more: int) -> int:
        view = {"buffer": 0, "byteOffset": self._length, "byteLength": len(content), **more}
        padding = bytes(-len(content) % 4)
        self._chunks += [content, padding]
        self._length += len(content) + len(padding)
        return self._place("bufferViews", view)

    def _attribute(self, column: NDArray[Any]) -> int:
        return self._accessor(column.astype("<f4"), f"VEC{column.shape[1]}", _VERTEX_BUFFER)

    def _accessor(self, values: NDArray[Any], shape: str, target: int) -> int:
        view, component = self._view(values.tobytes(), target=target), _COMPONENTS[values.dtype.str]
        accessor = {"bufferView": view, "componentType": component, "count": len(values), "type": shape}
        return self._place("accessors", accessor)

    def _material(self, material: Material, mesh: Mesh) -> Json:
        surface: Json = {
            "baseColorFactor": [*_linear(material.color), material.color[3]],
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        }
        result: Json = {"pbrMetallicRoughness": surface, "alphaMode": _alpha_mode(material, mesh)}
        if material.alpha_mode == "mask":
            result["alphaCutoff"] = material.alpha_cutoff
        if material.double_sided:
            result["doubleSided"] = True
        if any(material.emissive[:3]):
            result["emissiveFactor"] = _linear(material.emissive)
        maps: list[tuple[Json, str, Texture | None, Json]] = [
            (surface, "baseColorTexture", material.texture, {}),
            (surface, "metallicRoughnessTexture", material.metallic_roughness_texture, {}),
            (result, "normalTexture", material.normal_texture, {"scale": material.normal_scale}),
            (
                result,
                "occlusionTexture",
                material.occlusion_texture,
                {"strength": material.occlusion_strength},
            ),
            (result, "emissiveTexture", material.emissive_texture, {}),
        ]
        for owner, key, texture, more in maps:
            if texture is not None:
                owner[key] = self._texture(texture) | more
        if material.unlit:
            self._extend(result, "KHR_materials_unlit", {})
        if material.emissive_strength != 1:
            strength = {"emissiveStrength": material.emissive_strength}
            self._extend(result, "KHR_materials_emissive_strength", strength)
        return result

    def _texture(self, texture: Texture) -> Json:
        sampling = texture._sampling
        sampler = {
            "magFilter": _FILTERS[sampling.magnify, None],
            "minFilter": _FILTERS[sampling.minify, sampling.between_mipmaps],
            "wrapS": _WRAPS[sampling.wrap_u],
            "wrapT": _WRAPS[sampling.wrap_v],
        }
        pair = {"source": self._image(texture._image), "sampler": self._place("samplers", sampler)}
        use: Json = {"index": self._place("textures", pair), "texCoord": texture.uv_set}
        if (*texture.offset, texture.rotation, *texture.scale) != (0, 0, 0, 1, 1):
            transform = {"offset": [*texture.offset], "rotation": texture.rotation, "scale": [*texture.scale]}
            self._extend(use, "KHR_texture_transform", transform)
        return use

    def _image(self, image: Image) -> int:
        if image not in self._images:
            content = image.current.encoded
            if content is None or mime_type(content) is None:
                content = encode(image.current.pixels(), self._roles[image])
            entry = {"bufferView": self._view(content), "mimeType": mime_type(content)}
            self._images[image] = self._place("images", entry)
        return self._images[image]

    def _extend(self, owner: Json, name: str, content: Json) -> None:
        self._extensions.add(name)
        owner.setdefault("extensions", {})[name] = content


def _columns(mesh: Mesh, material: Material) -> dict[str, NDArray[Any]]:
    columns: dict[str, NDArray[Any]] = {"POSITION": mesh.positions}
    if mesh.normals is not None:
        columns["NORMAL"] = _directions(mesh.normals)
        if mesh.tangents is not None:  # which mean nothing without normals
            signs = np.where(mesh.tangents[:, 3] < 0, -1, 1)
            columns["TANGENT"] = np.column_stack([_directions(mesh.tangents[:, :3]), signs])
    # glTF asks for every UV set up to the last that is there or that a texture reads.
    sets = [mesh.uvs, mesh.uvs2]
    needed = [texture.uv_set for texture in material._values.textures[:5] if texture is not None]
    last = max([-1, *needed, *(number for number, uvs in enumerate(sets) if uvs is not None)])
    for number, uvs in enumerate(sets[: last + 1]):
        columns[f"TEXCOORD_{number}"] = np.zeros((len(mesh.positions), 2)) if uvs is None else uvs
    if mesh.colors is not None:
        colors = np.column_stack([to_linear(mesh.colors[:, :3]), mesh.colors[:, 3]]).clip(0, 1)
        columns["COLOR_0"] = colors if mesh._translucent else colors[:, :3]
    return columns


def _directions(vectors: NDArray[np.float32]) -> NDArray[Any]:
    """glTF allows no zero vector."""
    return np.where(vectors.any(axis=1, keepdims=True), unit_vectors(vectors), (0, 1, 0))


def _linear(color: Sequence[float]) -> list[float]:
    return [min(float(channel), 1.0) for channel in to_linear(color[:3])]


def _alpha_mode(material: Material, mesh: Mesh) -> str:
    if material.alpha_mode != "auto":
        return material.alpha_mode.upper()
    return "BLEND" if material.color[3] < 1 or mesh._translucent or reads_alpha(material) else "OPAQUE"
