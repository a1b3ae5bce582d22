"""The world in Panda3D, set up as its manual advises: a quadtree of nodes, and no transform cache."""

import math
import time
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from panda3d import core

import sightcull as sc
from benchmarks import sprite_world, world

core.load_prc_file_data("", "load-display p3headlessgl\ntransform-cache 0\nsync-video 0\nnotify-level error")

# Of leaves with 1, 4, 16 and 64 boxes, these gave Panda3D its best frames; the larger is cheaper to build.
LEAF_FOR_MOVERS, LEAF_FOR_STILLS = 4, 16
LEAF_FOR_MERGING = 100  # of 25, 100, 400 and 1,600, it gave the best whole frames
LEAF_FOR_SPRITES = 4  # as good as any, still or moving


@cache
def buffer() -> Any:
    pipe = core.GraphicsPipeSelection.get_global_ptr().make_default_pipe()
    wanted = core.FrameBufferProperties()
    wanted.rgb_color, wanted.depth_bits = True, 24
    size, flags = core.WindowProperties.size(*world.SIZE), core.GraphicsPipe.BF_refuse_window
    return core.GraphicsEngine.get_global_ptr().make_output(pipe, "picture", 0, wanted, size, flags)


def _box() -> Any:
    mesh = sc.box()
    vertices = core.GeomVertexData("box", core.GeomVertexFormat.get_v3n3(), core.Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(np.hstack([mesh.positions, mesh.normals]).tobytes())
    triangles = core.GeomTriangles(core.Geom.UH_static)
    for corners in mesh.indices.tolist():
        triangles.add_vertices(*corners)
    geom, node = core.Geom(vertices), core.GeomNode("box")
    geom.add_primitive(triangles)
    node.add_geom(geom)
    return core.NodePath(node)


def z_up(positions: Any) -> list[tuple[float, ...]]:
    return list(map(tuple, (positions[:, (0, 2, 1)] * (1, -1, 1)).tolist()))


class Engine:
    def __init__(self, layout: Any, boxes_a_leaf: int = LEAF_FOR_STILLS) -> None:
        self.layout = layout
        self.root = core.NodePath("root")
        depth = round(math.log(len(layout.positions) / boxes_a_leaf, 4))
        cells = ((self._on_ground(layout.positions) / layout.side + 0.5) * 2**depth).astype(int)

        @cache
        def branch(level: int, x: int, y: int) -> Any:
            return branch(level - 1, x // 2, y // 2).attach_new_node("") if level else self.root

        box, self.nodes = self._shape(), []
        for (x, y), position in zip(cells.tolist(), self._points(layout.positions), strict=True):
            node = box.copy_to(branch(depth, x, y))
            node.set_pos(position)
            self.nodes.append(node)
        self.root.get_bounds()
        self.mover_nodes = [self.nodes[row] for row in layout.movers]
        self.frames = 0
        self._cull_seconds = 0.0

    _shape, _points = staticmethod(_box), staticmethod(z_up)

    @staticmethod
    def _on_ground(positions: Any) -> Any:
        return positions[:, ::2]

    def _camera(self) -> Any:
        lens = core.PerspectiveLens()
        half_width = math.tan(world.FOV_Y / 2) * world.SIZE[0] / world.SIZE[1]
        lens.set_fov(math.degrees(2 * math.atan(half_width)), math.degrees(world.FOV_Y))
        lens.set_near_far(world.NEAR, world.FAR)
        camera = self.root.attach_new_node(core.Camera("camera", lens))
        camera.set_z(world.EYE_HEIGHT)
        return camera

    def _move_camera(self) -> None:
        self.camera.set_h(math.degrees(world.heading(self.frames)))

    def open_view(self) -> None:
        self.camera = self._camera()
        buffer().remove_all_display_regions()
        region = buffer().make_display_region()
        region.camera = self.camera
        region.set_cull_callback(core.PythonCallbackObject(self._cull))

    def close_view(self) -> None:
        """Panda3D crashes at exit if a Python callback is left."""
        for region in buffer().get_display_regions():
            region.clear_cull_callback()
        buffer().engine.render_frame()

    def _cull(self, data: Any) -> None:
        start = time.perf_counter()
        data.upcall()
        self._cull_seconds = time.perf_counter() - start

    def move_one_by_one(self, positions: list[tuple[float, ...]]) -> None:
        for node, position in zip(self.mover_nodes, positions, strict=True):
            node.set_pos(position)

    def scene_time(self, moving: bool) -> float:
        """Seconds for one frame's edits, bounds update and culling. The frame is drawn too, but not timed."""
        self.frames += 1
        positions = self._points(self.layout.mover_positions(self.frames))
        start = time.perf_counter()
        self._move_camera()
        if moving:
            self.move_one_by_one(positions)
        self.root.get_bounds()
        edited = time.perf_counter()
        buffer().engine.render_frame()
        self.whole_frame_seconds = time.perf_counter() - start
        return edited - start + self._cull_seconds


class MergedEngine(Engine):
    """The still boxes of each leaf are one mesh, and no longer nodes. Movers have a quadtree apart."""

    def __init__(self, layout: world.World, boxes_a_leaf: int, *, movers: bool) -> None:
        apart = layout.movers if movers else []
        super().__init__(_Part(np.delete(layout.positions, apart, axis=0), layout.side), boxes_a_leaf)
        leaves = {node.parent for node in self.nodes}
        for leaf in leaves:
            leaf.flatten_strong()
        self.layout, self.nodes, self.meshes = layout, [], len(leaves)
        if movers:
            moving = Engine(_Part(layout.positions[apart], layout.side), LEAF_FOR_MOVERS)
            moving.root.reparent_to(self.root)
            self.mover_nodes = moving.nodes


class _Part(NamedTuple):
    positions: Any
    side: float
    movers: tuple[int, ...] = ()


class SpriteEngine(Engine):
    """Cards in the XZ plane, with the state of Panda3D's own 2D scene graph."""

    @staticmethod
    def _shape() -> Any:
        card, half = core.CardMaker("sprite"), sprite_world.SIDE / 2
        card.set_frame(-half, half, -half, half)
        return core.NodePath(card.generate())

    @staticmethod
    def _points(positions: Any) -> list[tuple[float, ...]]:
        return [(x, 0.0, -y) for x, y in positions.tolist()]

    @staticmethod
    def _on_ground(positions: Any) -> Any:
        return positions

    def _camera(self) -> Any:
        self.root.set_depth_test(False)
        self.root.set_depth_write(False)
        self.root.set_bin("unsorted", 0)
        lens = core.OrthographicLens()
        lens.set_film_size(*world.SIZE)
        lens.set_near_far(-1000, 1000)
        return self.root.attach_new_node(core.Camera("camera", lens))

    def _move_camera(self) -> None:
        x, y = sprite_world.camera_position(self.frames)
        self.camera.set_pos(x, 0, -y)
