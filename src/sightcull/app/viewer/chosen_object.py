"""The object that the viewer's user has clicked, and why it is drawn or culled."""

from collections.abc import Mapping
from typing import Any

from sightcull.app.rig import Probe, is_in_scene, name_of
from sightcull.geometry.vectors import Vec2
from sightcull.scene.culling import Culling, Reason
from sightcull.scene.frame import Frame
from sightcull.scene.node import Node

# A hand moves this many of the window's units while it clicks.
_SLIP = 4
_CAUSES = {
    Reason.HIDDEN: "it or an ancestor is not visible",
    Reason.OTHER_LAYER: "it shares no layer with the camera",
    Reason.CLIPPED: "it is in the view, but a clip cuts all of it off",
}


class ChosenObject:
    """A click takes effect with the next frame, and the line follows every frame after that."""

    def __init__(self) -> None:
        self.line = ""
        self._pressed_at: Vec2 | None = None  # while the press may still become a click
        self._clicked_at: Vec2 | None = None
        self._clicks: list[tuple[Vec2, bool]] = []  # the pixel, and whether the one before was there too
        self._along_ray: list[Node] = []  # what clicks at one place have met; the last is chosen

    @property
    def node(self) -> Node | None:
        return self._along_ray[-1] if self._along_ray else None

    def clear(self) -> None:
        self._along_ray, self._clicks = [], []

    def handle(self, event: Mapping[str, Any], density: float) -> None:
        """A click is the left button alone, down and up. A pointer that strays between them has dragged."""
        kind = event["event_type"]
        if not kind.startswith("pointer"):
            return
        place, pressed_at = Vec2(event["x"], event["y"]), self._pressed_at
        if kind == "pointer_down":
            self._pressed_at = place if tuple(event["buttons"]) == (1,) else None
        elif pressed_at is None or (place - pressed_at).length > _SLIP:
            self._pressed_at = None
        elif kind == "pointer_up":
            is_again = self._clicked_at is not None and (place - self._clicked_at).length <= _SLIP
            self._clicks.append((place * density, is_again))
            self._pressed_at, self._clicked_at = None, place

    def follow(self, frame: Frame, probe: Probe, culling: Culling) -> None:
        """`frame` is the scene's last, and the scene is locked."""
        if not all(is_in_scene(node, frame) for node in self._along_ray):
            self._along_ray = [node for node in self._along_ray[-1:] if is_in_scene(node, frame)]
        clicks, self._clicks = self._clicks, []
        for pixel, is_again in clicks:
            self._choose(probe, pixel, is_again)
        if (node := self.node) is None:
            self.line = ""
            return
        reason = frame.why(node)
        if reason is Reason.DRAWN and not culling.frustum:
            cause = "frustum culling is off"
        else:
            cause = _CAUSES.get(reason) or probe.cause(node, reason, culling)
        self.line = f"{name_of(node)}: {reason} ({cause})"

    def _choose(self, probe: Probe, pixel: Vec2, is_again: bool) -> None:
        """Another click at the same place goes on to the object behind, and from the last to the first."""
        nearest, met = probe.pick(pixel, []), self._along_ray
        if is_again and met and nearest is met[0] and (behind := probe.pick(pixel, met)) is not None:
            met.append(behind)
        else:
            self._along_ray = [] if nearest is None else [nearest]
