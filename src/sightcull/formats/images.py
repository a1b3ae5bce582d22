"""An image file as a texture, within the limits of a load."""

from sightcull.assets.image import ImageVersion, decode
from sightcull.assets.texture import Texture
from sightcull.formats.allowance import Allowance


def decoded_texture(encoded: bytes, allowance: Allowance) -> Texture:
    width, height = allowance.image_size(encoded)
    allowance.spend(4 * width * height, f"{width}x{height} pixels")
    return Texture._of(ImageVersion(decode(encoded, any_size=True), encoded=encoded))
