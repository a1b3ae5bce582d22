"""A rectangle that shows a texture, a part of one, or an animation."""

from collections.abc import Iterable, Sequence
from typing import Any, Unpack

import numpy as np

from sightcull._kernels.flat_layout import FLIP_X, FLIP_Y, ONCE
from sightcull._kernels.node_layout import SPRITE
from sightcull._store import fields
from sightcull.assets.material import optional_texture
from sightcull.assets.sheet import WHOLE, Sheet, SheetFrame
from sightcull.assets.texture import Filter, Texture, optional_filter
from sightcull.errors import BadTypeError, BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec2, VectorLike, vec2
from sightcull.scene.columns import checked_size
from sightcull.scene.flat.drawable import Drawable2D, Drawable2DOptions, set_content
from sightcull.scene.flat.properties import Flag, InLook, change_look, look_of, sheet_of
from sightcull.scene.home import admit, read, read_short, write, write_unmarked
from sightcull.scene.stored import set_given

_FASTEST = 1e6


class Sprite(Drawable2D):
    """A rectangle, centred on its position at first. With no texture it is filled with its `color`.

    `regions` are the frames of an animation, which plays at `fps` by the scene's clock and costs nothing
    while the sprite is out of view.
    """

    __slots__ = ()

    _sc_kind = Drawable2D._sc_kind | SPRITE

    flip_x = Flag(FLIP_X, "Whether the picture is mirrored from left to right, within the same rectangle.")
    flip_y = Flag(FLIP_Y, "Whether the picture is mirrored from top to bottom, within the same rectangle.")
    pivot = InLook(vec2, lambda pair: Vec2(*pair), "The point at its position, in fractions of its size.")

    def __init__(
        self,
        texture: Texture | None = None,
        *,
        size: VectorLike | float | None = None,
        region: VectorLike | None = None,
        regions: Iterable[Any] | None = None,
        durations: Sequence[float] | None = None,
        frame: int | None = None,
        fps: float | None = None,
        loop: bool | None = None,
        pivot: VectorLike | None = None,
        flip_x: bool | None = None,
        flip_y: bool | None = None,
        filter: Filter | None = None,
        repeat: bool | tuple[bool, bool] | None = None,
        **options: Unpack[Drawable2DOptions],
    ) -> None:
        if region is not None and regions is not None:
            raise BadValueError("give region or regions, not both")
        if texture is not None or look_of(self).content is None:
            _change(self, texture=optional_texture(texture, "texture"))
        set_given(self, Sprite, size=size, region=region, regions=regions, durations=durations, fps=fps)
        set_given(self, Sprite, frame=frame, loop=loop, pivot=pivot, flip_x=flip_x, flip_y=flip_y)
        set_given(self, Sprite, filter=filter, repeat=repeat)
        super().__init__(**options)

    @property
    def texture(self) -> Texture | None:
        """Its picture, or None for a rectangle of its `color`."""
        return sheet_of(self).texture

    @texture.setter
    def texture(self, value: Texture | None) -> None:
        _change(self, texture=optional_texture(value, "texture"))

    @property
    def size(self) -> Vec2:
        """Before the node's scale. Unless it is set to other than None, it is the first frame's."""
        width, height = read_short(self, fields.SIZE)
        return Vec2(*sheet_of(self).size) if width < 0 else Vec2(width, height)

    @size.setter
    def size(self, value: VectorLike | float | None) -> None:
        write(self, fields.SIZE, *((-1, -1) if value is None else checked_size(value)))

    @property
    def region(self) -> tuple[float, ...] | None:
        """X, Y, width and height of the texels shown, or None for all. Setting it ends any animation."""
        return sheet_of(self).frames[_frame(self)].region

    @region.setter
    def region(self, value: VectorLike | None) -> None:
        _set_frames(self, (_checked_frame(value, "region", sheet_of(self)),))

    @property
    def regions(self) -> tuple[Any, ...]:
        """The frames: each a region, another texture, or a pair of both. New ones start at frame 0."""
        frames = sheet_of(self).frames
        return tuple(region if not own else (own, region) if region else own for own, region in frames)

    @regions.setter
    def regions(self, value: Iterable[Any] | None) -> None:
        if not (value is None or np.iterable(value)):
            raise BadTypeError(f"regions must be a sequence of regions, not {checks.describe(value)}")
        sheet, given = sheet_of(self), enumerate(() if value is None else value)
        _set_frames(self, tuple(_checked_frame(each, f"regions[{i}]", sheet) for i, each in given) or WHOLE)

    @property
    def durations(self) -> tuple[float, ...]:
        """How many beats of `fps` each frame lasts, 1 at first. With `fps=1` they are seconds."""
        sheet = sheet_of(self)
        return sheet.durations or (1.0,) * len(sheet.frames)

    @durations.setter
    def durations(self, value: Sequence[float] | None) -> None:
        beats = None if value is None else checks.numbers(value, "durations", len(sheet_of(self).frames))
        if beats and not (min(beats) >= 0 and 0 < sum(beats) < np.inf):
            raise BadValueError(f"durations must not be negative or all zero, not {checks.describe(beats)}")
        frame = _frame(self)
        _change(self, durations=beats)
        _go_to(self, frame)

    @property
    def frame(self) -> int:
        """The number of the frame that shows now. Setting it goes to that frame's start."""
        return _frame(self)

    @frame.setter
    def frame(self, value: int) -> None:
        sheet = sheet_of(self)
        number = checks.integer(value, "frame", low=0, high=len(sheet.frames) - 1)
        _go_to(self, number)

    @property
    def fps(self) -> float:
        """Frames a second. It is 0 at first, which stands still, and a negative one plays backward."""
        return next(read_short(self, fields.FPS))

    @fps.setter
    def fps(self, value: float) -> None:
        time = _time_in_run(self)
        write_unmarked(self, fields.FPS, checks.number(value, "fps", low=-_FASTEST, high=_FASTEST))
        _seek(self, time)

    @property
    def loop(self) -> bool:
        """Whether the animation starts again, as it does at first, or stops at the end of this run."""
        return not _plays_once(self)

    @loop.setter
    def loop(self, value: bool) -> None:
        admit(self)
        if checks.flag(value, "loop") == _plays_once(self):
            _seek(self, _time_in_run(self))
            write(self, fields.FLAGS, read(self, fields.FLAGS)[0] ^ ONCE)

    @property
    def filter(self) -> Filter | None:
        """One of a texture's filters, or None for this texture's own."""
        return sheet_of(self).filter

    @filter.setter
    def filter(self, value: Filter | None) -> None:
        _change(self, filter=optional_filter(value))

    @property
    def repeat(self) -> tuple[bool, ...]:
        """Whether it repeats without end along X and along Y, as a background does."""
        return look_of(self).repeat

    @repeat.setter
    def repeat(self, value: bool | tuple[bool, bool]) -> None:
        pair = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
        repeat = tuple(checks.flag(each, "repeat") for each in pair)
        _check_repeat(repeat, sheet_of(self).frames)
        change_look(self, repeat=repeat)


