"""What makes one pipeline differ from another, and the shader features that follow from it."""

from typing import NamedTuple

from sightcull._drawlist.drawlist import Facing, Lighting
from sightcull._drawlist.shadows import MOST_CASCADES
from sightcull.assets.mesh import Mode

# Mesh attributes and their widths in floats. A place here is the attribute's location in the shader.
ATTRIBUTES = {"positions": 3, "normals": 3, "tangents": 4, "uvs": 2, "uvs2": 2, "colors": 4}
# In the order of `MaterialValues.textures`. Map n is at binding 1 + 2n, and its sampler follows it.
MAPS = ("BASE_MAP", "METALLIC_ROUGHNESS_MAP", "NORMAL_MAP", "OCCLUSION_MAP", "EMISSIVE_MAP", "LIGHT_MAP")
SUN_ROWS = 8 + 4 * MOST_CASCADES  # in the table of lights, for a sun with a shadow


class MeshLayout(NamedTuple):
    mode: Mode
    attributes: tuple[str, ...]  # interleaved in this order


class MaterialStyle(NamedTuple):
    maps: tuple[int, ...]  # places in MAPS
    unlit: bool
    masked: bool
    ignores_alpha: bool
    premultiplied: bool  # the base map's colour is stored multiplied by its alpha
    double_sided: bool


class Bending(NamedTuple):
    influences: int  # for each vertex: 0, 4 or 8
    morphed: tuple[str, ...]  # attributes

    def features(self, attributes: set[str]) -> set[str]:
        """Those of deform.wgsl, in a shader that has the features of these attributes."""
        switches = {
            "POSED": True,
            "SKINNED": self.influences > 0,
            "EIGHT_INFLUENCES": self.influences == 8,
            "MORPHED": bool(self.morphed),
            "MORPHED_NORMALS": "normals" in self.morphed and "NORMALS" in attributes,
            "MORPHED_TANGENTS": "tangents" in self.morphed and "TANGENTS" in attributes,
        }
        return _switched_on(switches)


class LightMix(NamedTuple):
    """All that a shader knows of a picture's lights. Culling changes none of it."""

    suns: int
    shaded_suns: int
    lamps: bool
    shaded_lamps: bool
    is_studio: bool = False

    @classmethod
    def of(cls, lighting: Lighting) -> "LightMix":
        shaded_suns = sum(sun.shadow is not None for sun in lighting.suns)
        shaded_lamps = lighting.has_lamps and bool(lighting.lamp_shadow_sizes)
        return cls(len(lighting.suns), shaded_suns, lighting.has_lamps, shaded_lamps, lighting.is_studio)

    @property
    def has_shadows(self) -> bool:
        return self.shaded_suns > 0 or self.shaded_lamps

    @property
    def has_table(self) -> bool:
        return self.shaded_suns > 0 or self.lamps

    def features(self) -> set[str]:
        switches = {
            "SUNS": self.suns > 0,
            "SUN_SHADOWS": self.shaded_suns > 0,
            "LAMPS": self.lamps,
            "LAMP_SHADOWS": self.shaded_lamps,
            "SHADOWS": self.has_shadows,
            "LIGHT_TABLE": self.has_table,
        }
        return _switched_on(switches)


class CasterVariant(NamedTuple):
    layout: MeshLayout
    masked_maps: tuple[int, ...] | None  # the maps of its material, if that is masked
    facing: Facing
    from_sun: bool
    bending: Bending | None

    def features(self) -> set[str]:
        has = {"CASTER"} | _facing_features(self.facing)
        if self.masked_maps is not None:
            attributes = {name.upper() for name in self.layout.attributes}
            has |= {"MASKED", "TINTED"} | attributes & {"COLORS"}
            if MAPS.index("BASE_MAP") in self.masked_maps:
                has |= {"BASE_MAP", "TEXTURED"} | attributes & {"UVS", "UVS2"}
        if self.bending is not None:
            has |= self.bending.features(has)
        return has | ({"FROM_SUN", "WRITES"} if self.from_sun else set())


class Variant(NamedTuple):
    layout: MeshLayout
    style: MaterialStyle
    facing: Facing
    mirrored: bool
    blended: bool
    target_format: str
    lights: LightMix
    bending: Bending | None

    def features(self) -> set[str]:
        layout, style = self.layout, self.style
        triangles = layout.mode == "triangles"
        lit = not style.unlit and (triangles or "normals" in layout.attributes)
        has = {name.upper() for name in layout.attributes} | {MAPS[place] for place in style.maps}
        if not lit:
            has &= {"UVS", "UVS2", "COLORS", "BASE_MAP", "EMISSIVE_MAP"}
        if not (triangles or "TANGENTS" in has):  # a line has no area to take derivatives over
            has.discard("NORMAL_MAP")
        if not {"NORMAL_MAP", "NORMALS"} <= has:
            has.discard("TANGENTS")
        textured = not has.isdisjoint(MAPS)
        if not textured:
            has -= {"UVS", "UVS2"}
        if self.bending is not None:
            has |= self.bending.features(has)
        if lit and not (self.lights.is_studio and "LIGHT_MAP" in has):
            has |= self.lights.features()
        switches = {
            "TINTED": True,
            "LIT": lit,
            "TRIANGLES": triangles,
            "SHADED_CARD": "SHADOWS" in has and self.facing != Facing.FIXED,
            "EMITS": not style.unlit,
            "TEXTURED": textured,
            "MASKED": style.masked,
            "TRANSLUCENT": self.blended and not style.ignores_alpha,
            "PREMULTIPLIED": style.premultiplied,
            "TWO_SIDED": lit and triangles and style.double_sided,
            "REVERSIBLE": lit and triangles and "SKINNED" in has,
            "MIRRORED": self.mirrored,
        }
        return has | _facing_features(self.facing) | _switched_on(switches)


def sliver_features(variant: Variant | CasterVariant, *, gl: bool) -> set[str]:
    """Those that keep a software driver's fragments within their bounds; see slivers.wgsl."""
    # A mask costs nothing, but wgpu cannot write one on GL.
    drop = "SLIVER_DISCARD" if gl else "SLIVER_MASK"
    if isinstance(variant, CasterVariant):
        return {"SLIVERS"} if variant.from_sun else {"SLIVERS", drop, "WRITES"}
    mode = variant.layout.mode
    return _switched_on({"SLIVERS": True, drop: mode != "points", "SLIVER_LINES": mode == "lines"})


def _facing_features(facing: Facing) -> set[str]:
    return _switched_on({"BILLBOARD": facing != Facing.FIXED, "UPRIGHT": facing == Facing.UPRIGHT})


def _switched_on(switches: dict[str, bool]) -> set[str]:
    return {name for name, on in switches.items() if on}
