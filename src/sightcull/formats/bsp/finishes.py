"""From a Quake 3 shader, which paints in up to eight passes, to the one material that is most like it."""

from functools import cache, partial

import numpy as np

from sightcull.assets.texture import Texture
from sightcull.formats.bsp.game import Game
from sightcull.formats.bsp.images import Images
from sightcull.formats.bsp.names import without_suffix
from sightcull.formats.bsp.scripts import Scripts, Shader
from sightcull.formats.bsp.sky import plain_sky, sky_box
from sightcull.formats.bsp.stages import Blend, Stage, stage_of
from sightcull.formats.bsp.surfaces import Finish

_SKY, _NO_DRAW, _NO_LIGHT_MAP = 0x4, 0x80, 0x400  # a surface's flags
_LAVA, _SLIME, _WATER, _FOG, _TRANSLUCENT = 0x8, 0x10, 0x20, 0x40, 0x20000000  # its contents
_ADDING = ("add", "add by alpha")
_UNKNOWN_OPACITY = 0.35


class Finishes:
    def __init__(self, game: Game) -> None:
        self._scripts, self._images = Scripts(game), Images(game)
        self._veils: dict[tuple[Texture, Blend], Texture] = {}
        # Any number of a map's entries may name one long shader, and any number of shaders one sky box.
        self._scripted, self._sky_box = cache(self._from_script), cache(partial(sky_box, images=self._images))

    def finish(self, name: str, flags: int, contents: int) -> Finish:
        finish = self._scripted(without_suffix(name), bool(flags & _NO_DRAW))
        return self._unscripted(name, flags, contents) if finish is None else finish._replace(name=name)

    def _from_script(self, name: str, is_hidden: bool) -> Finish | None:
        shader = self._scripts.get(name)
        if shader is None:
            return None
        stages = [stage_of(each) for each in shader.stages]
        if "skyparms" in shader.general or ["sky"] in shader.general.get("surfaceparm", []):
            return self._sky(name, shader, stages)
        if is_hidden or not stages:  # the sides of a fog have none
            return Finish(name, hidden=True)
        cull = [*shader.general.get("cull", [[]])[-1], "front"][0]
        sprite = any("autosprite" in "".join(each[:1]) for each in shader.general.get("deformvertexes", []))
        finish = self._painted(name, stages)
        if "portal" in shader.general:  # the game draws another view there, so what is behind never shows
            finish = finish._replace(alpha_mode="opaque", color=(0.3, 0.3, 0.3, 1.0))
        double_sided = sprite or not cull.startswith("front")
        return finish._replace(double_sided=double_sided, is_decal="polygonoffset" in shader.general)

    def _unscripted(self, name: str, flags: int, contents: int) -> Finish:
        """An image of that name is all of it. Without one, the compiler's flags tell what the script said."""
        if flags & _NO_DRAW and not flags & _SKY:
            return Finish(name, hidden=True)
        if texture := self._images.find(name):
            return Finish(name, texture, lit=not flags & _SKY, sky="clouds" if flags & _SKY else None)
        if contents & _FOG and not contents & (_LAVA | _SLIME | _WATER):
            return Finish(name, hidden=True)
        finish = Finish(name, self._images.instead_of(name))
        if flags & _SKY:
            return plain_sky(name)
        if contents & (_WATER | _TRANSLUCENT) and not contents & _LAVA:
            return finish.faded(_UNKNOWN_OPACITY)._replace(lit=not flags & _NO_LIGHT_MAP)
        return finish._replace(lit=not contents & _LAVA)

    def _sky(self, name: str, shader: Shader, stages: list[Stage]) -> Finish:
        box = [*shader.general.get("skyparms", [[]])[-1], "-"][0]
        if box != "-" and (finish := self._sky_box(f"{box}_")):
            return finish
        for stage in stages:
            if stage.image and (texture := self._images.find(stage.image)):
                return Finish(name, texture, (*stage.color, 1.0), lit=False, sky="clouds")
        self._images.instead_of(name)
        return plain_sky(name)

    def _painted(self, name: str, stages: list[Stage]) -> Finish:
        paints = [stage for stage in stages if not stage.is_light]
        plain = [stage for stage in paints if not stage.is_ornament] or paints
        lit = any(stage.is_light or stage.vertex_lit for stage in stages)
        if not plain:
            return Finish(name)
        solid = any(stage.blend == "replace" and stage.cutoff is None for stage in stages)
        main = _main_stage(plain) if solid else plain[0]
        finish = Finish(name, self._texture(main), (*main.color, 1.0), lit=lit)
        if not solid and main.cutoff is not None and main.blend == "replace":
            finish = finish._replace(alpha_mode="mask", alpha_cutoff=main.cutoff)
        elif not solid:
            return self._see_through(finish, main)
        glows = [stage for stage in plain if stage.blend == "add" and stage is not main and stage.image]
        if lit and glows and self._images.find(glows[-1].image):
            return finish._replace(glow=self._texture(glows[-1]), glow_color=glows[-1].color)
        return finish

    def _see_through(self, finish: Finish, stage: Stage) -> Finish:
        finish = finish._replace(alpha_mode="blend")
        source = self._images.find(stage.image) if stage.image else None
        if source is None:
            return finish.faded(_UNKNOWN_OPACITY)
        if stage.blend == "blend":
            return finish.faded(stage.opacity)
        if (source, stage.blend) not in self._veils:
            self._veils[source, stage.blend] = self._veil(source, stage.blend)
        veil = _laid(self._veils[source, stage.blend], stage)
        if stage.blend not in _ADDING:
            return finish._replace(texture=veil)
        # Dimmer light covers less. A darker colour would cover as much, and darken what is behind.
        peak = max(*stage.color, 1e-3)
        opacity = peak**2.2 * (stage.opacity if stage.blend == "add by alpha" else 1)
        return finish._replace(
            texture=veil, color=(*(each / peak for each in stage.color), opacity), lit=False
        )

    def _veil(self, source: Texture, blend: Blend) -> Texture:
        """The image that, blended by its alpha, comes nearest to adding this one or multiplying by it."""
        self._images.afford(*source.size)
        pixels = source.pixels.astype(np.float32) / 255
        color = pixels[..., :3] * (pixels[..., 3:] if blend == "add by alpha" else 1)
        peak = np.maximum(np.maximum(color[..., :1], color[..., 1:2]), color[..., 2:])
        if blend in _ADDING:
            return Texture(np.concatenate([color / np.maximum(peak, 1e-3), peak**2.2], axis=2))
        if blend == "darken":
            return Texture(np.concatenate([0 * color, peak * pixels[..., 3:]], axis=2))
        return Texture(np.concatenate([color, np.minimum(1 - peak**2.2, 0.5)], axis=2))

    def _texture(self, stage: Stage) -> Texture | None:
        if not stage.image:
            return None
        texture = self._images.find(stage.image)
        return self._images.instead_of(stage.image) if texture is None else _laid(texture, stage)


def _main_stage(stages: list[Stage]) -> Stage:
    """Of a solid surface: the last that covers what is under it, or else the first."""
    covering = [
        stage
        for stage in stages
        if stage.image and stage.blend in ("replace", "blend") and stage.opacity > 0.5
    ]
    return covering[-1] if covering else next((stage for stage in stages if stage.image), stages[0])


def _laid(texture: Texture, stage: Stage) -> Texture:
    if stage.clamped:
        texture = texture._sampled(texture._sampling._replace(wrap_u="clamp", wrap_v="clamp"))
    return texture if stage.scale == (1, 1) else texture.mapped(scale=stage.scale)
