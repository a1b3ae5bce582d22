"""A font at one size: the only place that calls Pillow to measure or draw text.

A *unit* is a string that is drawn as one image: a character with its marks, a ligature or a shaped word.
Lengths are whole 64ths of a pixel, as in FreeType, so that sums round as Pillow's do.
"""

import io
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sightcull.assets.text.clusters import ZERO_WIDTH, is_shaped_by_word
from sightcull.assets.text.font import Font
from sightcull.errors import FormatError
from sightcull.geometry import checks

PIXEL = 64

_REMEMBERED = 8192  # about all pairs of ASCII characters
_MOST_PIXELS = 2**25  # the longest word at the largest size has fewer, unless the font is damaged
_NO_LIGATURES = ["-liga", "-clig", "-calt"]
# All of Pillow's fonts share one FreeType library, which only one thread may use at a time.
_freetype = threading.Lock()


class Mask(NamedTuple):
    coverage: NDArray[np.uint8]
    left: int  # from the pen, which is on the baseline
    top: int


class Face:
    """`advance(unit)` moves the pen. `kerning(left, right)` adds to that, or is None for a ligature."""

    __slots__ = ("_font", "_name", "advance", "ascent", "height", "kerning", "shapes")

    def __init__(self, font: Font, size: float) -> None:
        self._name = font.name
        with _guarded(font.name):
            self._font, self.shapes = _opened(font.file.data, size)
            self.ascent, descent = self._font.getmetrics()
        self.height: int = max(self.ascent + descent, 1)
        ruler = _Ruler(self._font, font.name, self.shapes)
        self.advance = lru_cache(_REMEMBERED)(ruler.advance)
        self.kerning = lru_cache(_REMEMBERED)(ruler.kerning)

    def mask(self, unit: str, outline: float = 0) -> Mask | None:
        """The ink of a unit, grown by `outline`, in the smallest box that holds it. None if it has none."""
        if unit.isspace() or unit in ZERO_WIDTH:
            return None
        # Pillow shifts and cuts an outline of a fractional width, unless the pen makes it up to a whole one.
        margin = math.ceil(outline)
        start = (margin - outline,) * 2
        with _guarded(self._name, unit):
            left, top, right, bottom = self._font.getbbox(unit, anchor="ls")
            if (right - left) * (bottom - top) > _MOST_PIXELS:
                raise OverflowError(f"it would be {right - left}x{bottom - top} pixels")
            drawn, _ = self._font.getmask2(unit, "L", stroke_width=outline, stroke_filled=True, start=start)
            inked = drawn.getbbox()
            if inked is None:
                return None
            drawn = drawn.crop(inked)
            coverage = np.frombuffer(bytes(drawn), np.uint8).reshape(drawn.size[::-1])
        return Mask(coverage, left - margin + inked[0], top - margin + inked[1])


@contextmanager
def _guarded(name: str, text: str | None = None) -> Iterator[None]:
    with _freetype:
        try:
            yield
        except Exception as error:  # a damaged font surfaces as almost any type
            problem = (
                "is damaged or does not scale" if text is None else f"cannot draw {checks.describe(text)}"
            )
            raise FormatError(f"{name}: the font {problem} ({error})") from error


def _opened(data: bytes | None, size: float) -> tuple[Any, bool]:
    """Pillow's font, and whether it shapes text."""
    from PIL import ImageFont  # here, because scenes without text should not wait for it

    font: Any = (
        ImageFont.load_default(size) if data is None else ImageFont.FreeTypeFont(io.BytesIO(data), size)
    )
    return font, font.layout_engine == ImageFont.Layout.RAQM


class _Ruler(NamedTuple):
    """Apart from the face, which would outlive its last label if its own caches referred to it."""

    font: Any
    name: str
    shapes: bool

    def advance(self, unit: str) -> int:
        if unit in ZERO_WIDTH:
            return 0
        return self._length(" " if unit == "\xa0" and not self.shapes else unit)

    def kerning(self, left: str, right: str) -> int | None:
        for unit in (left, right):
            if unit in ZERO_WIDTH or (unit != " " and unit.isspace()) or is_shaped_by_word(unit):
                return 0
        gap = self._gap(left, right)
        if not self.shapes or " " in (left, right):
            return gap
        # Pillow does not tell which glyphs it chose. Ligatures show in the length, but those of f may not.
        if gap != self._gap(left, right, _NO_LIGATURES):
            return None
        if left.endswith("f") and self._pixels("f" + right) != self._pixels("f" + right, _NO_LIGATURES):
            return None
        return gap

    def _gap(self, left: str, right: str, features: list[str] | None = None) -> int:
        together = self._length(left + right, features)
        return together - self._length(left, features) - self._length(right, features)

    def _length(self, text: str, features: list[str] | None = None) -> int:
        with _guarded(self.name, text):
            return round(float(self.font.getlength(text, features=features)) * PIXEL)

    def _pixels(self, text: str, features: list[str] | None = None) -> bytes:
        with _guarded(self.name, text):
            return bytes(self.font.getmask(text, "L", features=features))
