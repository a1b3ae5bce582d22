"""Images as textures, updated only where they changed."""

import warnings
import weakref

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull.assets.image import Image, ImageVersion, Region
from sightcull.errors import SightcullWarning
from sightcull.geometry.color import to_linear, to_srgb
from sightcull.render.asset_cache import AssetCache, Copy
from sightcull.render.device import Gpu
from sightcull.render.programs import bind_group, color_attachment
from sightcull.render.uploader import Uploader


class ImageCopy(Copy):
    version: int | None
    texture: wgpu.GPUTexture = None
    view: wgpu.GPUTextureView = None

    def destroy(self) -> None:
        if self.texture is not None:
            self.texture.destroy()
        self.texture = self.view = None


class Images(AssetCache[ImageCopy]):
    def __init__(self, gpu: Gpu, uploader: Uploader) -> None:
        super().__init__(ImageCopy)
        self._gpu = gpu
        self._uploader = uploader
        self._uploaded: list[ImageVersion] = []
        self._warned: weakref.WeakSet[Image] = weakref.WeakSet()

    def view_of(self, image: Image, version: ImageVersion, srgb: bool, mipmaps: bool) -> wgpu.GPUTextureView:
        # Colour and data need a copy each: their mipmaps differ, and GL cannot view one as the other.
        copy = self.claim(image, version.number, kind=(srgb, mipmaps))
        if copy.version != version.number:
            regions = None if copy.version is None else version.regions_since(copy.version)
            pixels = version.pixels()
            if max(version.size) > self._gpu.max_texture_size:
                self._warn_of_size(image, version)
                pixels, regions = _shrunk(pixels, self._gpu.max_texture_size, srgb), None
            copy.version = None
            self._upload(copy, pixels, regions, srgb, mipmaps)
            copy.version = version.number
            self._uploaded.append(version)
        return copy.view

    def end_picture(self) -> None:
        # Not sooner, or an image that serves as colour and as data would be decoded again at once.
        while self._uploaded:
            self._uploaded.pop().drop_decoded()
        super().end_picture()

    def _warn_of_size(self, image: Image, version: ImageVersion) -> None:
        if image not in self._warned:
            self._warned.add(image)
            message = (
                f"a {version.size[0]}x{version.size[1]} texture is scaled down, because "
                f"{self._gpu.name} allows at most {self._gpu.max_texture_size} pixels a side"
            )
            warnings.warn(message, SightcullWarning, stacklevel=2)

    def _upload(
        self,
        copy: ImageCopy,
        pixels: NDArray[np.uint8],
        regions: tuple[Region, ...] | None,
        srgb: bool,
        mipmaps: bool,
    ) -> None:
        height, width = pixels.shape[:2]
        if copy.texture is None or copy.texture.size != (width, height, 1):
            copy.destroy()
            copy.texture = self._gpu.device.create_texture(
                size=(width, height, 1),
                format="rgba8unorm-srgb" if srgb else "rgba8unorm",
                mip_level_count=max(width, height).bit_length() if mipmaps else 1,
                usage="TEXTURE_BINDING|COPY_DST|RENDER_ATTACHMENT",
            )
            copy.view = copy.texture.create_view()
        changed = set(regions or ())
        if not 0 < sum(region.width * region.height for region in changed) < width * height:
            changed = {Region(0, 0, width, height)}
        for x, y, across, down in changed:
            self._uploader.write_texture(copy.texture, pixels[y : y + down, x : x + across], x, y)
        if copy.texture.mip_level_count > 1:
            self._make_mipmaps(copy.texture, changed)

    def _make_mipmaps(self, texture: wgpu.GPUTexture, changed: set[Region]) -> None:
        device = self._gpu.device
        pipeline = self._gpu.programs.screen("mipmap", frozenset(), texture.format)
        layout = pipeline.get_bind_group_layout(0)
        levels = [
            texture.create_view(base_mip_level=level, mip_level_count=1)
            for level in range(texture.mip_level_count)
        ]
        boxes = np.array(list(changed))
        low, high = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
        size = np.array(texture.size[:2])
        encoder = device.create_command_encoder()
        for level in range(1, len(levels)):
            # A texel of an odd-sized level also feeds the neighbours of the one that it halves to.
            size = np.maximum(size // 2, 1)
            low, high = np.maximum(low // 2 - 1, 0), np.minimum(high // 2 + 1, size)
            drawing = encoder.begin_render_pass(color_attachments=color_attachment(levels[level], None))
            drawing.set_pipeline(pipeline)
            drawing.set_bind_group(0, bind_group(device, layout, {0: levels[level - 1]}))
            drawing.set_scissor_rect(*low.tolist(), *(high - low).tolist())
            drawing.draw(3)
            drawing.end()
        device.queue.submit([encoder.finish()])


def _shrunk(pixels: NDArray[np.uint8], limit: int, srgb: bool) -> NDArray[np.uint8]:
    """Each side that is above `limit` divided by a whole number, a row at a time to bound the memory."""
    rows, columns = (
        np.linspace(0, side, -(-side // -(-side // limit)) + 1).round().astype(int)
        for side in pixels.shape[:2]
    )
    linear = to_linear(np.arange(256, dtype=np.float32) / 255)
    small = np.empty((len(rows) - 1, len(columns) - 1, 4), np.uint8)
    for row in range(len(small)):
        band = pixels[rows[row] : rows[row + 1]]
        values = band / np.float32(255)
        if srgb:
            values[..., :3] = linear[band[..., :3]]
        means = np.add.reduceat(values.mean(axis=0), columns[:-1]) / np.diff(columns)[:, None]
        if srgb:
            means[:, :3] = to_srgb(means[:, :3])
        small[row] = np.rint(means * 255)
    return small
