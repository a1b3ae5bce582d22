"""What the viewer does with input and time. It knows no window, so tests can drive it directly."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull.app.cameras import Camera, default_camera
from sightcull.app.detail import is_streamed
from sightcull.app.flat.rig import FlatRig
from sightcull.app.reports import size_text
from sightcull.app.rig import Drag, Rig
from sightcull.app.solid.chosen_light import ChosenLight
from sightcull.app.solid.detail_view import DetailView, trouble
from sightcull.app.solid.occlusion_view import OcclusionView
from sightcull.app.solid.rig import SolidRig
from sightcull.app.viewer.caption import Caption
from sightcull.app.viewer.chosen_object import ChosenObject
from sightcull.app.viewer.devices import Devices
from sightcull.render.stats import RenderStats
from sightcull.scene.culling import Culling
from sightcull.scene.flat.camera import Camera2D
from sightcull.scene.scene import Scene
from sightcull.scene.stepping.input import Input, after_step, followed_by

_SWITCHES = """\
click: why is it drawn or culled?     click again: the object behind it     N: choose nothing
1: frustum culling     2: hierarchy     0: all culling     F: freeze the culling camera     B: bounds
G: ghosts of what a frozen camera culls     R: back to the start     Esc: close"""

_HURRY = 4
_LEAST_BUDGET, _MOST_BUDGET = 1_000, 10**13  # the keys stop once they are beyond these
_NEXT_OCCLUSION: dict[str, Literal["cpu", "gpu", "off"]] = {"cpu": "gpu", "gpu": "off", "off": "cpu"}


class Picture:
    """A draw list in the form that a renderer takes."""

    def __init__(self, draw_list: DrawList | FlatList) -> None:
        self._draw_list = draw_list


class Viewer:
    """The scene gets all input. With `controls`, the viewer obeys it too."""

    def __init__(
        self, scene: Scene, camera: Camera | None, size: tuple[int, int], *, controls: bool = True
    ) -> None:
        self.scene, self._size, self.controls = scene, size, controls
        self.camera = default_camera(scene, size) if camera is None else camera
        self.frame = scene.cull(self.camera, size=size, passive=True)
        owned = camera is None and self.camera.parent is None
        self._rig: Rig = (
            FlatRig(scene, self.camera, size, owned=owned)
            if isinstance(self.camera, Camera2D)
            else SolidRig(scene, self.camera, self.frame, owned=owned)
        )
        self.help = f"{self._rig.HELP}\n{_SWITCHES}"
        self._culling: Culling | None = None  # the scene's own, until a key changes it
        self._frozen: tuple[Camera, tuple[int, int]] | None = None
        self._shows_bounds, self._shows_ghosts = False, True
        self.clicked, self._caption = ChosenObject(), Caption()
        self.chosen, self._occlusion, self._detail = ChosenLight(), OcclusionView(), DetailView()
        self._devices, self._obeyed = Devices(), Input()
        self.wants_to_close = False

    @property
    def _streams(self) -> bool:
        return isinstance(self._rig, SolidRig) and is_streamed(self.scene)

    def handle(self, event: Mapping[str, Any], density: float) -> None:
        """Take one event of rendercanvas. A dense display has several pixels to an event's unit."""
        self.scene.input = snapshot = self._devices.take(event, density)
        if not self.controls:
            return
        self._obeyed = now = followed_by(after_step(self._obeyed), snapshot)
        self.clicked.handle(event, density)
        for key in now.keys_pressed:
            self._press(key)
        if now.wheel:
            self._rig.zoom(-now.wheel, now.mouse)
        if event["event_type"] == "pointer_move":
            moved = now.mouse_motion / density
            if "middle" in now.buttons or ("left" in now.buttons and "shift" in now.keys):
                self._rig.drag(Drag.PAN, moved, density)
            elif now.buttons & {"left", "right"}:
                self._rig.drag(Drag.LEFT if "left" in now.buttons else Drag.RIGHT, moved, density)

    def _press(self, key: str) -> None:
        culling = self._culling or self.scene.culling
        if key == "0":
            self._culling = Culling() if culling == Culling.OFF else Culling.OFF
        elif key == "1":
            self._culling = replace(culling, frustum=not culling.frustum)
        elif key == "2":
            self._culling = replace(culling, hierarchy=not culling.hierarchy)
        elif key == "3":
            self._culling = replace(culling, casters=not culling.casters)
        elif key == "4":
            self._culling = replace(culling, occlusion=_NEXT_OCCLUSION[culling.occlusion])
        elif key == "c":
            self._occlusion.shows_cells ^= True
        elif key == "o":
            self._occlusion.shows_buffer ^= True
        elif key == "t":
            self._detail.tints ^= True
        elif key == "[" and self._streams and self.scene.memory_budget > _LEAST_BUDGET:
            self.scene.memory_budget //= 2
        elif key == "]" and self._streams and self.scene.memory_budget < _MOST_BUDGET:
            self.scene.memory_budget *= 2
        elif key in ("l", "k"):
            self.chosen.move(1 if key == "l" else -1)
        elif key == "n":
            self.chosen.clear()
            self.clicked.clear()
        elif key == "g":
            self._shows_ghosts ^= True
        elif key == "b":
            self._shows_bounds = not self._shows_bounds
        elif key == "f":
            self._frozen = None if self._frozen else (self._rig.freeze(), self._size)
        elif key == "r":
            self._rig.reset()
        elif key == "escape":
            self.wants_to_close = True

    def advance(self, dt: float, size: tuple[int, int]) -> Picture:
        self._size = size
        if (now := self.scene.input).picture_size != size:
            self.scene.input = Input(keys=now.keys, buttons=now.buttons, picture_size=size)
        keys = self._obeyed.keys
        self._rig.advance(keys, dt * (_HURRY if "shift" in keys else 1), size)
        self.scene.step(dt)
        camera, culled_size = self._frozen or (self.camera, size)
        with self.scene._tree.lock:
            self.frame = self.scene.cull(camera, size=culled_size, culling=self._culling)
            shown = self._rig.shown(self.frame, bounds=self._shows_bounds, frozen=bool(self._frozen))
            if isinstance(shown, DrawList):
                shown = self.chosen.over(self._occlusion.over(shown, self.frame), self.frame)
                if self.controls and self._streams:
                    shown = self._detail.over(shown, self.frame)
            shown = self._explained(shown)
        lines = [line for line in (self.chosen.line, self.clicked.line) if line]
        return Picture(self._caption.over(shown, lines) if lines else shown)

    def _explained(self, shown: DrawList | FlatList) -> DrawList | FlatList:
        """With the ghosts of what is culled, and the bounds of what was clicked."""
        frozen = bool(self._frozen)
        ghosts = frozen and self._shows_ghosts
        probe = self._rig.probe(self.frame, frozen=frozen, ghosts=ghosts)
        self.clicked.follow(self.frame, probe, self._culling or self.scene.culling)
        if ghosts:
            shown = probe.with_culled(shown)
        return shown if self.clicked.node is None else probe.marked(shown, self.clicked.node)

    def counters(self, drawing: RenderStats | None = None) -> str:
        """Those of lights and of levels are left out while the scene has none."""
        stats, culling = self.frame.stats, self._culling or self.scene.culling
        parts = [
            f"{stats.drawn:,} drawn",
            f"{stats.culled_frustum + stats.culled_occlusion:,} culled",
            f"{stats.tested:,} tested",
            f"scene {sum(stats.ms.values()):.2f} ms",
        ]
        if stats.culled_occlusion:
            parts.insert(2, f"{stats.culled_occlusion:,} occluded")
        is_solid, inspected = isinstance(self._rig, SolidRig), self._occlusion
        has_lights = stats.lights + stats.lights_skipped > 0
        if has_lights:
            parts.append(f"{stats.lights:,} lights, {stats.lights_skipped:,} skipped")
            parts.append(f"{stats.shadows:,} shadows, {stats.shadows_over_budget:,} over budget")
            if drawing is not None:
                parts.append(f"{drawing.shadow_passes:,} passes, {drawing.shadow_casters:,} casters")
        if self._streams:
            parts.append(f"{size_text(stats.resident_bytes)} of {size_text(stats.memory_budget)}")
            parts.append(f"{stats.pending_loads:,} pending")
        notes = {
            trouble(stats): self._streams and trouble(stats),
            "levels": self._streams and self._detail.tints,
            "frustum off": not culling.frustum,
            "hierarchy off": not culling.hierarchy,
            "casters off": has_lights and not culling.casters,
            f"occlusion {culling.occlusion}": is_solid and culling.frustum and culling.occlusion != "cpu",
            "cells": is_solid and inspected.shows_cells,
            "occlusion buffer": is_solid and inspected.shows_buffer,
            "frozen": self._frozen,
            "bounds": self._shows_bounds,
            self.clicked.line: self.clicked.line,  # the title has fonts for all scripts, unlike the caption
        }
        return " | ".join([*parts, *(note for note, applies in notes.items() if applies)])
