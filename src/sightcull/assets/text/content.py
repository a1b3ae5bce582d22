"""Text and its style, as the content of a 2D node."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from sightcull.assets.figure import Figure
from sightcull.assets.text.atlas import Atlas, Ink, shared_atlas
from sightcull.assets.text.face import PIXEL
from sightcull.assets.text.font import DEFAULT_FONT, Font, checked_font
from sightcull.assets.text.lines import Line, set_lines
from sightcull.assets.texture import Filter, optional_filter
from sightcull.geometry import checks
from sightcull.geometry.color import rgba
from sightcull.geometry.vectors import Vector

Align: TypeAlias = Literal["left", "center", "right", "justify"]

# Text of another size is drawn at the nearer of these and scaled. At 512, ASCII takes 40 MB.
_SMALLEST_DRAWN, _LARGEST_DRAWN = 4, 512
_WIDEST_OUTLINE = 256
_HUGE = 1e6  # no product of sizes, spacings and pivots below this overflows


class Style(NamedTuple):
    font: Font = DEFAULT_FONT
    font_size: float = 16.0
    align: Align = "left"
    pivot: Vector = Vector((0.5, 0.5))
    max_width: float | None = None
    line_spacing: float = 1.0
    outline: float = 0.0
    outline_color: Vector = Vector((0.0, 0.0, 0.0, 1.0))
    filter: Filter | None = None

    def changed(self, **values: Any) -> Self:
        """A copy with these values, which come from a user."""
        return self._replace(**{name: _CHECKS[name](value, name) for name, value in values.items()})


_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "font": lambda value, name: checked_font(value),
    "font_size": lambda value, name: checks.number(value, name, low=0, high=_HUGE, above=0),
    "align": lambda value, name: checks.choice(value, name, ("left", "center", "right", "justify")),
    "pivot": lambda value, name: Vector(
        checks.number(each, name, low=-_HUGE, high=_HUGE) for each in checks.numbers(value, name, 2)
    ),
    "max_width": lambda value, name: None if value is None else checks.number(value, name, low=0),
    "line_spacing": lambda value, name: checks.number(value, name, low=0, high=_HUGE),
    "outline": lambda value, name: checks.number(value, name, low=0, high=_WIDEST_OUTLINE),
    "outline_color": rgba,
    "filter": lambda value, name: optional_filter(value),
}


class Text:
    """It never changes. It is laid out when it is made, so a bad font raises there and not in a frame."""

    __slots__ = ("_atlas", "_figure", "_hash", "size", "style", "text")

    def __init__(self, text: str, style: Style) -> None:
        self.text = checks.instance(text, "text", str)
        self.style = style
        self._hash = hash((text, style))
        drawn_size = min(max(style.font_size, _SMALLEST_DRAWN), _LARGEST_DRAWN)
        scale = style.font_size / drawn_size
        self._atlas = shared_atlas(style.font, drawn_size, _ink(style, scale))
        self.size, self._figure = _laid_out(text, style, self._atlas, scale)

    def figure(self) -> Figure:
        return self._figure

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and self.text == other.text and self.style == other.style

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (self.text, self.style)


def _ink(style: Style, scale: float) -> Ink:
    width = round(_unscaled(style.outline, scale, _WIDEST_OUTLINE) * PIXEL) / PIXEL if style.outline else 0
    return Ink(width, _as_bytes(style.outline_color) if width else ())


@lru_cache(64)
def _as_bytes(color: tuple[float, ...]) -> tuple[int, ...]:
    return tuple([round(channel * 255) for channel in color])


def _unscaled(length: float, scale: float, most: float) -> float:
    return most if length >= most * scale else length / scale


def _laid_out(text: str, style: Style, atlas: Atlas, scale: float) -> tuple[tuple[float, float], Figure]:
    """The size of the box, and the figure. Before `scale`, the box and each glyph are on whole pixels."""
    face = atlas.face
    limit = None
    if style.max_width is not None:
        # The small excess lets a label's own width, as a limit, survive the division.
        limit = math.floor(_unscaled(style.max_width, scale, _HUGE**2) + 1e-6) * PIXEL
    lines = set_lines(text, face, limit, justify=style.align == "justify")
    pitch = round(face.height * style.line_spacing)
    width = max([_width(line) for line in lines])
    height = face.height + pitch * (len(lines) - 1)
    left, top = -math.floor(style.pivot[0] * width), -math.floor(style.pivot[1] * height)

    units: list[str] = []
    xs: list[int] = []
    ys: list[int] = []
    for row, line in enumerate(lines):
        start = (left + _indent(line, style.align, width)) * PIXEL + PIXEL // 2
        units += line.units
        xs += [(start + pen) // PIXEL for pen in line.pens[:-1]]
        ys += [top + face.ascent + row * pitch] * len(line.units)
    parts, paints = atlas.parts(units, np.array((xs, ys), np.float64).T, style.filter)

    size = width * scale, height * scale
    if not len(parts):
        return size, Figure((0.0, 0.0, 0.0, 0.0), checks.read_only(parts), paints)
    corners = parts["corners"]
    (x0, y0), (x1, y1) = corners[:, 0].min(axis=0).tolist(), corners[:, 3].max(axis=0).tolist()
    x0, y0, x1, y1 = min(x0, left), min(y0, top), max(x1, left + width), max(y1, top + height)
    if scale != 1:
        corners *= scale
    return size, Figure((x0 * scale, y0 * scale, x1 * scale, y1 * scale), checks.read_only(parts), paints)


def _width(line: Line) -> int:
    return max(-(-line.pens[-1] // PIXEL), 0)


def _indent(line: Line, align: Align, width: int) -> int:
    if align == "center":
        return (width - _width(line)) // 2
    return width - _width(line) if align == "right" or (align == "justify" and line.right_to_left) else 0
