"""What makes one pipeline differ from another, and the shader features that follow from it."""

from typing import NamedTuple

from sightcull._drawlist.drawlist import Facing
from sightcull.assets.mesh import Mode

# Mesh attributes and their widths in floats. A place here is the attribute's location in the shader.
ATTRIBUTES = {"positions": 3, "normals": 3, "tangents": 4, "uvs": 2, "uvs2": 2, "colors": 4}
# In the order of `MaterialValues.textures`. Map n is at binding 1 + 2n, and its sampler follows it.
MAPS = ("BASE_MAP", "METALLIC_ROUGHNESS_MAP", "NORMAL_MAP", "OCCLUSION_MAP", "EMISSIVE_MAP")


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
        return {name for name, on in switches.items() if on}


class Variant(NamedTuple):
    layout: MeshLayout
    style: MaterialStyle
    facing: Facing
    mirrored: bool
    blended: bool
    target_format: str
    sun_count: int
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
        switches = {
            "LIT": lit,
            "SUNS": lit and self.sun_count > 0,
            "EMITS": not style.unlit,
            "TEXTURED": textured,
            "MASKED": style.masked,
            "TRANSLUCENT": self.blended and not style.ignores_alpha,
            "PREMULTIPLIED": style.premultiplied,
            "TWO_SIDED": lit and triangles and style.double_sided,
            "REVERSIBLE": lit and triangles and "SKINNED" in has,
            "MIRRORED": self.mirrored,
            "BILLBOARD": self.facing != Facing.FIXED,
            "UPRIGHT": self.facing == Facing.UPRIGHT,
        }
        return has | {name for name, on in switches.items() if on}
