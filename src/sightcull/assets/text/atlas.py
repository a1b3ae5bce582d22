"""Glyph images, drawn once and shared by all text of one font, size and outline."""

import threading
from collections import deque
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, TypeAlias
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from sightcull._kernels.piece_layout import PART
from sightcull.assets.figure import Paint, paint_of, patches
from sightcull.assets.text.face import Face, Mask
from sightcull.assets.text.font import Font, FontFile
from sightcull.assets.text.page import LONGEST_SIDE, Page
from sightcull.assets.texture import Filter

Color: TypeAlias = tuple[int, ...]  # RGBA bytes

_DIGITS = frozenset("0123456789")
# With more pages than this, and than twice what one text has needed, an atlas starts afresh.
_MOST_PAGES = 4
_LARGEST_FIRST_SIDE = 512


class Ink(NamedTuple):
    outline: float
    outline_color: Color


class _Glyphs:
    """Pages, and for each unit the bytes of its parts around a pen at the origin."""

    def __init__(self) -> None:
        self.pages: list[Page] = []
        self.outlines: dict[str, bytes] = {}
        self.fills: dict[str, bytes] = {}  # written last, so that readers need no lock
        self.most_pages = _MOST_PAGES


class Atlas:
    __slots__ = ("__weakref__", "_adding", "_glyphs", "_ink", "face")

    def __init__(self, face: Face, ink: Ink) -> None:
        self.face = face
        self._ink = ink
        self._glyphs = _Glyphs()
        self._adding = threading.Lock()

    def parts(
        self, units: Sequence[str], pens: NDArray[np.float64], filter: Filter | None
    ) -> tuple[NDArray[np.void], tuple[Paint, ...]]:
        """New parts that show each unit at its row of `pens`, and their paints. All outlines come first."""
        glyphs = self._glyphs
        try:
            records = list(map(glyphs.fills.__getitem__, units))
        except KeyError:
            records = None
        if records is None:
            glyphs = self._holding(units)
            records = list(map(glyphs.fills.__getitem__, units))
        if self._ink.outline:
            records[:0] = map(glyphs.outlines.__getitem__, units)
            pens = np.concatenate([pens, pens])
        parts = np.frombuffer(bytearray().join(records), PART)
        corners = parts["corners"]
        corners += pens.repeat([len(record) // PART.itemsize for record in records], axis=0)[:, None]
        pages = glyphs.pages[:] if len(parts) else []
        if len(pages) > 1:  # a figure keeps alive only the pages that it shows
            used, parts["paint"] = np.unique(parts["paint"], return_inverse=True)
            pages = [pages[number] for number in used]
            glyphs.most_pages = max(glyphs.most_pages, 2 * len(pages))
        return parts, tuple([paint_of(page.texture, filter) for page in pages])

    def _holding(self, units: Sequence[str]) -> _Glyphs:
        wanted = dict.fromkeys(units)
        if not _DIGITS.isdisjoint(wanted):  # so that a number can count on without an upload
            wanted |= dict.fromkeys(sorted(_DIGITS))
        with self._adding:
            if len(self._glyphs.pages) > self._glyphs.most_pages:
                self._glyphs = _Glyphs()  # an endless stream of new words must not fill the memory
            glyphs, ink = self._glyphs, self._ink
            for unit in wanted:
                if unit not in glyphs.fills:
                    if ink.outline:
                        outline = self.face.mask(unit, ink.outline)
                        glyphs.outlines[unit] = self._stored(glyphs.pages, outline, ink.outline_color)
                    glyphs.fills[unit] = self._stored(glyphs.pages, self.face.mask(unit), None)
            return glyphs

    def _stored(self, pages: list[Page], mask: Mask | None, color: Color | None) -> bytes:
        """Without a `color` it is white, for the node's colour to multiply."""
        if mask is None:
            return b""
        *rgb, alpha = color or (255, 255, 255, 255)
        # A patch reads nothing outside itself, so it needs a clear border to fade into.
        height, width = (side + 2 for side in mask.coverage.shape)
        pixels = np.empty((height, width, 4), np.uint8)
        pixels[...] = (*rgb, 0)
        pixels[1:-1, 1:-1, 3] = (mask.coverage.astype(np.uint16) * alpha + 127) // 255
        records = []
        for y, x in product(range(0, height, LONGEST_SIDE), range(0, width, LONGEST_SIDE)):
            tile = pixels[y : y + LONGEST_SIDE, x : x + LONGEST_SIDE]
            while not pages or (place := pages[-1].add(tile)) is None:
                pages.append(Page(min(4 * self.face.height, _LARGEST_FIRST_SIDE)))
            size = tile.shape[1], tile.shape[0]
            part = patches((mask.left - 1 + x, mask.top - 1 + y, *size), (*place, *size))
            part["paint"], part["keeps_color"] = len(pages) - 1, color is not None
            records.append(part.tobytes())
        return b"".join(records)


_atlases: WeakValueDictionary[tuple[FontFile, float, Ink], Atlas] = WeakValueDictionary()
_sharing = threading.Lock()
# Or a damage number that comes and goes would draw its glyphs anew each time.
_recent: deque[Atlas] = deque(maxlen=4)
_LARGEST_KEPT = 64


def shared_atlas(font: Font, size: float, ink: Ink) -> Atlas:
    """The atlas lives for as long as a caller keeps it, or it is small and among the newest."""
    key = font.file, size, ink
    with _sharing:
        atlas = _atlases.get(key)
        if atlas is None:
            atlas = _atlases[key] = Atlas(Face(font, size), ink)
            if size + ink.outline <= _LARGEST_KEPT:
                _recent.append(atlas)
        return atlas
