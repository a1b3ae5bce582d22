"""What the viewer does with input and time. It knows no window, so tests can drive it directly."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sightcull._drawlist.drawlist import DrawList
from sightcull.app.framing import NEAR_SHARE, default_camera, subject_box
from sightcull.app.viewer import overlays
from sightcull.app.viewer.controls import Controls
from sightcull.geometry.transforms import rotation_of
from sightcull.scene.camera import Camera3D, viewpoint_of
from sightcull.scene.culling import Culling
from sightcull.scene.extents import extents
from sightcull.scene.scene import Scene

HELP = """\
drag: orbit     right-drag: look     middle- or Shift-drag: pan     wheel: zoom     W A S D Q E: fly
1: frustum culling     2: hierarchy     0: all culling     F: freeze the culling camera     B: bounds
R: back to the start     Esc: close"""

_LEFT, _RIGHT, _MIDDLE = 1, 2, 3
_WHEEL_NOTCH = 100


class Picture:
    """A draw list in the form that a renderer takes."""

    def __init__(self, draw_list: DrawList) -> None:
        self._draw_list = draw_list


class _Frozen(NamedTuple):
    camera: Camera3D
    size: tuple[int, int]
    outline: overlays.ViewOutline


class Viewer:
    def __init__(self, scene: Scene, camera: Camera3D | None, size: tuple[int, int]) -> None:
        self.scene, self._size = scene, size
        self.camera = default_camera(scene, size) if camera is None else camera
        self._owns_camera = camera is None and self.camera.parent is None
        self.frame = scene.cull(self.camera, size=size, passive=True)
        self.controls = Controls(self.camera, self._distance_to_subject())
        self._start = (
            self.camera.position,
            self.camera.rotation,
            self.camera.ortho_height,
            self.controls.distance,
        )
        self._culling: Culling | None = None  # the scene's own, until a key changes it
        self._frozen: _Frozen | None = None
        self._shows_bounds = False
        self._keys: set[str] = set()
        self._pointer = (0.0, 0.0)

    def _distance_to_subject(self) -> float:
        hit = None if self._owns_camera else self.frame.pick((self._size[0] / 2, self._size[1] / 2))
        if hit:
            distance = hit.distance
        else:
            distance = (self.camera.world_position - subject_box(extents(self.scene)).mean(axis=0)).length
        return max(min(distance, self.camera.far), 2 * abs(self.camera.near)) or 1.0

    def handle(self, event: Mapping[str, Any], window_height: float) -> None:
        """Take one event of rendercanvas."""
        kind = event["event_type"]
        if kind == "key_down":
            self._keys.add(event["key"].lower())
            self._press(event["key"].lower())
        elif kind == "key_up":
            self._keys.discard(event["key"].lower())
        elif kind == "wheel":
            self.controls.zoom(event["dy"] / _WHEEL_NOTCH)
        elif kind in ("pointer_down", "pointer_move"):
            dx, dy = event["x"] - self._pointer[0], event["y"] - self._pointer[1]
            self._pointer, buttons = (event["x"], event["y"]), event["buttons"]
            if kind == "pointer_down":
                return
            if _MIDDLE in buttons or (_LEFT in buttons and "Shift" in event["modifiers"]):
                self.controls.pan(dx, dy, window_height)
            elif _LEFT in buttons or _RIGHT in buttons:
                self.controls.turn(dx, dy, about_pivot=_LEFT in buttons)

    def _press(self, key: str) -> None:
        culling = self._culling or self.scene.culling
        if key == "0":
            self._culling = Culling() if culling == Culling.OFF else Culling.OFF
        elif key == "1":
            self._culling = replace(culling, frustum=not culling.frustum)
        elif key == "2":
            self._culling = replace(culling, hierarchy=not culling.hierarchy)
        elif key == "b":
            self._shows_bounds = not self._shows_bounds
        elif key == "f":
            self._frozen = None if self._frozen else self._freeze()
        elif key == "r":
            camera = self.camera
            camera.position, camera.rotation, camera.ortho_height, self.controls.distance = self._start

    def _freeze(self) -> _Frozen:
        viewpoint = viewpoint_of(self.camera, self._size)
        rotation = rotation_of(np.transpose([viewpoint.right, viewpoint.up, viewpoint.back]))
        lens = viewpoint.lens._asdict()
        twin = Camera3D(position=viewpoint.eye, rotation=rotation, layers=self.camera.layers, **lens)
        return _Frozen(twin, self._size, overlays.ViewOutline(viewpoint, 3 * self.controls.distance))

    def advance(self, dt: float, size: tuple[int, int]) -> Picture:
        self._size = size
        self.controls.fly(self._keys, dt)
        if self._owns_camera:
            self.camera.near = self.controls.distance * NEAR_SHARE
        self.scene.step(dt)
        camera, culled_size = self._frozen[:2] if self._frozen else (self.camera, size)
        self.frame = self.scene.cull(camera, size=culled_size, culling=self._culling)
        draw_list = self.frame._draw_list
        if self._shows_bounds:
            draw_list = overlays.with_boxes(draw_list, self.scene._tree.index.boxes_of(draw_list.keys))
        if self._frozen:
            viewpoint = viewpoint_of(self.camera, size)
            if viewpoint.lens.ortho_height is None:  # backing away must never clip the frozen view
                viewpoint = viewpoint._replace(lens=viewpoint.lens._replace(far=math.inf))
            draw_list = self._frozen.outline.over(draw_list._replace(viewpoint=viewpoint))
        return Picture(draw_list)

    def counters(self) -> str:
        stats, culling = self.frame.stats, self._culling or self.scene.culling
        parts = [
            f"{stats.drawn:,} drawn",
            f"{stats.culled_frustum + stats.culled_occlusion:,} culled",
            f"{stats.tested:,} tested",
            f"scene {sum(stats.ms.values()):.2f} ms",
        ]
        notes = {
            "frustum off": not culling.frustum,
            "hierarchy off": not culling.hierarchy,
            "frozen": self._frozen,
            "bounds": self._shows_bounds,
        }
        return " | ".join([*parts, *(note for note, applies in notes.items() if applies)])
