"""A Panda3D scene with a wall ahead of the camera, and the comparison with Panda3D's own picture."""

from functools import cache

import numpy as np
from panda3d import core

import sightcull as sc
from sightcull.adapters.panda3d import Culler

core.load_prc_file_data("", "load-display p3headlessgl\naudio-library-name null\nassert-abort 1")

SIZE = (160, 96)
BEHIND_WALL, IN_SIGHT, OUTSIDE = (0, 8, 0), (0, 3, 0), (0, -30, 0)


@cache
def _pipe():
    return core.GraphicsPipeSelection.get_global_ptr().make_default_pipe()


@cache
def window(size=SIZE, samples=0):
    wanted = core.FrameBufferProperties()
    wanted.rgb_color, wanted.depth_bits, wanted.multisamples = True, 24, samples
    host = () if (size, samples) == (SIZE, 0) else (window().get_gsg(), window())
    options = wanted, core.WindowProperties.size(*size), core.GraphicsPipe.BF_refuse_window
    made = core.GraphicsEngine.get_global_ptr().make_output(_pipe(), "picture", 0, *options, *host)
    made.engine.render_frame()
    return made


def model(mesh):
    """Of a sightcull mesh."""
    vertices = core.GeomVertexData("", core.GeomVertexFormat.get_v3n3(), core.Geom.UH_static)
    vertices.modify_array_handle(0).copy_data_from(np.hstack([mesh.positions, mesh.normals]).tobytes())
    triangles = core.GeomTriangles(core.Geom.UH_static)
    triangles.set_index_type(core.Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(mesh.indices.astype(np.uint32).tobytes())
    geom, node = core.Geom(vertices), core.GeomNode("model")
    geom.add_primitive(triangles)
    node.add_geom(geom)
    return core.NodePath(node)


def card(width, height):
    maker = core.CardMaker("card")
    maker.set_frame(-width / 2, width / 2, -height / 2, height / 2)
    return core.NodePath(maker.generate())


class Stage:
    def __init__(self, output=None, **options):
        self.window, self.root = output or window(), core.NodePath("render")
        lens = core.PerspectiveLens()
        lens.set_fov(80, 55)
        lens.set_near_far(0.1, 100)
        self.camera = self.root.attach_new_node(core.Camera("camera", lens))
        self.region = self.window.make_display_region()
        self.region.camera = self.camera
        self.cube = model(sc.box())
        self.wall = self.add((0, 5, 0), card(5, 4), color=(0.5, 0.5, 0.5))
        self.culler = Culler(self.camera, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.culler.close()
        self.window.remove_display_region(self.region)

    def add(self, position, shape=None, *, parent=None, color=(1, 0.5, 0)):
        node = (shape or self.cube).copy_to(parent or self.root)
        node.set_pos(*position)
        node.set_color(*color, 1)
        return node

    def picture(self):
        self.window.engine.render_frame()
        texture = self.window.get_screenshot()
        return np.frombuffer(texture.get_ram_image_as("RGB"), np.uint8).reshape(texture.y_size, -1, 3).copy()

    def geoms_drawn(self):
        """As Panda3D counts them."""
        graph = core.NodePath(self.region.make_cull_result_graph())
        return sum(path.node().get_num_geoms() for path in graph.find_all_matches("**/+GeomNode"))

    def check(self):
        """The stats of the next frame, which must equal Panda3D's own."""
        self.seen, stats, culling = self.picture(), self.culler.stats, self.culler.culling
        self.culler.culling = sc.Culling.OFF
        differing = np.count_nonzero((self.seen != self.picture()).any(axis=2))
        self.culler.culling = culling
        assert differing == 0
        return stats

    def counts(self):
        stats = self.check()
        return stats.drawn, stats.culled_frustum, stats.culled_occlusion
