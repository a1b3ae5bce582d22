"""Images as textures, updated only where they changed."""

import warnings
import weakref
from typing import NamedTuple

import numpy as np
import wgpu
from numpy.typing import NDArray

from sightcull.assets.content import texture_bytes
from sightcull.assets.image import Image, ImageVersion
from sightcull.assets.patchwork import Region
from sightcull.errors import SightcullWarning
from sightcull.render.asset_cache import AssetCache, Copy
from sightcull.render.device import Gpu
from sightcull.render.flat.sheets import Cell, Sheets
from sightcull.render.insets import Held
from sightcull.render.mipmaps import update_mipmaps
from sightcull.render.shrinking import Shrinker
from sightcull.render.spares import Spares
from sightcull.render.texels import premultiply
from sightcull.render.uploader import Ration, Uploader

# A write takes about as long as sending this many texels, so very many small ones lose to one of everything.
_TEXELS_A_WRITE = 4096
_LARGE = 2048**2
_WRITES_ALWAYS_ALLOWED = 4096
_MOST_STALE = 4096  # regions that wait for mipmaps which may never be read


class ImageUse(NamedTuple):
    """Each use needs a copy of its own: texels or mipmaps differ, and GL cannot view colour as data."""

    srgb: bool
    premultiplied: bool
    mipmaps: bool
    flat: bool = False  # for 2D


class ImageCopy(Copy):
    version: int | Held | None
    texture: wgpu.GPUTexture = None
    view: wgpu.GPUTextureView = None
    size = (0, 0)
    cell: Cell | None = None  # in 2D: the part of the texture that is its own
    heir: Spares | None = None  # who gets the texture afterwards
    stale: list[Region]  # in 2D: where its mipmaps are out of date
    unsent: tuple[int, NDArray[np.uint8]] | None = None  # while it goes in slices: a version's last rows

    @property
    def corner(self) -> tuple[int, int]:
        return (0, 0) if self.cell is None else self.cell.corner

    def destroy(self) -> None:
        memory = self.texture if self.cell is None else self.cell
        heir, self.heir = self.heir, None
        self.texture = self.view = self.cell = self.unsent = None
        if memory is not None and heir is not None:
            heir.give(memory)
        elif memory is not None:
            memory.destroy()


