"""The state of keys, mouse and wheel that a step sees."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sightcull.errors import BadTypeError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec2, VectorLike, vec2
from sightcull.geometry.view import DEFAULT_SIZE
from sightcull.scene.stepping.conduct import PROCESS

_NONE: frozenset[str] = frozenset()
_ZERO = Vec2(0.0, 0.0)


@dataclass(frozen=True, init=False, kw_only=True)
class Input:
    """A read-only snapshot. Give it what is held now, and the scene works out what has changed.

    A `mouse` or `picture_size` that is left out stays as it was.
    """

    keys: frozenset[str]
    """The keys that are held, in lower case, such as "w", "space", "left" and "shift"."""
    buttons: frozenset[str]
    """The mouse's buttons that are held, such as "left", "right" and "middle"."""
    mouse: Vec2
    """The pointer, in pixels from the picture's top left."""
    picture_size: tuple[int, int]
    """The size of the picture that `mouse` is in, to give to `Scene.cull`. It is 1280x720 at first."""
    wheel: float
    """Notches since the last step. Away from the user is positive."""
    mouse_motion: Vec2
    """How far the pointer has moved since the last step."""
    keys_pressed: frozenset[str]
    """The keys that have gone down since the last step."""
    keys_released: frozenset[str]
    """The keys that have gone up since the last step."""
    buttons_pressed: frozenset[str]
    """The buttons that have gone down since the last step."""
    buttons_released: frozenset[str]
    """The buttons that have gone up since the last step."""

    def __init__(
        self,
        *,
        keys: Iterable[str] = (),
        buttons: Iterable[str] = (),
        mouse: VectorLike | None = None,
        picture_size: tuple[int, int] | None = None,
        wheel: float = 0.0,
    ) -> None:
        size = DEFAULT_SIZE if picture_size is None else checks.pixel_size(picture_size, "picture_size")
        vars(self).update(
            _NO_CHANGE,
            keys=_names(keys, "keys"),
            buttons=_names(buttons, "buttons"),
            mouse=_ZERO if mouse is None else vec2(mouse, "mouse"),
            picture_size=size,
            wheel=checks.number(wheel, "wheel"),
            _has_mouse=mouse is not None,
            _has_size=picture_size is not None,
        )


_NO_CHANGE = {"wheel": 0.0, "mouse_motion": _ZERO} | dict.fromkeys(
    ("keys_pressed", "keys_released", "buttons_pressed", "buttons_released"), _NONE
)


class Inputs:
    """A snapshot for each phase, because a step may have no physics tick or several."""

    def __init__(self) -> None:
        self.arrived: deque[Input] = deque()
        self.phase = PROCESS
        self._snapshots, self._have_news = [Input(), Input()], [False, False]

    @property
    def current(self) -> Input:
        return self._snapshots[self.phase]

    def take_in(self) -> None:
        for _ in range(len(self.arrived)):
            later = self.arrived.popleft()
            self._snapshots = [followed_by(earlier, later) for earlier in self._snapshots]
            self._have_news = [True, True]

    def spend(self, phase: int) -> None:
        """The phase has run, and seen what had changed."""
        if self._have_news[phase]:
            self._snapshots[phase] = after_step(self._snapshots[phase])
            self._have_news[phase] = False


def followed_by(earlier: Input, later: Input) -> Input:
    """Changes add up until a step has seen them, so a tap between two steps is not lost."""
    had_mouse, has_mouse = vars(earlier)["_has_mouse"], vars(later)["_has_mouse"]
    moved = later.mouse - earlier.mouse if had_mouse and has_mouse else _ZERO
    return _changed(
        later,
        mouse=later.mouse if has_mouse else earlier.mouse,
        _has_mouse=had_mouse or has_mouse,
        picture_size=(later if vars(later)["_has_size"] else earlier).picture_size,
        wheel=earlier.wheel + later.wheel,
        mouse_motion=earlier.mouse_motion + moved,
        keys_pressed=earlier.keys_pressed | (later.keys - earlier.keys),
        keys_released=earlier.keys_released | (earlier.keys - later.keys),
        buttons_pressed=earlier.buttons_pressed | (later.buttons - earlier.buttons),
        buttons_released=earlier.buttons_released | (earlier.buttons - later.buttons),
    )


def after_step(seen: Input) -> Input:
    return _changed(seen, **_NO_CHANGE)


def _changed(snapshot: Input, **change: Any) -> Input:
    copy = object.__new__(Input)
    vars(copy).update(vars(snapshot), **change)
    return copy


def _names(value: Any, name: str) -> frozenset[str]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise BadTypeError(f"{name} must be a collection of names, not {checks.describe(value)}")
    return frozenset(checks.instance(each, f"each of {name}", str).lower() for each in value)
