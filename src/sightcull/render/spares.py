"""The large textures of evicted levels, kept for the levels that are being loaded in their place.

A new texture is cleared whole before its first slice, which at 4096x4096 takes a software driver two frames.
"""

import wgpu

from sightcull.assets.content import texture_bytes


class Spares:
    def __init__(self) -> None:
        self._textures: list[wgpu.GPUTexture] = []
        self._limit = 0

    def limit(self, size: int) -> None:
        """They never take more than the scene has set aside for its loads."""
        self._limit = size
        while sum(map(_bytes_of, self._textures)) > size:
            self._textures.pop(0).destroy()

    def give(self, texture: wgpu.GPUTexture) -> None:
        self._textures.append(texture)
        self.limit(self._limit)

    def take(self, size: tuple[int, int], format: str, levels: int) -> wgpu.GPUTexture | None:
        for place, each in enumerate(self._textures):
            if (each.size[:2], each.format, each.mip_level_count) == (size, format, levels):
                return self._textures.pop(place)
        return None


def _bytes_of(texture: wgpu.GPUTexture) -> int:
    return texture_bytes(texture.size[:2], mipmaps=texture.mip_level_count > 1)
