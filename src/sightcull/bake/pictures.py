"""What materials read from each image, and the file format that keeps it."""

import io
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from sightcull.assets.content import Part
from sightcull.assets.image import Image
from sightcull.assets.material import Material

_COLOR_QUALITY, _DATA_QUALITY = 92, 95
# Below this, the halved chroma of neighbouring UV islands would mix visibly, to save a few kilobytes.
_SMALLEST_SUBSAMPLED = 1024
_LARGEST_JPEG = 65_500
# JPEG's blocks would smear a palette, where each texel is a colour of its own, and PNG is smaller there too.
_MOST_LOSSLESS_PIXELS = 32 * 32


class Role(NamedTuple):
    """An image can be read in several ways at once."""

    color: bool = False  # as sRGB
    alpha: bool = False
    solid: bool = False  # with no regard to alpha, so that the colour of clear texels shows
    normal: bool = False
    data: bool = False
    crisp: bool = False  # with the nearest filter, as pixel art is


def reads_alpha(material: Material) -> bool:
    """Whether its texture makes it translucent anywhere."""
    texture = material.texture
    return texture is not None and material.alpha_mode != "opaque" and texture._image.current.translucent


def image_roles(parts: Iterable[Part]) -> dict[Image, Role]:
    roles: dict[Image, Role] = {}
    for _, material in parts:
        if material is None:
            continue
        for texture, role in (
            (material.texture, Role(color=True, alpha=material.alpha_mode != "opaque")),
            (material.metallic_roughness_texture, Role(data=True)),
            (material.normal_texture, Role(normal=True)),
            (material.occlusion_texture, Role(data=True)),
            (material.emissive_texture, Role(color=True)),
        ):
            if texture is not None:
                role = role._replace(solid=not role.alpha, crisp=texture.filter == "nearest")
                both = roles.get(texture._image, role), role
                roles[texture._image] = Role(*map(any, zip(*both, strict=True)))
    return roles


def mime_type(encoded: bytes) -> str | None:
    """None for a format that plain glTF lacks."""
    if encoded.startswith(b"\x89PNG"):
        return "image/png"
    return "image/jpeg" if encoded.startswith(b"\xff\xd8") else None


def encode(pixels: NDArray[np.uint8], role: Role) -> bytes:
    """RGBA pixels as JPEG, or as PNG where that would lose too much."""
    picture, file = Pillow.fromarray(pixels), io.BytesIO()
    width, height = picture.size
    if role.alpha and pixels[..., 3].min() < 255:
        picture.save(file, "PNG")
    elif role.crisp or width * height <= _MOST_LOSSLESS_PIXELS or max(width, height) > _LARGEST_JPEG:
        picture.convert("RGB").save(file, "PNG")
    else:
        is_data = role.normal or role.data
        halves_chroma = not is_data and max(width, height) >= _SMALLEST_SUBSAMPLED
        picture.convert("RGB").save(
            file,
            "JPEG",
            quality=_DATA_QUALITY if is_data else _COLOR_QUALITY,
            subsampling="4:2:0" if halves_chroma else "4:4:4",
        )
    return file.getvalue()
