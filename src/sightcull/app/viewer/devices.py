"""The keyboard and mouse, from the events of rendercanvas to the snapshots that a scene takes."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from sightcull.geometry.vectors import Vec2
from sightcull.scene.stepping.input import Input

EVENTS = ("key_down", "key_up", "wheel", "pointer_down", "pointer_up", "pointer_move")

_BUTTONS = {1: "left", 2: "right", 3: "middle", 4: "back", 5: "forward"}
_WHEEL_NOTCH = -100  # and rendercanvas counts toward the user


class Devices:
    """glfw releases what is held when its window loses the focus, so nothing sticks."""

    def __init__(self) -> None:
        self._keys: Counter[str] = Counter()  # Shift and its like are two keys with one name
        self._buttons: list[str] = []
        self._mouse: Vec2 | None = None

    def take(self, event: Mapping[str, Any], density: float) -> Input:
        """Each of an event's units is `density` pixels of the picture."""
        kind = event["event_type"]
        if kind == "key_down":
            self._keys += Counter([_key_name(event["key"])])
        elif kind == "key_up":
            self._keys -= Counter([_key_name(event["key"])])
        else:
            self._mouse = Vec2(event["x"], event["y"]) * density
            self._buttons = [_BUTTONS[number] for number in event["buttons"] if number in _BUTTONS]
        wheel = event["dy"] / _WHEEL_NOTCH if kind == "wheel" else 0.0
        return Input(keys=self._keys, buttons=self._buttons, mouse=self._mouse, wheel=wheel)


def _key_name(key: str) -> str:
    return "space" if key == " " else key.removeprefix("Arrow").lower()