def _change(sprite: Sprite, **change: Any) -> None:
    set_content(sprite, sheet_of(sprite)._replace(**change))


def _time(sprite: Sprite) -> float:
    return float(read(sprite, fields.PHASE)[0] + read(sprite, fields.FPS)[0] * sprite._sc_home.clock)


def _plays_once(sprite: Sprite) -> bool:
    return bool(read(sprite, fields.FLAGS)[0] & ONCE)


def _time_in_run(sprite: Sprite) -> float:
    """Earlier runs, and the time spent waiting at an end, must not count once it plays another way."""
    return sheet_of(sprite).within_run(_time(sprite), _plays_once(sprite))


def _seek(sprite: Sprite, time: float) -> None:
    write_unmarked(sprite, fields.PHASE, time - read(sprite, fields.FPS)[0] * sprite._sc_home.clock)


def _go_to(sprite: Sprite, frame: int) -> None:
    _seek(sprite, sheet_of(sprite).start_of(frame, read(sprite, fields.FPS)[0]))


def _frame(sprite: Sprite) -> int:
    sheet = sheet_of(sprite)
    return int(sheet.frame_at(_time(sprite), _plays_once(sprite))) if len(sheet.frames) > 1 else 0


def _set_frames(sprite: Sprite, frames: tuple[SheetFrame, ...]) -> None:
    admit(sprite)
    if frames != sheet_of(sprite).frames:  # a state machine sets the same ones in every step
        _check_repeat(look_of(sprite).repeat, frames)
        _change(sprite, frames=frames, durations=None)
        _go_to(sprite, 0)


def _check_repeat(repeat: tuple[bool, ...], frames: tuple[SheetFrame, ...]) -> None:
    if any(repeat) and any(frame.region for frame in frames):
        raise BadValueError("only a whole texture can repeat, not a region of one")


def _checked_frame(value: Any, name: str, sheet: Sheet) -> SheetFrame:
    own = None
    if isinstance(value, Texture):
        own, value = value, None
    elif isinstance(value, tuple | list) and len(value) == 2 and isinstance(value[0], Texture):
        own, value = value
    if value is None:
        return SheetFrame(own, None)
    x, y, width, height = region = checks.numbers(value, name, 4)
    if min(x, y) < 0 or min(width, height) <= 0:
        raise BadValueError(f"{name} must be X, Y and a positive width and height in texels, not {region}")
    texture = own or sheet.texture
    if texture is not None and (x + width > texture.size[0] or y + height > texture.size[1]):
        raise BadValueError(
            f"{name}, {region}, does not fit in a {texture.size[0]}x{texture.size[1]} texture"
        )
    return SheetFrame(own, region)
