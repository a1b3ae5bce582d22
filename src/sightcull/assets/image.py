"""Pixels behind a texture, in versions that never change once made."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.errors import BadTypeError, BadValueError, FormatError
from sightcull.geometry import checks

# Pillow can start outside programs for some other formats, which a downloaded file must not cause.
_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TGA")
# Enough for a renderer that draws now and then; one that is further behind uploads the whole image.
_REMEMBERED_EDITS = 32


class Region(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class ImageVersion:
    """An image at one moment. A frame holds these, so later updates do not reach it."""

    __slots__ = ("_encoded", "_pixels", "edits", "number", "size", "translucent")

    def __init__(
        self,
        pixels: NDArray[np.uint8],
        *,
        encoded: bytes | None = None,
        number: int = 0,
        edits: tuple[Region, ...] = (),
    ) -> None:
        self._pixels: NDArray[np.uint8] | None = checks.read_only(pixels)
        self._encoded = encoded
        self.size = (pixels.shape[1], pixels.shape[0])
        self.translucent = bool(pixels[..., 3].min() < 255)
        self.number = number
        self.edits = edits  # the regions that led to this version, the latest last

    def pixels(self) -> NDArray[np.uint8]:
        """Read-only (height, width, 4) RGBA, top row first."""
        pixels = self._pixels
        if pixels is None:
            assert self._encoded is not None
            return checks.read_only(decode(self._encoded))
        return pixels

    def drop_decoded(self) -> None:
        """Free the pixels, if they can be decoded again."""
        if self._encoded is not None:
            self._pixels = None

    def regions_since(self, number: int) -> tuple[Region, ...] | None:
        """What differs from version `number`, or None if that is not known."""
        steps = self.number - number
        return self.edits[len(self.edits) - steps :] if 0 <= steps <= len(self.edits) else None


class Image:
    """The identity that versions share, and that a renderer keys its copy on."""

    __slots__ = ("__weakref__", "current")

    def __init__(self, first: ImageVersion) -> None:
        self.current = first

    def replace(self, pixels: NDArray[np.uint8]) -> None:
        self.current = ImageVersion(pixels, number=self.current.number + 1)

    def patch(self, pixels: NDArray[np.uint8], x: int, y: int) -> None:
        old = self.current
        height, width = pixels.shape[:2]
        if x + width > old.size[0] or y + height > old.size[1]:
            raise BadValueError(
                f"{width}x{height} pixels at ({x}, {y}) do not fit in a {old.size[0]}x{old.size[1]} texture"
            )
        patched = old.pixels().copy()
        patched[y : y + height, x : x + width] = pixels
        edits = (*old.edits, Region(x, y, width, height))[-_REMEMBERED_EDITS:]
        self.current = ImageVersion(patched, number=old.number + 1, edits=edits)


def declared_size(encoded: bytes) -> tuple[int, int]:
    """Width and height from an image file's header alone, before any pixel is allocated."""
    with _opened(encoded) as picture:
        return picture.width, picture.height


def decode(encoded: bytes) -> NDArray[np.uint8]:
    """RGBA pixels from the bytes of an image file."""
    with _opened(encoded) as picture:
        if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            return rgba_pixels((np.asarray(picture) >> 8).astype(np.uint8))
        return np.asarray(picture.convert("RGBA"))


@contextmanager
def _opened(encoded: bytes) -> Iterator[Any]:
    from PIL import Image as Pillow  # here, because scenes without image files should not wait for it
    from PIL import UnidentifiedImageError

    try:
        with warnings.catch_warnings():
            # Pillow warns from 89 million pixels, which scans reach, and refuses twice that.
            warnings.simplefilter("ignore", Pillow.DecompressionBombWarning)
            opened = Pillow.open(io.BytesIO(encoded), formats=_FORMATS)
        with opened as picture:
            yield picture
    except UnidentifiedImageError:
        raise FormatError(f"the image is damaged or is none of {', '.join(_FORMATS)}") from None
    except Exception as error:  # Pillow's parsers let out almost any type for damaged bytes
        raise FormatError(f"the image cannot be decoded: {error}") from error


def rgba_pixels(value: Any) -> NDArray[np.uint8]:
    """A checked RGBA copy of a grey, RGB or RGBA array of bytes, or of floats in 0..1."""
    shapes = ((None, None), (None, None, 1), (None, None, 3), (None, None, 4))
    given = checks.shaped_array(value, "pixels", *shapes)
    if given.size == 0:
        raise BadValueError(f"pixels must not be empty, but have shape {given.shape}")
    if given.dtype.kind == "b":
        raise BadTypeError("pixels must be integers in 0..255 or floats in 0..1, not booleans")
    if given.dtype != np.uint8:
        top = 1 if given.dtype.kind == "f" else 255
        if not (given.min() >= 0 and given.max() <= top):
            found = f"{given.min()} to {given.max()}"
            raise BadValueError(f"pixels of type {given.dtype} must be between 0 and {top}, not {found}")
        given = np.rint(given * (255 / top))
    given = np.atleast_3d(given)
    if given.shape[2] == 4:
        return given.astype(np.uint8, order="C")
    pixels = np.full((*given.shape[:2], 4), 255, np.uint8)
    pixels[..., :3] = given
    return pixels
