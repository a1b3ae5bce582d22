"""Materials as uniform buffers and bind groups."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull.assets.image import ImageVersion
from sightcull.assets.material import COLOR_MAPS, MaterialValues, MaterialVersion
from sightcull.assets.texture import Sampling, Texture
from sightcull.geometry.color import to_linear
from sightcull.render.asset_cache import AssetCache, Copy
from sightcull.render.device import Gpu
from sightcull.render.images import Images, ImageUse
from sightcull.render.programs import bind_group
from sightcull.render.uploader import Ration, Uploader, shader_floats
from sightcull.render.variants import MAPS, MaterialStyle

_BASE_MAP = MAPS.index("BASE_MAP")


class _Map(NamedTuple):
    place: int
    view: wgpu.GPUTextureView
    sampling: Sampling
    uv_matrix: tuple[float, ...]
    uv_set: int


class MaterialCopy(Copy):
    style: MaterialStyle
    uniforms: wgpu.GPUBuffer = None
    bindings: wgpu.GPUBindGroup = None

    def destroy(self) -> None:
        if self.uniforms is not None:
            self.uniforms.destroy()


class Materials(AssetCache[MaterialCopy]):
    def __init__(self, gpu: Gpu, uploader: Uploader, images: Images) -> None:
        super().__init__(MaterialCopy)
        self._gpu = gpu
        self._uploader = uploader
        self._images = images

    def copy_of(self, material: MaterialVersion) -> MaterialCopy:
        values = material.values
        maps = self._maps(material) if any(material.images) else []
        # The textures are left out, so that one that the material has let go of can die.
        version = values[: -len(MAPS)], maps
        copy = self.claim(material.material, version)
        if copy.version != version:
            copy.version = None
            self._upload(copy, values, maps)
            copy.version = version
        return copy

    def send_ahead(self, material: MaterialVersion, ration: Ration) -> bool:
        """Returns whether the GPU has all of its images."""
        return all(
            self._images.send_ahead(texture._image, image, use, ration)
            for _, texture, image, use in _uses(material)
        )

    def _maps(self, material: MaterialVersion) -> list[_Map]:
        maps = []
        for place, texture, image, use in _uses(material):
            view = self._images.copy_of(texture._image, image, use).view
            maps.append(_Map(place, view, texture._sampling, texture._uv_matrix, texture._uv_set))
        return maps

    def _upload(self, copy: MaterialCopy, values: MaterialValues, maps: list[_Map]) -> None:
        copy.style = MaterialStyle(
            maps=tuple(used.place for used in maps),
            unlit=values.unlit,
            masked=values.alpha_mode == "mask",
            ignores_alpha=values.alpha_mode == "opaque",
            premultiplied=values.texture is not None and _hides_clear_texels(values),
            double_sided=values.double_sided,
        )
        if copy.uniforms is None:
            copy.uniforms = self._uploader.new_buffer(_uniforms(values, maps), "UNIFORM")
        else:
            self._uploader.write_buffer(copy.uniforms, _uniforms(values, maps))
        programs = self._gpu.programs
        resources: dict[int, Any] = {0: copy.uniforms}
        for used in maps:
            resources[1 + 2 * used.place] = used.view
            resources[2 + 2 * used.place] = programs.sampler(used.sampling)
        copy.bindings = bind_group(self._gpu.device, programs.material_layout(copy.style.maps), resources)


def _uses(material: MaterialVersion) -> Iterator[tuple[int, Texture, ImageVersion, ImageUse]]:
    textures = material.values.textures
    for place, texture in enumerate(textures[:1] if material.values.unlit else textures):
        image = material.images[place]
        if texture is not None and image is not None:
            premultiplied = place == _BASE_MAP and _hides_clear_texels(material.values)
            yield place, texture, image, ImageUse(place in COLOR_MAPS, premultiplied, texture.mipmaps)


def _hides_clear_texels(values: MaterialValues) -> bool:
    """If so, their colour must not be filtered into their neighbours. "auto" blends any image with some."""
    return values.alpha_cutoff > 0 if values.alpha_mode == "mask" else values.alpha_mode != "opaque"


def _uniforms(values: MaterialValues, maps: list[_Map]) -> NDArray[np.float32]:
    """`Material` of material.wgsl."""
    color, emissive = to_linear([values.color[:3], values.emissive[:3]])
    rows = np.zeros((4 + 2 * len(MAPS), 4))
    rows[0] = *color, values.color[3]
    rows[1] = *(emissive * values.emissive_strength), values.alpha_cutoff
    rows[2] = values.metallic, values.roughness, values.normal_scale, values.occlusion_strength
    rows[-1, 0] = values.light_strength
    for used in maps:
        rows[3 + 2 * used.place] = *used.uv_matrix[:3], used.uv_set
        rows[4 + 2 * used.place, :3] = used.uv_matrix[3:]
    return shader_floats(rows)
