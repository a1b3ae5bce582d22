"""Materials, with glTF's linear factors turned into the sRGB that `Material` takes."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from sightcull.assets.material import AlphaMode, Material
from sightcull.assets.texture import Texture
from sightcull.formats.gltf import schema
from sightcull.formats.gltf.source import Source, look_up
from sightcull.formats.gltf.textures import Textures
from sightcull.geometry.color import to_srgb

_ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_ROUNDING = 1e-4  # a factor this near its range is an exporter's rounding, and not worth a warning


class Surface(NamedTuple):
    material: Material
    uv_sets: tuple[int, int]  # the TEXCOORD sets that its textures expect as a mesh's `uvs` and `uvs2`
    sampled_sets: list[int]  # those of them that a texture does read


class Materials:
    def __init__(self, source: Source, textures: Textures, known: Mapping[int | None, Surface]) -> None:
        self._source = source
        self._textures = textures
        self.made = dict(known)

    def get(self, index: int | None, referrer: str) -> Surface:
        """The material at `index`, or for None glTF's default one."""
        if index not in self.made:
            materials = self._source.gltf.materials
            given = schema.Material() if index is None else look_up(materials, "materials", index, referrer)
            self.made[index] = self._surface(given, f"materials[{index}]")
        return self.made[index]

    def _surface(self, given: schema.Material, place: str) -> Surface:
        def clamped(factor: float, highest: float = 1.0) -> float:
            if not -_ROUNDING <= factor <= highest + _ROUNDING:
                self._source.warnings.add(place, "a factor is out of range and is clamped")
            return min(max(factor, 0.0), highest)

        pbr = given.pbr_metallic_roughness
        *color, alpha = map(clamped, pbr.base_color_factor)
        # Exporters from before KHR_materials_emissive_strength write a bright emission as factors above 1.
        peak = max(1.0, *given.emissive_factor)
        strength = clamped(given.extensions.emission.emissive_strength, math.inf) * peak
        maps, uv_sets = self._maps(given, place)
        base, metallic_roughness, normal, occlusion, emissive = maps
        material = Material(
            color=(*to_srgb(color), alpha),
            metallic=clamped(pbr.metallic_factor),
            roughness=clamped(pbr.roughness_factor),
            emissive=to_srgb([clamped(factor / peak) for factor in given.emissive_factor]),
            emissive_strength=clamped(strength, schema.LARGEST_FLOAT32),
            normal_scale=given.normal_texture.scale if given.normal_texture else 1.0,
            occlusion_strength=clamped(given.occlusion_texture.strength) if given.occlusion_texture else 1.0,
            alpha_mode=_ALPHA_MODES[given.alpha_mode],
            alpha_cutoff=clamped(given.alpha_cutoff, math.inf),
            double_sided=given.double_sided,
            unlit=given.extensions.unlit is not None,
            texture=base,
            metallic_roughness_texture=metallic_roughness,
            normal_texture=normal,
            occlusion_texture=occlusion,
            emissive_texture=emissive,
        )
        return Surface(material, uv_sets, sorted({uv_sets[texture._uv_set] for texture in maps if texture}))

    def _maps(self, given: schema.Material, place: str) -> tuple[list[Texture | None], tuple[int, int]]:
        uses = texture_uses(given)
        # A mesh holds two UV sets: the first two that the maps name, made up with sets 0 and 1.
        named = [_uv_set(use) for use in uses.values() if use]
        low, high = sorted(list(dict.fromkeys([*named, 0, 1]))[:2])
        maps: list[Texture | None] = []
        for key, use in uses.items():
            if use and _uv_set(use) not in (low, high):
                self._source.warnings.add(f"{place}.{key}", "it needs a third UV set and is left out")
                use = None
            maps.append(self._textures.get(use, int(_uv_set(use) == high), f"{place}.{key}") if use else None)
        return maps, (low, high)


def texture_uses(given: schema.Material) -> dict[str, schema.TextureUse | None]:
    pbr = given.pbr_metallic_roughness
    return {
        "pbrMetallicRoughness.baseColorTexture": pbr.base_color_texture,
        "pbrMetallicRoughness.metallicRoughnessTexture": pbr.metallic_roughness_texture,
        "normalTexture": given.normal_texture,
        "occlusionTexture": given.occlusion_texture,
        "emissiveTexture": given.emissive_texture,
    }


def coarser_material(gltf: schema.Gltf, index: int | None, step: int) -> int | None:
    """The one that MSFT_lod puts `step` levels below it, or else its coarsest."""
    if not step or index is None or index >= len(gltf.materials):
        return index
    lod = gltf.materials[index].extensions.lod
    return lod.ids[min(step, len(lod.ids)) - 1] if lod and lod.ids else index


def _uv_set(use: schema.TextureUse) -> int:
    override = use.extensions.transform.tex_coord
    return use.tex_coord if override is None else override
