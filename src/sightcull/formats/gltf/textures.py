"""Images, each checked by decoding it, and the samplers and transforms that lay them on a surface."""

from collections.abc import Mapping
from typing import TypeVar

from sightcull.assets.image import ImageVersion, decode
from sightcull.assets.texture import Filter, Sampling, Texture, Wrap
from sightcull.errors import FormatError
from sightcull.formats.allowance import PASSING_SHARE
from sightcull.formats.gltf import schema
from sightcull.formats.gltf.buffers import Buffers
from sightcull.formats.gltf.schema import Sampler, TextureUse
from sightcull.formats.gltf.source import Source, look_up, with_file_name

T = TypeVar("T")

# Small scenes keep their pixels for the first draw. Beyond this, decoding twice is the lesser cost.
KEPT_PIXEL_BYTES = 128 * 2**20

_KTX2_MAGIC = b"\xabKTX 20\xbb"
WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
# Within a level, and between mipmaps.
FILTERS: dict[int, tuple[Filter, Filter | None]] = {
    9987: ("linear", "linear"),
    9986: ("nearest", "linear"),
    9985: ("linear", "nearest"),
    9984: ("nearest", "nearest"),
    9729: ("linear", None),
    9728: ("nearest", None),
}


def image_of(texture: schema.Texture) -> int | None:
    webp = texture.extensions.webp.source
    return texture.source if webp is None else webp


def has_mipmaps(sampler: Sampler | None) -> bool:
    return sampler is None or sampler.min_filter not in FILTERS or FILTERS[sampler.min_filter][1] is not None


class Textures:
    def __init__(self, source: Source, buffers: Buffers, known: Mapping[int, Texture | None]) -> None:
        self._source = source
        self._buffers = buffers
        self.images = dict(known)
        self._kept_bytes = 0

    def get(self, use: TextureUse, uv_set: int, referrer: str) -> Texture | None:
        """The texture, or None if it has no image of a kind that can be decoded."""
        texture = look_up(self._source.gltf.textures, "textures", use.index, referrer)
        place = f"textures[{use.index}]"
        webp, basisu = texture.extensions.webp.source, texture.extensions.basisu
        for choice in (texture.source, webp, basisu.source if basisu else None):
            if choice is not None:
                look_up(self._source.gltf.images, "images", choice, place)
        index = image_of(texture)
        if index is None:
            lack = "its only image is KTX2" if basisu else "it has no supported image"
            self._source.warnings.add(place, f"{lack}, so it is left out")
            return None
        if index not in self.images:
            self.images[index] = self._image(index, packed=self._source.as_level)
        image = self.images[index]
        if image is None:
            return None
        transform = use.extensions.transform
        return image._sampled(self._sampling(texture.sampler, f"{place}.sampler")).mapped(
            offset=transform.offset, rotation=transform.rotation, scale=transform.scale, uv_set=uv_set
        )

    def keep_packed(self, index: int) -> None:
        """Read an image for levels that are yet to be loaded, unless it has been read."""
        if index not in self.images:
            self.images[index] = self._image(index, packed=True)

    def _sampling(self, index: int | None, referrer: str) -> Sampling:
        samplers = self._source.gltf.samplers
        sampler = Sampler() if index is None else look_up(samplers, "samplers", index, referrer)

        def meaning(code: int, meanings: dict[int, T]) -> T:
            if code in meanings:
                return meanings[code]
            self._source.warnings.add(f"samplers[{index}]", "an unknown filter or wrap gets the default")
            return next(iter(meanings.values()))

        magnify, _ = meaning(sampler.mag_filter, FILTERS)
        wraps = meaning(sampler.wrap_s, WRAPS), meaning(sampler.wrap_t, WRAPS)
        return Sampling(magnify, *meaning(sampler.min_filter, FILTERS), *wraps)

    def _image(self, index: int, *, packed: bool) -> Texture | None:
        image = self._source.gltf.images[index]
        place = f"images[{index}]"
        if image.buffer_view is not None:
            encoded = bytes(self._buffers.view(image.buffer_view, f"{place}.bufferView"))
        elif image.uri:
            encoded = self._source.fetch(image.uri, place)
            place = with_file_name(place, image.uri)
        else:
            raise FormatError(f"{place}: it has neither a uri nor a bufferView")
        if encoded.startswith(_KTX2_MAGIC):
            self._source.warnings.add(place, "KTX2 is not decoded, so the image is left out")
            return None
        try:
            return self._texture(encoded, packed=packed)
        except FormatError as error:
            raise type(error)(f"{place}: {error}") from error.__cause__

    def _texture(self, encoded: bytes, *, packed: bool) -> Texture:
        width, height = self._source.allowance.image_size(encoded)
        size = 4 * width * height
        kept = size if not packed and self._kept_bytes + size <= KEPT_PIXEL_BYTES else 0
        self._source.allowance.spend(
            len(encoded) + (kept or int(PASSING_SHARE * size)), f"{width}x{height} pixels"
        )
        if packed:
            return Texture._of(ImageVersion.packed(encoded))
        version = ImageVersion(decode(encoded, any_size=True), encoded=encoded)
        self._kept_bytes += kept
        if not kept:
            version.drop_decoded()
        return Texture._of(version)
