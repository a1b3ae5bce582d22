"""The light that the viewer's user has chosen, and the lines that show how it was culled."""

import math
from typing import Any

import numpy as np

from sightcull._drawlist.drawlist import DrawList
from sightcull._kernels.node_layout import ROW_MASK
from sightcull._store.fields import ALL_LAYERS
from sightcull.app.rig import is_in_scene, name_of
from sightcull.app.solid import overlays
from sightcull.app.solid.edges import edges_of_cone, edges_of_planes
from sightcull.assets.material import Material
from sightcull.scene.culling import Reason
from sightcull.scene.frame import Frame
from sightcull.scene.lights import LightNode, SunLight

_REACH_LINES = Material(color="#ffffff", unlit=True)
_CASTER_LINES = Material(color="#ff6a2b", unlit=True)
# A lamp's planes have the first, and a sun's cascades one each.
_PLANE_LINES = [Material(color=color, unlit=True) for color in ("#38e1ff", "#5cff7a", "#6f8cff", "#c58cff")]


class ChosenLight:
    """Keys take effect with the next frame, which can answer for every light that the scene then has."""

    def __init__(self) -> None:
        self.light: LightNode | None = None
        self.line = ""
        self._moves: list[int] = []

    def move(self, way: int) -> None:
        """1 is to the next light, and -1 to the one before."""
        self._moves.append(way)

    def clear(self) -> None:
        self.light, self._moves = None, []

    def over(self, draw_list: DrawList, frame: Frame) -> DrawList:
        """`frame` is the scene's last, and the scene is locked. The lines are added after it was culled."""
        self._choose(frame)
        if (light := self.light) is None:
            self.line = ""
            return draw_list
        casters = frame.casters(light)
        if casters is not None:
            rows = (np.asarray(casters._members) & ROW_MASK).astype(np.int32)
            draw_list = overlays.with_boxes(draw_list, frame._tree.index.boxes_of(rows), _CASTER_LINES)
        draw_list = _with_volumes(draw_list, frame, light)
        shadow = "no shadow" if casters is None else f"{len(casters):,} caster{'s' * (len(casters) != 1)}"
        self.line = f"{name_of(light)}: {frame.why(light)}, {shadow}"
        return draw_list

    def _choose(self, frame: Frame) -> None:
        if self.light is not None and not is_in_scene(self.light, frame):
            self.light = None
        moves, self._moves = self._moves, []
        if moves and (lights := _in_order(frame)):
            place = next((place for place, light in enumerate(lights) if light is self.light), None)
            start = (-1 if moves[0] > 0 else 0) if place is None else place
            self.light = lights[(start + sum(moves)) % len(lights)]


def _in_order(frame: Frame) -> list[LightNode]:
    """Those that reach the view come first. Of either kind, suns come first and then the nearest lamps."""
    eye = frame._viewpoint("view", "rect").eye

    def rank(light: LightNode) -> tuple[bool, float]:
        distance = -1 if isinstance(light, SunLight) else math.dist(light.world_position, eye)
        return frame.why(light) is not Reason.DRAWN, distance

    lights: list[Any] = list(frame._tree.root.find_all(LightNode))
    return sorted(lights, key=rank)


def _with_volumes(draw_list: DrawList, frame: Frame, light: LightNode) -> DrawList:
    viewpoint = frame._viewpoint("view", "rect")
    if isinstance(light, SunLight):
        # Its volumes are open towards the sun, and are drawn to a little beyond the last one's corners.
        lens = viewpoint.lens
        origin, depth = np.array(viewpoint.eye), min(light.shadow_distance, lens.far)
        across = math.hypot(*lens.half_extents(viewpoint.size)) * (1 if lens.ortho_height else depth)
        reach = 1.5 * math.hypot(depth, across)
    elif (lamp := _record_of(frame, light)) is not None:
        origin, reach = lamp["position"], 4 * lamp["range"]
        outline = edges_of_cone(lamp["half_angle"]) @ lamp["axes"] * lamp["range"]
        draw_list = overlays.with_segments(draw_list, origin, outline, _REACH_LINES)
    else:
        return draw_list
    for planes, lines in zip(frame._caster_planes(light), _PLANE_LINES, strict=False):
        about_origin = np.column_stack([planes[:, :3], planes @ (*origin, 1)])
        draw_list = overlays.with_segments(draw_list, origin, edges_of_planes(about_origin, reach), lines)
    return draw_list


def _record_of(frame: Frame, lamp: LightNode) -> np.void | None:
    """As the scene places it, which a skipped lamp's frame does not tell. None if it gives no light."""
    tree, viewpoint = frame._tree, frame._viewpoint("view", "rect")
    assert tree.lighting is not None
    view = viewpoint.planes(), viewpoint.eye
    placed = tree.lighting.roll.place(ALL_LAYERS, tree.scene.exposure, *view, keeps_all=True)
    return next(iter(placed.lamps[placed.settings["row"] == lamp._sc_row]), None)
