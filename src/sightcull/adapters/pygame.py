"""Draws 2D frames on pygame-ce surfaces. It needs no GPU and no display."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull._kernels.raster_lanes import WIDTH
from sightcull._kernels.raster_texels import straighten
from sightcull.adapters import _raster
from sightcull.adapters._insets import with_insets_drawn
from sightcull.errors import BadTypeError, BadValueError, MissingExtraError
from sightcull.geometry import checks
from sightcull.scene.frame import Frame

try:
    import pygame
except ImportError as error:
    raise MissingExtraError(
        "sightcull.adapters.pygame needs pygame-ce: pip install 'sightcull[pygame]'"
    ) from error

__all__ = ["draw"]

# Where the rasteriser has red, green, blue and alpha. It is where pygame has them unless told otherwise.
_COLOR_MASKS = (0xFF0000, 0xFF00, 0xFF)
_ALPHA_MASK = 0xFF000000

_raster.load()  # now, so that no frame waits for it


def draw(frame: Frame, surface: pygame.Surface, *, background: bool = True) -> None:
    """Draw a 2D frame on a surface of the same size, within the surface's clip.

    The picture replaces what was there. With `background=False`, the scene's background is left out and the
    rest goes over what was there.
    """
    flat, background = _flat_list_of(frame, surface), checks.flag(background, "background")
    clip = surface.get_clip()
    if not clip:
        return
    if flat.insets:
        flat = with_insets_drawn(flat, {})
    masks = surface.get_masks()
    # Premultiplied pixels and pygame's straight ones are the same where they are opaque.
    ends_opaque = not masks[3] or (background and flat.background[3] == 1)
    if ends_opaque and masks[:3] == _COLOR_MASKS and _has_rows_of_words(surface):
        _rasterise(flat, surface, clip, background)
        return
    # pygame converts to any other format.
    size = max(clip.right, WIDTH), clip.bottom
    layer = pygame.Surface(size, pygame.SRCALPHA, 32, (*_COLOR_MASKS, _ALPHA_MASK))
    _rasterise(flat, layer, clip, background)
    if not (background and ends_opaque):
        straighten(_rows_of(layer))
    if background:
        layer.set_alpha(None)  # so that it is copied, not blended
    surface.blit(layer, clip, clip)


def _flat_list_of(frame: object, surface: object) -> FlatList:
    flat = getattr(frame, "_draw_list", None)
    if isinstance(flat, DrawList):
        raise BadValueError("pygame cannot show a Camera3D's frame: cull with a Camera2D, or use sc.Renderer")
    if isinstance(frame, pygame.Surface):
        raise BadTypeError("the frame comes first: draw(frame, surface)")
    if not isinstance(flat, FlatList):
        raise BadTypeError(f"frame must be a Frame from scene.cull(), not {checks.describe(frame)}")
    width, height = checks.instance(surface, "surface", pygame.Surface).get_size()
    if (width, height) != flat.size:
        raise BadValueError(
            f"the frame is {flat.size[0]}x{flat.size[1]} but the surface is {width}x{height}: "
            "use scene.cull(camera, size=surface.get_size())"
        )
    return flat


def _has_rows_of_words(surface: pygame.Surface) -> bool:
    return surface.get_bytesize() == 4 and surface.get_pitch() % 4 == 0 and surface.get_width() >= WIDTH


def _rows_of(surface: pygame.Surface) -> NDArray[np.uint32]:
    """Its own memory, which stays locked for as long as the array lives."""
    (width, height), stride = surface.get_size(), surface.get_pitch() // 4
    # A subsurface's buffer claims whole rows, of which the last can end beyond its parent.
    buffer: Any = surface.get_buffer()
    return np.frombuffer(buffer, np.uint32, (height - 1) * stride + width)


def _rasterise(flat: FlatList, surface: pygame.Surface, clip: pygame.Rect, background: bool) -> None:
    area = clip.left, clip.top, clip.right, clip.bottom
    _raster.rasterise(
        flat, _rows_of(surface), surface.get_pitch() // 4, surface.get_width(), area, background
    )
