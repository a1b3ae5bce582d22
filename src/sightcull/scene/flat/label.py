"""Text in 2D."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar, Unpack

from sightcull.assets.text.content import Align, Style, Text
from sightcull.assets.text.font import FontSource
from sightcull.assets.texture import Filter
from sightcull.geometry import checks
from sightcull.geometry.color import ColorLike
from sightcull.geometry.vectors import Vec2, Vector, VectorLike
from sightcull.scene.flat.drawable import Drawable2D, Drawable2DOptions, set_content
from sightcull.scene.flat.properties import look_of
from sightcull.scene.home import Handle, admit
from sightcull.scene.stored import Stored

T = TypeVar("T")

_DEFAULT_STYLE = Style()


class _InStyle(Stored[T]):
    """A field of the label's style."""

    def __init__(self, show: Callable[[Any], T], doc: str) -> None:
        self._show, self.__doc__ = show, doc

    def read(self, node: Handle) -> T:
        return self._show(getattr(_text_and_style(node)[1], self.name))

    def __set__(self, node: "Label", value: Any) -> None:
        text, style = _text_and_style(node)
        _set(node, text, style.changed(**{self.name: value}))


def _same(value: Any) -> Any:
    return value


class Label(Drawable2D):
    """Text, centred on its position at first. Labels of one font, size and outline share their glyphs."""

    __slots__ = ()

    font = _InStyle[FontSource](
        attrgetter("source"), "A font file's path or bytes, or None for Pillow's own."
    )
    font_size = _InStyle(float, "The size of the font's em in pixels, 16 at first.")
    align = _InStyle[Align](_same, 'How lines lie in the box: "left", "center", "right" or "justify".')
    pivot = _InStyle(lambda pair: Vec2(*pair), "The point at its position, in fractions of its size.")
    max_width = _InStyle[float | None](_same, "The width at which lines wrap, or None.")
    line_spacing = _InStyle(float, "The distance between lines, as a multiple of the font's line height.")
    outline = _InStyle(float, "The width of a rim around the letters, in pixels. It is 0 at first.")
    outline_color = _InStyle(Vector, "The rim's sRGB and alpha in 0..1, black at first.")
    filter = _InStyle[Filter | None](_same, 'How scaled glyphs are read: "nearest", or "linear" as for None.')

    def __init__(
        self,
        text: str = "",
        *,
        font: FontSource = None,
        font_size: float | None = None,
        align: Align | None = None,
        pivot: VectorLike | None = None,
        max_width: float | None = None,
        line_spacing: float | None = None,
        outline: float | None = None,
        outline_color: ColorLike | None = None,
        filter: Filter | None = None,
        **options: Unpack[Drawable2DOptions],
    ) -> None:
        values = {
            "font": font,
            "font_size": font_size,
            "align": align,
            "pivot": pivot,
            "max_width": max_width,
            "line_spacing": line_spacing,
            "outline": outline,
            "outline_color": outline_color,
            "filter": filter,
        }
        earlier_text, style = _text_and_style(self)  # a subclass may have set some already
        style = style.changed(**{name: value for name, value in values.items() if value is not None})
        _set(self, checks.instance(text, "text", str) or earlier_text, style)
        super().__init__(**options)

    @property
    def text(self) -> str:
        """Any string. A line feed in it ends a line."""
        return _text_and_style(self)[0]

    @text.setter
    def text(self, value: str) -> None:
        _set(self, checks.instance(value, "text", str), _text_and_style(self)[1])

    @property
    def size(self) -> Vec2:
        """The box of its lines, before the node's scale. Its height does not depend on the letters."""
        content = look_of(self).content
        return Vec2(*(content if isinstance(content, Text) else Text("", _DEFAULT_STYLE)).size)


def _text_and_style(label: Handle) -> tuple[str, Style]:
    content = look_of(label).content
    return (content.text, content.style) if isinstance(content, Text) else ("", _DEFAULT_STYLE)


def _set(label: Label, text: str, style: Style) -> None:
    admit(label)
    content = look_of(label).content
    if not (isinstance(content, Text) and content.text == text and content.style == style):
        set_content(label, Text(text, style))
