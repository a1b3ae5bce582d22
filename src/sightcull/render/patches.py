"""From the patches of a shadow map to the rectangles that are drawn and copied."""

from functools import lru_cache
from typing import TypeAlias

from sightcull._drawlist.shadows import PATCHES

Rectangle: TypeAlias = tuple[int, int, int, int]  # left, top, width and height in texels


@lru_cache(maxsize=512)  # a mover stays in the same patches for many pictures
def rectangles_of(patches: int, size: int) -> tuple[Rectangle, ...]:
    """They hold each of the patches once. A run in a row goes down as far as the rows below have it."""
    side, found = size // PATCHES, []
    while patches:
        first = (patches & -patches).bit_length() - 1
        top, left = divmod(first, PATCHES)
        rest = patches >> first
        width = min((~rest & rest + 1).bit_length() - 1, PATCHES - left)
        run, height = (1 << width) - 1 << first, 0
        while patches & run == run:
            patches, run, height = patches ^ run, run << PATCHES, height + 1
        found.append((left * side, top * side, width * side, height * side))
    return tuple(found)
