"""A pygfx scene with a wall ahead of the camera, and the comparison with pygfx's own picture."""

from functools import cache

import numpy as np
import pygfx as gfx
from rendercanvas.offscreen import RenderCanvas

import sightcull as sc
from sightcull.adapters.pygfx import Culler

SIZE = (80, 48)
BEHIND_WALL, IN_SIGHT, OUTSIDE = (0, 0, -8), (0, 0, -3), (0, 0, 30)


@cache
def _renderer():
    """One for all, because each compiles its own pipelines."""
    return gfx.WgpuRenderer(RenderCanvas(size=SIZE), ppaa="none", pixel_filter="nearest")


_kept = []  # pygfx forgets a compiled pipeline with its last user


class Stage:
    def __init__(self, material=gfx.MeshBasicMaterial, **options):
        self.renderer, self.scene, self.material = _renderer(), gfx.Scene(), material
        self.renderer.target.set_logical_size(*SIZE)
        self.renderer.pixel_scale, self.renderer.sort_objects = None, True
        self.camera = gfx.PerspectiveCamera(60, depth_range=(0.1, 100))
        self.cube = gfx.box_geometry()
        self.wall = self.add((0, 0, -5), geometry=gfx.plane_geometry(5, 4), color="#888", **options)
        self.culler = Culler(self.renderer, self.scene)
        _kept.append(self.scene)

    def add(self, position, *, geometry=None, parent=None, kind=gfx.Mesh, color="#f80", **options):
        mesh = kind(self.cube if geometry is None else geometry, self.material(color=color, **options))
        mesh.local.position = position
        (parent or self.scene).add(mesh)
        return mesh

    def picture(self, **options):
        self.renderer.render(self.scene, self.camera, **options)
        return self.renderer.snapshot().copy()

    def check(self, **options):
        """The stats of the next frame, which must equal pygfx's own."""
        self.seen, stats, culling = self.picture(**options), self.culler.stats, self.culler.culling
        self.culler.culling = sc.Culling.OFF
        differing = np.count_nonzero((self.seen != self.picture(**options)).any(axis=2))
        self.culler.culling = culling
        assert differing == 0
        assert stats.objects == stats.drawn + stats.culled_frustum + stats.culled_occlusion
        return stats

    def counts(self, **options):
        stats = self.check(**options)
        return stats.drawn, stats.culled_frustum, stats.culled_occlusion