class Images(AssetCache[ImageCopy]):
    def __init__(self, gpu: Gpu, uploader: Uploader) -> None:
        super().__init__(ImageCopy)
        self._gpu = gpu
        self._uploader = uploader
        self._sheets, self.spares = Sheets(gpu.device), Spares()
        self._uploaded: list[ImageVersion] = []
        self._warned: weakref.WeakSet[Image] = weakref.WeakSet()
        self.insets: dict[Image, Held] = {}  # of the list that is being prepared

    def copy_of(self, image: Image, version: ImageVersion, use: ImageUse) -> ImageCopy:
        if image in self.insets:
            return self._copy_of_inset(image, use, premultiply=use.premultiplied and version.translucent)
        copy = self.claim(image, version.number, kind=use)
        if copy.version != version.number:
            changed = version.differences(copy.version) if isinstance(copy.version, int) else None
            shrinker = self._shrinker(image, version, use)
            copy.version = copy.unsent = None
            if changed is None or _too_scattered(changed, version.size):
                changed = [self._write_whole(copy, version, use, shrinker)]
            else:
                changed = self._write_parts(copy, version, use, shrinker, changed)
            self._follow_in_mipmaps(copy, use, changed)
            copy.version = version.number
            self._uploaded.append(version)
        return copy

    def _copy_of_inset(self, image: Image, use: ImageUse, *, premultiply: bool) -> ImageCopy:
        held = self.insets[image]
        copy = self.claim(image, held, kind=use)
        if copy.version is not held:
            copy.version = None
            self._fit(copy, held.size, use, is_streamed=False)
            held.write(self._gpu, copy.texture, copy.corner, premultiply=premultiply)
            self._follow_in_mipmaps(copy, use, [Region(0, 0, *held.size)])
            copy.version = held
        return copy

    def _follow_in_mipmaps(self, copy: ImageCopy, use: ImageUse, changed: list[Region]) -> None:
        if use.flat:
            copy.stale += changed
            if len(copy.stale) > _MOST_STALE:
                copy.stale = [Region(0, 0, *copy.size)]
        elif copy.texture.mip_level_count > 1:
            update_mipmaps(self._gpu, self._uploader, copy.texture, changed)

    def send_ahead(self, image: Image, version: ImageVersion, use: ImageUse, ration: Ration) -> bool:
        """Send the next rows of an image that no picture shows yet. Returns whether the GPU has it all."""
        copy, (width, height) = self.claim(image, version.number, kind=use), version.size
        if copy.version is not None or max(width, height) > self._gpu.max_texture_size:
            return True  # it is there, or only `copy_of` knows how to get it there
        rows = copy.unsent[1] if copy.unsent is not None and copy.unsent[0] == version.number else None
        count = ration(height if rows is None else len(rows), 4 * width)
        if not count:
            return False
        if rows is None:
            rows = version.pixels()
            copy.destroy()
            self._make_room(copy, version.size, use, version.is_streamed)
        top = height - len(rows)
        self._uploader.write_texture(copy.texture, _texels(rows[:count], version, use), 0, top)
        if copy.texture.mip_level_count > 1:
            update_mipmaps(self._gpu, self._uploader, copy.texture, [Region(0, top, width, count)])
        if count < len(rows):
            copy.unsent = version.number, rows[count:]
        else:
            copy.unsent, copy.version = None, version.number
        return copy.version is not None

    def end_picture(self) -> None:
        # Not sooner, or an image that serves as colour and as data would be decoded again at once.
        while self._uploaded:
            self._uploaded.pop().drop_decoded()
        self.insets = {}
        super().end_picture()

    def destroy(self) -> None:
        self.spares.limit(0)
        super().destroy()
        self._sheets.destroy()

    def _shrinker(self, image: Image, version: ImageVersion, use: ImageUse) -> Shrinker | None:
        """None if the image fits the device."""
        if max(version.size) <= self._gpu.max_texture_size:
            return None
        if image not in self._warned:
            self._warned.add(image)
            message = (
                f"a {version.size[0]}x{version.size[1]} texture is scaled down, because "
                f"{self._gpu.name} allows at most {self._gpu.max_texture_size} pixels a side"
            )
            warnings.warn(message, SightcullWarning, stacklevel=2)
        return Shrinker(version.size, self._gpu.max_texture_size, srgb=use.srgb, by_alpha=use.flat)

    def _write_parts(
        self,
        copy: ImageCopy,
        version: ImageVersion,
        use: ImageUse,
        shrinker: Shrinker | None,
        changed: list[Region],
    ) -> list[Region]:
        """Returns where the texture has changed."""
        regions = changed if shrinker is None else list(map(shrinker.texels_of, changed))
        sources = changed if shrinker is None else map(shrinker.pixels_of, regions)
        for region, pixels in zip(regions, version.read(sources), strict=True):
            texels = _texels(pixels, version, use)
            if shrinker is not None:
                texels = shrinker.shrink(texels, region)
            x, y = copy.corner[0] + region.x, copy.corner[1] + region.y
            self._uploader.write_texture(copy.texture, texels, x, y)
        return regions

    def _write_whole(
        self, copy: ImageCopy, version: ImageVersion, use: ImageUse, shrinker: Shrinker | None
    ) -> Region:
        texels = _texels(version.pixels(), version, use)
        if shrinker is not None:
            texels = shrinker.shrink(texels, Region(0, 0, *shrinker.size))
        size = texels.shape[1], texels.shape[0]
        self._fit(copy, size, use, is_streamed=version.is_streamed)
        self._uploader.write_texture(copy.texture, texels, *copy.corner)
        return Region(0, 0, *size)

    def _fit(self, copy: ImageCopy, size: tuple[int, int], use: ImageUse, *, is_streamed: bool) -> None:
        """Before all of it is written."""
        if copy.texture is None or copy.size != size:
            copy.destroy()
            self._make_room(copy, size, use, is_streamed)
        copy.stale = []

    def _make_room(self, copy: ImageCopy, size: tuple[int, int], use: ImageUse, is_streamed: bool) -> None:
        copy.size = size
        if use.flat:
            copy.cell = self._sheets.new_cell(size, use.mipmaps)
            copy.texture = copy.cell.sheet.texture
            return
        format, levels = (
            "rgba8unorm-srgb" if use.srgb else "rgba8unorm",
            max(size).bit_length() if use.mipmaps else 1,
        )
        layers = 1
        if is_streamed and size[0] * size[1] >= _LARGE:
            self._gpu.device.queue.submit([])  # which frees what has been destroyed
            layers = self._gpu.layers_to_be_freed(texture_bytes(size, mipmaps=use.mipmaps))
            copy.heir, copy.texture = self.spares, self.spares.take(size, format, levels)
        copy.texture = copy.texture or self._gpu.device.create_texture(
            size=(*size, layers),
            format=format,
            mip_level_count=levels,
            usage="TEXTURE_BINDING|COPY_DST|RENDER_ATTACHMENT",
        )
        copy.view = copy.texture.create_view(dimension="2d", array_layer_count=1)


def _too_scattered(changed: list[Region], size: tuple[int, int]) -> bool:
    return len(changed) > max(_WRITES_ALWAYS_ALLOWED, size[0] * size[1] // _TEXELS_A_WRITE)


def _texels(pixels: NDArray[np.uint8], version: ImageVersion, use: ImageUse) -> NDArray[np.uint8]:
    return premultiply(pixels) if use.premultiplied and version.translucent else pixels
