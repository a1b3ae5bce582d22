"""The state of keys, mouse and wheel that a step sees."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sightcull.errors import BadTypeError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec2, VectorLike, vec2
from sightcull.scene.stepping.conduct import PROCESS

_NONE: frozenset[str] = frozenset()
_ZERO = Vec2(0.0, 0.0)


@dataclass(frozen=True, init=False, kw_only=True)
class Input:
    """A read-only snapshot. Give it what is held now, and the scene works out what has changed.

    Names are lower case: "w", "space", "left" or "shift" for `keys`, and "left", "right" or "middle" for
    `buttons`. `mouse` is in the picture's pixels, and `wheel` is in notches, positive away from the user.
    """

    keys: frozenset[str]
    buttons: frozenset[str]
    mouse: Vec2
    wheel: float  # this and the rest count from the last step
    mouse_motion: Vec2
    keys_pressed: frozenset[str]
    keys_released: frozenset[str]
    buttons_pressed: frozenset[str]
    buttons_released: frozenset[str]

    def __init__(
        self,
        *,
        keys: Iterable[str] = (),
        buttons: Iterable[str] = (),
        mouse: VectorLike | None = None,
        wheel: float = 0.0,
    ) -> None:
        vars(self).update(
            _NO_CHANGE,
            keys=_names(keys, "keys"),
            buttons=_names(buttons, "buttons"),
            mouse=_ZERO if mouse is None else vec2(mouse, "mouse"),
            wheel=checks.number(wheel, "wheel"),
            _has_mouse=mouse is not None,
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
