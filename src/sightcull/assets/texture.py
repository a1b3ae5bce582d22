"""An image and the way it is laid on a surface."""

import copy
import math
import os
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull.assets.image import Image, ImageVersion, decode, rgba_pixels
from sightcull.errors import FormatError, MissingFileError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec2, VectorLike, vec2

Filter: TypeAlias = Literal["linear", "nearest"]
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]


class Sampling(NamedTuple):
    magnify: Filter
    minify: Filter
    between_mipmaps: Filter | None  # None reads the full-size image only
    wrap_u: Wrap
    wrap_v: Wrap


class Texture:
    """An image for a material or billboard.

    `source` is an image file's path or bytes, or an array of shape (height, width), (height, width, 3) or
    (height, width, 4), top row first, holding integers in 0..255 or floats in 0..1. `wrap` is one mode, or
    one for U and one for V.
    """

    __slots__ = ("_image", "_offset", "_rotation", "_sampling", "_scale", "_uv_matrix", "_uv_set")

    def __init__(
        self,
        source: ArrayLike | bytes | str | os.PathLike[str],
        *,
        filter: Filter = "linear",
        wrap: Wrap | tuple[Wrap, Wrap] = "repeat",
        mipmaps: bool = True,
    ) -> None:
        self._set_up(filter, wrap, mipmaps)
        self._image = Image(_first_version(source))

    def _set_up(self, filter: Filter, wrap: Wrap | tuple[Wrap, Wrap], mipmaps: bool) -> None:
        checks.choice(filter, "filter", ("linear", "nearest"))
        wraps = wrap if isinstance(wrap, tuple | list) and len(wrap) == 2 else (wrap, wrap)
        wrap_u, wrap_v = (checks.choice(mode, "wrap", ("repeat", "clamp", "mirror")) for mode in wraps)
        between_mipmaps = filter if checks.flag(mipmaps, "mipmaps") else None
        self._sampling = Sampling(filter, filter, between_mipmaps, wrap_u, wrap_v)
        self._lay_out((0, 0), 0, (1, 1), 0)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self._image.current.size

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """The image as a read-only (height, width, 4) array."""
        return self._image.current.pixels()

    @property
    def filter(self) -> Filter:
        """The filter. A glTF file may have another for shrinking; this is the one for enlarging."""
        return self._sampling.magnify

    @property
    def wrap(self) -> tuple[Wrap, Wrap]:
        """The wrap modes for U and for V."""
        return self._sampling.wrap_u, self._sampling.wrap_v

    @property
    def mipmaps(self) -> bool:
        """Whether smaller copies of the image are read at a distance."""
        return self._sampling.between_mipmaps is not None

    @property
    def offset(self) -> Vec2:
        """What is added to U and V. `mapped` gives a texture with another."""
        return self._offset

    @property
    def rotation(self) -> float:
        """The angle by which the image is turned clockwise, in radians."""
        return self._rotation

    @property
    def scale(self) -> Vec2:
        """What U and V are multiplied by."""
        return self._scale

    @property
    def uv_set(self) -> int:
        """0 for a mesh's `uvs`, or 1 for its `uvs2`."""
        return self._uv_set

    def update(self, pixels: ArrayLike, *, at: tuple[int, int] | None = None) -> None:
        """Replace the image, or with `at=(x, y)` the part that starts there. Earlier frames keep the old."""
        if at is None:
            self._image.replace(rgba_pixels(pixels))
        else:
            checks.numbers(at, "at", 2)
            x, y = (checks.integer(value, "at", low=0) for value in at)
            self._image.patch(rgba_pixels(pixels), x, y)

    def mapped(
        self,
        *,
        offset: VectorLike | None = None,
        rotation: float | None = None,
        scale: VectorLike | None = None,
        uv_set: int | None = None,
    ) -> Self:
        """A texture that shares this image, updates included, and lays it out another way.

        The mesh's `uvs` (or `uvs2`, if `uv_set` is 1) are scaled, rotated and then offset, as glTF does it.
        An argument that is left out keeps this texture's value, and one that is given replaces it.
        """
        other = copy.copy(self)
        other._lay_out(
            self._offset if offset is None else offset,
            self._rotation if rotation is None else rotation,
            self._scale if scale is None else scale,
            self._uv_set if uv_set is None else uv_set,
        )
        return other

    def _lay_out(self, offset: VectorLike, rotation: float, scale: VectorLike, uv_set: int) -> None:
        self._offset = offset_u, offset_v = vec2(offset, "offset")
        self._scale = scale_u, scale_v = vec2(scale, "scale")
        self._rotation = checks.number(rotation, "rotation")
        self._uv_set = checks.integer(uv_set, "uv_set", low=0, high=1)
        cos, sin = math.cos(self._rotation), math.sin(self._rotation)
        # Two rows that multiply (u, v, 1).
        self._uv_matrix = (cos * scale_u, sin * scale_v, offset_u, -sin * scale_u, cos * scale_v, offset_v)

    @classmethod
    def _of(cls, version: ImageVersion) -> Self:
        return cls(cast(Any, version))

    def _sampled(self, sampling: Sampling) -> Self:
        """A texture that shares this image and filters or wraps it another way."""
        other = copy.copy(self)
        other._sampling = sampling
        return other

    def __repr__(self) -> str:
        return f"<Texture {self.size[0]}x{self.size[1]}>"


def optional_filter(value: Any) -> Filter | None:
    return None if value is None else checks.choice(value, "filter", ("linear", "nearest"))


def texel_at(coordinate: float, size: int, wrap: str) -> int:
    """The row or column that a coordinate reads, where 0 to 1 is the whole image."""
    if wrap == "repeat":
        coordinate %= 1
    elif wrap == "mirror":
        coordinate = 1 - abs(coordinate % 2 - 1)
    return int(min(max(coordinate * size, 0), size - 1))


def _first_version(source: Any) -> ImageVersion:
    if isinstance(source, ImageVersion):
        return source
    if isinstance(source, bytes | bytearray):
        return ImageVersion(decode(bytes(source)), encoded=bytes(source))
    if isinstance(source, str | os.PathLike):
        try:
            return _first_version(Path(source).read_bytes())
        except FileNotFoundError:
            raise MissingFileError(f"{source}: no such file") from None
        except (OSError, ValueError) as error:
            raise FormatError(f"{source}: {getattr(error, 'strerror', None) or error}") from error
    if hasattr(source, "getpalette"):  # a Pillow image, whose palette numbers would pass for grey
        source = source.convert("RGBA")
    return ImageVersion(rgba_pixels(source))
