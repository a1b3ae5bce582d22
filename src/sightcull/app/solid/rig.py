"""The viewer's `Rig` for a 3D camera."""

import math
from collections.abc import Collection
from typing import ClassVar

import numpy as np

from sightcull._drawlist.drawlist import DrawList, Lighting
from sightcull.app.rig import Drag
from sightcull.app.solid import overlays
from sightcull.app.solid.controls import Controls
from sightcull.app.solid.framing import NEAR_SHARE, subject_box
from sightcull.app.solid.probe import SolidProbe
from sightcull.geometry.transforms import rotation_of
from sightcull.geometry.vectors import Vec2
from sightcull.geometry.viewpoint import Viewpoint
from sightcull.scene.camera import Camera3D, viewpoint_of
from sightcull.scene.extents import extents
from sightcull.scene.frame import Frame
from sightcull.scene.scene import Scene


class SolidRig:
    """A camera that is `owned` is the viewer's own, and its near plane follows the pivot."""

    HELP: ClassVar[str] = (
        "drag: orbit     right-drag: look     middle- or Shift-drag: pan     wheel: zoom     W A S D Q E: fly"
        "\nL, K: show the next or previous light     3: light and caster culling"
        "\n4: occlusion by CPU, GPU or off     C: cells     O: occlusion buffer"
        "\nT: tint by level of detail     [, ]: halve or double the memory budget"
    )

    _outline: overlays.ViewOutline  # from the last `freeze`

    def __init__(self, scene: Scene, camera: Camera3D, first: Frame, *, owned: bool) -> None:
        self._scene, self._camera, self._size, self._owned = scene, camera, first.size, owned
        self._controls = Controls(camera, self._distance_to_subject(first))
        self._start = camera.position, camera.rotation, camera.ortho_height, self._controls.distance

    def _distance_to_subject(self, first: Frame) -> float:
        # Without what is fixed to the screen, or a crosshair would be the pivot.
        world = Frame._of(first._tree, first._solid, None, first._draw_list, first._moment)
        hit = None if self._owned else world.pick((self._size[0] / 2, self._size[1] / 2))
        if hit:
            distance = hit.distance
        else:
            distance = (self._camera.world_position - subject_box(extents(self._scene)).mean(axis=0)).length
        return max(min(distance, self._camera.far), 2 * abs(self._camera.near)) or 1.0

    def drag(self, kind: Drag, moved: Vec2, density: float) -> None:
        if kind is Drag.PAN:
            self._controls.pan(moved.x, moved.y, self._size[1] / density)
        else:
            self._controls.turn(moved.x, moved.y, about_pivot=kind is Drag.LEFT)

    def zoom(self, notches: float, pixel: Vec2) -> None:
        self._controls.zoom(notches)

    def advance(self, keys: Collection[str], seconds: float, size: tuple[int, int]) -> None:
        self._size = size
        self._controls.fly(keys, seconds)
        if self._owned:
            self._camera.near = self._controls.distance * NEAR_SHARE

    def reset(self) -> None:
        camera = self._camera
        camera.position, camera.rotation, camera.ortho_height, self._controls.distance = self._start

    def freeze(self) -> Camera3D:
        viewpoint = viewpoint_of(self._camera, self._size)
        self._outline = overlays.ViewOutline(viewpoint, 3 * self._controls.distance)
        rotation = rotation_of(np.transpose([viewpoint.right, viewpoint.up, viewpoint.back]))
        lens = viewpoint.lens._asdict()
        return Camera3D(position=viewpoint.eye, rotation=rotation, layers=self._camera.layers, **lens)

    def shown(self, frame: Frame, *, bounds: bool, frozen: bool) -> DrawList:
        draw_list = frame._draw_list
        assert isinstance(draw_list, DrawList)
        if bounds:
            draw_list = overlays.with_boxes(draw_list, self._scene._tree.index.boxes_of(draw_list.keys))
        if frozen:
            overlay = draw_list.overlay and draw_list.overlay._replace(size=self._size)
            lighting = self._lighting_from_here(draw_list.lighting)
            # This picture's depth cannot answer the frozen camera's queries.
            draw_list = draw_list._replace(
                viewpoint=self._onlooker(), overlay=overlay, lighting=lighting, questions=None
            )
            draw_list = self._outline.over(draw_list)
        return draw_list

    def probe(self, frame: Frame, *, frozen: bool, ghosts: bool) -> SolidProbe:
        here = self._onlooker() if frozen else frame._viewpoint("view", "rect")
        return SolidProbe(frame, here, finds_culled=ghosts or not frozen)

    def _onlooker(self) -> Viewpoint:
        """Backing away must never clip the frozen view."""
        viewpoint = viewpoint_of(self._camera, self._size)
        if viewpoint.lens.ortho_height is not None:
            return viewpoint
        return viewpoint._replace(lens=viewpoint.lens._replace(far=math.inf))

    def _lighting_from_here(self, frozen: Lighting) -> Lighting:
        """A lamp's maps can be read from anywhere, but cascades only from the camera that they are for."""
        if all(sun.shadow is None for sun in frozen.suns):
            return frozen
        here = self._scene.cull(self._camera, size=self._size, passive=True)._draw_list
        assert isinstance(here, DrawList)
        return frozen._replace(suns=here.lighting.suns)
