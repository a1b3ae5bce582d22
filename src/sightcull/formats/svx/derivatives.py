"""A model's derivatives for the web, in order of quality, and the loaders of their files."""

from dataclasses import dataclass
from typing import NamedTuple

from sightcull.assets.content import Part
from sightcull.assets.image import ImageVersion
from sightcull.assets.texture import Texture
from sightcull.errors import FormatError, MissingFileError
from sightcull.formats.allowance import Allowance
from sightcull.formats.level_files import read_level
from sightcull.formats.resources import Origin, Resources, decode_data_uri, is_data_uri, quoted_path
from sightcull.formats.svx import schema
from sightcull.formats.svx.parsing import typed, typed_or_none
from sightcull.formats.web_addresses import without_password
from sightcull.formats.wording import Warnings, quoted

QUALITIES = ("Thumb", "Low", "Medium", "High", "Highest")
_WEB_USAGES = ("Web3D", "Web")  # the second is that of the old item files
_NOT_GLTF = (".obj", ".ply", ".stl", ".fbx", ".usdz")
_MAP_SLOTS = {
    "Color": "texture",
    "Normal": "normal_texture",
    "Occlusion": "occlusion_texture",
    "Emissive": "emissive_texture",
    "MetallicRoughness": "metallic_roughness_texture",
}


class Files(NamedTuple):
    model: str
    maps: tuple[tuple[str, str], ...]  # a material's attribute, and a URI


class Derivative(NamedTuple):
    place: str
    quality: int  # its place in `QUALITIES`
    files: Files
    byte_size: int | None
    faces: int | None
    image_size: int | None
    measures: schema.Measures | None


def web_derivatives(model: schema.Model, above: str, warnings: Warnings) -> list[Derivative]:
    """The coarsest first."""
    chosen: dict[int, Derivative] = {}
    for number, raw in enumerate(model.derivatives):
        if raw.get("usage", "Web3D") not in _WEB_USAGES or raw.get("quality") == "AR":
            continue
        place = f"{above}.derivatives[{number}]"
        found = _derivative(typed(raw, schema.Derivative, place), place, warnings)
        if found and chosen.setdefault(found.quality, found) is not found:
            warnings.add(place, "it is left out, because an earlier one has the same quality")
    if not chosen:
        warnings.add(above, "it has no Web3D derivative that can be read, so nothing is drawn for it")
    # One file may be listed as several qualities, and then stands for the best of them.
    distinct = {chosen[quality].files: chosen[quality] for quality in sorted(chosen)}
    return sorted(distinct.values(), key=lambda derivative: derivative.quality)


def _derivative(given: schema.Derivative, place: str, warnings: Warnings) -> Derivative | None:
    if given.quality not in QUALITIES:
        warnings.add(place, f"it is left out, because its quality {quoted(given.quality)} is unknown")
        return None
    numbers = [number for number, asset in enumerate(given.assets) if _is_gltf(asset)]
    if not numbers:
        warnings.add(
            place,
            "it is left out, because it has no glTF asset of type Model; "
            "Geometry assets (OBJ, PLY) are not read, so convert them to GLB",
        )
        return None
    number, *others = numbers
    for other in others:
        warnings.add(
            f"{place}.assets[{other}]", "it is left out, because only a derivative's first Model is read"
        )
    asset, measures = given.assets[number], None
    if asset.sightcull is not None:
        where, result = f"{place}.assets[{number}].sightcull", "the level's figures are estimated"
        measures = typed_or_none(asset.sightcull, schema.Measures, where, warnings, result)
    images = [each for each in given.assets if each.type in ("Image", "Texture")]
    maps = {_MAP_SLOTS[each.map_type]: each.uri for each in images if each.map_type in _MAP_SLOTS}
    return Derivative(
        place,
        QUALITIES.index(given.quality),
        Files(asset.uri, tuple(maps.items())),
        _count(asset.byte_size, 2**40),
        _count(asset.num_faces, 2**32),
        _count(asset.image_size, 2**16),
        measures,
    )


def _is_gltf(asset: schema.Asset) -> bool:
    return asset.type == "Model" and not asset.uri.lower().endswith(_NOT_GLTF)


def _count(value: object, most: int) -> int | None:
    """Such figures are only hints, and are often 0 or null."""
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:
        value = int(value)
    return int(value) if isinstance(value, int | float) and 1 <= value <= most else None


def shown(uri: str) -> str:
    """What messages call a file."""
    return "data: URI" if is_data_uri(uri) else without_password(uri)


class Reading(NamedTuple):
    parts: list[Part]
    size: int  # of the files that were read
    missing_maps: list[str]


@dataclass(frozen=True)
class Loader:
    """It keeps nothing from one call to the next."""

    origin: Origin
    files: Files

    def __call__(self) -> list[Part]:
        return self.read().parts

    def read(self) -> Reading:
        content, around = self._open(self.files.model)
        parts, missing_maps = read_level(content, around), []
        size = len(content) + around.bytes_fetched
        mapped = [material for mesh, material in parts if material is not None and mesh.uvs is not None]
        for slot, uri in self.files.maps:
            lacking = [material for material in mapped if getattr(material, slot) is None]
            try:
                texture = self._texture(uri) if lacking else None
            except MissingFileError:  # the shape is worth having without it
                missing_maps.append(uri)
                continue
            size += 0 if texture is None else texture._image.current.kept_bytes
            for material in lacking:
                setattr(material, slot, texture)
                if slot == "emissive_texture" and not any(material.emissive[:3]):
                    material.emissive = (1, 1, 1)
        return Reading(parts, size, missing_maps)

    def _open(self, uri: str) -> tuple[bytes, Resources]:
        return (decode_data_uri(uri), self.origin.fresh()) if is_data_uri(uri) else self.origin.open(uri)

    def _texture(self, uri: str) -> Texture:
        try:
            encoded, around = self._open(uri)
            Allowance(len(encoded), around).image_size(encoded)
            version = ImageVersion.packed(encoded)
        except FormatError as error:
            raise type(error)(f"its map {quoted_path(shown(uri))}: {error}") from error.__cause__
        return Texture._of(version)
